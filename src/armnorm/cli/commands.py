"""The group of commands. Each is loaded on first use, so that none pays for another's imports."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

import click

from armnorm import __version__
from armnorm.cli.output import is_terminal_input

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_MODULES = {
    "check": "check",
    "convert": "convert",
    "diff": "evaluate",
    "expand": "evaluate",
    "package": "package",
    "verify": "evaluate",
}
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


def _command(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"armnorm.cli.{_MODULES[name]}"), name)
    return command


class _ConvertByDefault(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _MODULES else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and (ctx.resilient_parsing or is_terminal_input()):
            return super().parse_args(ctx, [] if ctx.resilient_parsing else ["--help"])
        first = args[0] if args else "-"
        is_mistyped_command = first.isalpha() and not os.path.exists(first)
        is_own = first in (*_MODULES, "--version", *ctx.help_option_names) or is_mistyped_command
        return super().parse_args(ctx, args if is_own else ["convert", *args])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = [option.get_help_record(ctx) for option in (*_command("convert").params, *self.get_params(ctx))]
        with formatter.section("Options"):
            formatter.write_dl([record for record in records if record and record[0].startswith("-")])
        self.format_commands(ctx, formatter)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[COMMAND] [OPTIONS] [FILE]"]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            convert = _command("convert")
            return convert.shell_complete(click.Context(convert), incomplete)
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]


@click.group(cls=_ConvertByDefault, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s", help="Show the version and exit.")
def armnorm() -> None:
    """Convert an ARM template from languageVersion 2.0 to plain 1.0 that deploys the same.

    FILE is a JSON template or a Bicep file. Without it, or with -, standard input is read.
    """
