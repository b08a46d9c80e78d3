"""`armnorm expand` and `armnorm verify`."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click

from armnorm.cli.options import FILE, loss_options, report_options, target_options
from armnorm.cli.output import finish
from armnorm.cli.report import Report, reporting
from armnorm.cli.views import as_mermaid, as_tree
from armnorm.conversion.pipeline import Options, lower
from armnorm.diagnostics import diagnostic
from armnorm.evaluation.expansion import arguments_in, expand_document
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.verdicts import Trial, compare
from armnorm.reading.files import Input
from armnorm.template.documents import require_template
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template

_EXIT_CODES = {"equivalent": 0, "different": 1, "inconclusive": 3}


@click.command(short_help="Show what a template would deploy, offline.")
@click.argument("file", type=FILE)
@click.option("-p", "--parameters", type=FILE, help="A parameters file.")
@target_options
@report_options("text", "json", "mermaid")
def expand(file: str, parameters: str | None, style: str, query: Any, **target: str | None) -> None:
    """List the resources that FILE would deploy, what each waits for, what must exist, and the outputs.

    What only Azure knows is shown as <where it comes from>. Secure values are masked.
    """
    report = run_expand(file, parameters, target, as_graph=style == "mermaid")
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@click.command(short_help="Check, offline, that two templates deploy the same.")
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
    report = run_verify(before, after, parameters, Options.of(allow, root_only, strict=False), target)
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@reporting
def run_expand(file: str, parameters: str | None, target: Mapping[str, str | None], *, as_graph: bool) -> Report:
    source = Input(file)
    document, arguments = source.load(), {} if parameters is None else _arguments(parameters)
    with source.placing_refusals():
        expansion = expand_document(document, arguments, _target(target))
    return Report(0, [], (as_mermaid if as_graph else as_tree)(expansion), expansion)


@reporting
def run_verify(
    before: str, after: str | None, parameters: Sequence[str], options: Options, target: Mapping[str, str | None]
) -> Report:
    source = Input(before)
    original = _template(source)
    with source.placing_refusals():
        result = lower(original, options).template if after is None else _template(Input(after))
    given = [(Input(file).name, _arguments(file)) for file in parameters]
    verdict, reason, path, trials = compare(original, result, given, _target(target))
    lines = [f"{verdict}{_explained(reason, path)}", *(f"  {_described(trial, reason)}" for trial in trials)]
    data = {"verdict": verdict, "reason": reason, "path": path, "trials": [trial._asdict() for trial in trials]}
    code = "ARM604" if verdict == "different" else "ARM605"
    findings = [] if verdict == "equivalent" else [diagnostic(code, f"{verdict}{_explained(reason, path)}")]
    return Report(_EXIT_CODES[verdict], source.placed(findings), lines, data, is_told_by_lines=True)


def _described(trial: Trial, reason_given: str) -> str:
    reason = "" if trial.reason == reason_given else trial.reason
    return f"{trial.verdict:<12} {trial.parameters}{_explained(reason, None)}"


def _explained(reason: str, path: str | None) -> str:
    return (f" at {path}" if path and path != "@" else "") + (f": {reason}" if reason else "")


def _template(source: Input) -> Template:
    document = source.load()
    with source.placing_refusals():
        normalized(template := require_template(document))
    return template


def _arguments(file: str) -> dict[str, Any]:
    document = (source := Input(file)).load()
    with source.placing_refusals():
        return arguments_in(document)


def _target(given: Mapping[str, str | None]) -> Target:
    return Target(**{name: value for name, value in given.items() if value})
