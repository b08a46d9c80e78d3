"""The commands, their arguments and their help."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from armnorm import __version__
from armnorm.cli import runs
from armnorm.cli.options import FILE, compact_option, conversion_options, loss_options, report_options, target_options
from armnorm.cli.output import finish
from armnorm.pipeline import Options

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_EXAMPLES = """\b
Examples:
  armnorm main.json -o mainTemplate.json
  bicep build main.bicep --stdout | armnorm -o mainTemplate.json
  armnorm check mainTemplate.json
  armnorm verify main.json mainTemplate.json
  armnorm package offer/ -o offer.zip

\b
Exit codes:
  0 success, 1 refusal or finding, 2 bad usage or unreadable input,
  3 inconclusive
"""


class _ConvertByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and (ctx.resilient_parsing or _is_terminal_input()):
            return super().parse_args(ctx, [] if ctx.resilient_parsing else ["--help"])
        first = args[0] if args else "-"
        is_mistyped_command = first.isalpha() and not os.path.exists(first)
        is_own = first in (*self.commands, "--version", *ctx.help_option_names) or is_mistyped_command
        return super().parse_args(ctx, args if is_own else ["convert", *args])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = [option.get_help_record(ctx) for option in (*convert.params, *self.get_params(ctx))]
        with formatter.section("Options"):
            formatter.write_dl([record for record in records if record and record[0].startswith("-")])
        self.format_commands(ctx, formatter)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[COMMAND] [OPTIONS] [FILE]"]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return convert.shell_complete(click.Context(convert), incomplete)
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]


def _is_terminal_input() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


@click.group(cls=_ConvertByDefault, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s", help="Show the version and exit.")
def armnorm() -> None:
    """Convert an ARM template from languageVersion 2.0 to plain 1.0 that deploys the same.

    FILE is a JSON template or a Bicep file. Without it, or with -, standard input is read.
    """


@armnorm.command(short_help="Convert a template to 1.0. This is the default.")
@click.argument("file", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, default="-", help="Write here, and only on success.")
@compact_option
@conversion_options
@report_options()
def convert(file: str | None, output: str, compact: bool, style: str, query: Any, **options: Any) -> None:
    """Convert FILE, or standard input, to plain 1.0. The report goes to standard error."""
    if file is None and _is_terminal_input():
        raise click.UsageError("name a template, or pipe one in")
    report = runs.run_convert(
        file or "-", output, Options.of(**options), compact, each_repeat=bool(query) or style in ("json", "sarif")
    )
    finish(report, style, query, results=sys.stderr, findings=sys.stderr)


@armnorm.command(short_help="Say whether templates are 2.0, and why.")
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@conversion_options
@report_options()
def check(files: tuple[str, ...], style: str, query: Any, **options: Any) -> None:
    """Exit 1 if any FILE holds 2.0 at any depth, or breaks an ARM limit. Says why, and whether it would convert."""
    finish(runs.run_check(files, Options.of(**options)), style, query, results=sys.stdout, findings=sys.stdout)


@armnorm.command(short_help="Build the zip for Partner Center or the service catalog.")
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
@click.option("-o", "--output", type=click.Path(readable=False), required=True, help="The zip file to write.")
@compact_option
@conversion_options
@report_options()
def package(folder: str, output: str, compact: bool, style: str, query: Any, **options: Any) -> None:
    """Convert the templates in DIR, check them against createUiDefinition.json, and zip the offer."""
    report = runs.run_package(folder, output, Options.of(**options), compact)
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@armnorm.command(short_help="Show what a template would deploy, offline.")
@click.argument("file", type=FILE)
@click.option("-p", "--parameters", type=FILE, help="A parameters file.")
@target_options
@report_options("text", "json", "mermaid")
def expand(file: str, parameters: str | None, style: str, query: Any, **target: str | None) -> None:
    """List the resources that FILE would deploy, what each waits for, what must exist, and the outputs.

    What only Azure knows is shown as <where it comes from>. Secure values are masked.
    """
    from armnorm.cli.evaluation_runs import run_expand

    report = run_expand(file, parameters, target, as_graph=style == "mermaid")
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@armnorm.command(short_help="Check, offline, that two templates deploy the same.")
@click.argument("before", type=FILE)
@click.argument("after", type=FILE, required=False)
@click.option("-p", "--parameters", type=FILE, multiple=True, help="A parameters file. May be repeated.")
@loss_options
@target_options
@report_options()
def verify(
    before: str,
    after: str | None,
    parameters: tuple[str, ...],
    allow: tuple[str, ...],
    root_only: bool,
    style: str,
    query: Any,
    **target: str | None,
) -> None:
    """Compare the requests, order, required resources, outputs and exposed secrets of BEFORE and AFTER.

    Without AFTER, BEFORE is converted. Without -p, parameter sets are generated.
    Exits 0 if they are equivalent, 1 if they differ, and 3 if that cannot be told.
    """
    from armnorm.cli.evaluation_runs import run_verify

    report = run_verify(before, after, parameters, Options.of(allow, root_only, strict=False), target)
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)
