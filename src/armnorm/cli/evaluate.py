"""`armnorm expand`, `armnorm verify` and `armnorm diff`."""

import gc
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click

from armnorm.cli.options import FILE, loss_options, report_options, shaping_options, target_options
from armnorm.cli.output import finish, write
from armnorm.cli.progress import progress
from armnorm.cli.report import Report, reporting
from armnorm.cli.views import as_mermaid, as_tree, diff_lines, explained, verification_lines
from armnorm.conversion.options import Options
from armnorm.diagnostics import diagnostic
from armnorm.evaluation.arguments import arguments_in
from armnorm.evaluation.expansion import expansion_of
from armnorm.evaluation.sources import Source, programs_of
from armnorm.evaluation.surroundings import Target
from armnorm.reading.files import Input, write_atomically
from armnorm.reading.source import dump

_EXIT_CODES = {"equivalent": 0, "different": 1, "inconclusive": 3}
_OBJECTS_BETWEEN_COLLECTIONS = 300_000
_url_option = click.option("--template-url", metavar="URL", help="The link that the template is deployed by.")
_sets_option = click.option("-p", "--parameters", type=FILE, multiple=True, help="A parameters file. May be repeated.")


@click.command(short_help="Show what a template would deploy, offline.")
@click.argument("file", type=FILE)
@click.option("-p", "--parameters", type=FILE, help="A parameters file.")
@target_options
@_url_option
@report_options("text", "json", "mermaid", "template")
def expand(file: str, parameters: str | None, style: str, query: Any, **target: str | None) -> None:
    """List the resources that FILE would deploy, what each waits for, what must exist, and the outputs.

    FILE is a template, or an offer's folder or zip. What only Azure knows is shown as <where it comes from>.
    Secure values are masked. --format template writes one flat template, for scanners that see nothing in modules.
    """
    report = run_expand(file, parameters, target, style=style)
    if style == "template" and not query and report.exit_code == 0:
        write(sys.stdout, dump(report.data, indent=True))
        report = report._replace(lines=())
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@click.command(short_help="Check, offline, that two templates deploy the same.")
@click.argument("before", type=FILE)
@click.argument("after", type=FILE, required=False)
@_sets_option
@loss_options
@shaping_options
@target_options
@_url_option
@report_options()
def verify(
    before: str,
    after: str | None,
    parameters: tuple[str, ...],
    allow: tuple[str, ...],
    root_only: bool,
    prune: bool,
    marketplace: bool,
    style: str,
    query: Any,
    **target: str | None,
) -> None:
    """Compare the declarations, requests, order, required resources, outputs and exposed secrets of BEFORE and AFTER.

    Each is a template, or an offer's folder or zip. Without AFTER, BEFORE is converted.
    Without -p, parameter sets are generated.
    Exits 0 if they are equivalent, 1 if they differ, and 3 if that cannot be told.
    """
    options = Options.of(allow, root_only, prune=prune, marketplace=marketplace)
    finish(
        run_verify(before, after, parameters, options, target), style, query, results=sys.stdout, findings=sys.stderr
    )


@click.command(short_help="Show what an update changes for a customer.")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@_sets_option
@target_options
@_url_option
@report_options()
def diff(old: str, new: str, parameters: tuple[str, ...], style: str, query: Any, **target: str | None) -> None:
    """List the parameters, resources and outputs that are added, removed or changed from OLD to NEW.

    Each is a template, or an offer's folder or zip. Without -p, parameter sets are generated.
    Exits 0 if nothing changes, 1 if something does, and 3 if that cannot be told.
    """
    finish(run_diff(old, new, parameters, target), style, query, results=sys.stdout, findings=sys.stderr)


@reporting
def run_expand(
    file: str, parameters: str | None, target: Mapping[str, str | None], *, style: str = "text", output: str = ""
) -> Report:
    """With `output`, the flat template is written to that file."""
    source, arguments = Source(file), {} if parameters is None else _arguments(parameters)
    is_flat = style == "template" or bool(output)
    expansion = expansion_of(source, arguments, _target(target), flat=is_flat)
    if output:
        write_atomically(output, dump(expansion, indent=True))
    view = as_mermaid if style == "mermaid" else as_tree
    return Report(0, [], [f"wrote {output}"] if is_flat else view(expansion), expansion)


@reporting
def run_verify(
    before: str, after: str | None, parameters: Sequence[str], options: Options, target: Mapping[str, str | None]
) -> Report:
    from armnorm.verifying import verification_of

    source, result = Source(before), None if after is None else Source(after)
    _collect_cycles()
    with progress() as show:
        verification = verification_of(source, result, _named_sets(parameters), options, _target(target), show)
    verdict, reason, path, trials, coverage = verification
    data = verification._asdict() | {"trials": [trial._asdict() for trial in trials], "coverage": coverage._asdict()}
    code = "ARM604" if verdict == "different" else "ARM605"
    findings = [] if verdict == "equivalent" else [diagnostic(code, f"{verdict}: {explained(reason, path)}")]
    if warns := verification.fails_with_defaults:  # It exits 0, so this is said on stderr too.
        findings.append(diagnostic("ARM607", explained(reason, path)))
    lines = list(verification_lines(verification))
    return Report(_EXIT_CODES[verdict], source.placed(findings), lines, data, is_told_by_lines=not warns)


@reporting
def run_diff(old: str, new: str, parameters: Sequence[str], target: Mapping[str, str | None]) -> Report:
    from armnorm.evaluation.changes import changes_between

    programs = programs_of(Source(old), source := Source(new))
    _collect_cycles()
    with progress() as show:
        result = changes_between(*programs, _named_sets(parameters), _target(target), show)
    lines = list(diff_lines(result))
    changes = [each._asdict() | {"details": [detail._asdict() for detail in each.details]} for each in result.changes]
    data = {"changes": changes, "undecided": result.undecided, "coverage": result.coverage._asdict()}
    findings = [diagnostic("ARM606", f"{each.change} {each.kind} {each.name}") for each in result.changes]
    findings += (diagnostic("ARM605", reason) for reason in result.undecided)
    exit_code = 1 if changes else 3 if result.undecided else 0
    return Report(exit_code, source.placed(findings), lines, data, is_told_by_lines=True)


def _collect_cycles() -> None:
    """Each of the many evaluations leaves some behind. Collecting often would cost a sixth of the time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 1)
    gc.enable()


def _named_sets(files: Sequence[str]) -> list[tuple[str, dict[str, Any]]]:
    return [(Input(file).name, _arguments(file)) for file in files]


def _arguments(file: str) -> dict[str, Any]:
    document = (source := Input(file)).load()
    with source.placing_refusals():
        return arguments_in(document)


def _target(given: Mapping[str, str | None]) -> Target:
    return Target(**{name: value for name, value in given.items() if value})
