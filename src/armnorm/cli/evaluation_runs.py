"""`expand` and `verify` as functions from file names to a report. Only they import the evaluator."""

from collections.abc import Mapping, Sequence
from typing import Any

from armnorm.cli.report import Report
from armnorm.cli.runs import reporting
from armnorm.cli.views import as_mermaid, as_tree
from armnorm.diagnostics import diagnostic
from armnorm.documents import require_template
from armnorm.evaluation.expansion import arguments_in, expand_document
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.verdicts import Trial, compare
from armnorm.files import Input
from armnorm.normalizing import normalized
from armnorm.pipeline import Options, lower
from armnorm.structure import Template

_EXIT_CODES = {"equivalent": 0, "different": 1, "inconclusive": 3}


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
