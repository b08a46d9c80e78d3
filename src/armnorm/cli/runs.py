"""Each command as a function from file names to a report. The command line and the GitHub Action share them."""

import sys
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import ParamSpec

from armnorm.cli.output import write
from armnorm.cli.report import Report, grouped, refused
from armnorm.codes import NO_1_0_FORM
from armnorm.diagnostics import Diagnostic, Refusal
from armnorm.files import Input, file_refusal, readable, write_atomically
from armnorm.pipeline import Options, lower, render

_Arguments = ParamSpec("_Arguments")


def reporting(run: Callable[_Arguments, Report]) -> Callable[_Arguments, Report]:
    @wraps(run)
    def report(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Report:
        try:
            return run(*args, **kwargs)
        except Refusal as refusal:
            return refused(refusal.diagnostics)

    return report


@reporting
def run_convert(file: str, output: str, options: Options, compact: bool, *, each_repeat: bool = False) -> Report:
    """Finding the line of a warning takes time, so its repeats get none unless `each_repeat` will be shown."""
    if Input(output).is_bicep:
        raise file_refusal(
            "ARM006", "the output is JSON, and must not replace Bicep source", output, "name a .json file"
        )
    source = Input(file)
    document = source.load()
    with source.placing_refusals():
        result = lower(document, options)
    # The output gets no name, so that finding lines can reuse its memory.
    deliver = partial(write, sys.stdout) if output == "-" else partial(write_atomically, output)
    deliver(render(result.template, compact=compact) if result.changed or compact else source.data)
    shown = result.diagnostics if each_repeat else [first for first, _ in grouped(result.diagnostics)]
    placed = dict(zip(shown, source.placed(shown), strict=True))
    warnings = [placed.get(found) or found._replace(file=source.name) for found in result.diagnostics]
    return Report(0, warnings, data={"changed": result.changed})


def run_check(files: Sequence[str], options: Options) -> Report:
    reports = [_check_one(file, options) for file in files]
    return Report(
        max(report.exit_code for report in reports),
        [found for report in reports for found in report.diagnostics],
        [line for report in reports for line in report.lines],
        {"files": [report.data for report in reports if report.data]},
    )


@reporting
def _check_one(file: str, options: Options) -> Report:
    from armnorm.checking import check_document

    source = Input(file)
    document = source.load()
    with source.placing_refusals():
        ok, convertible, diagnostics = check_document(document, options)
    if ok:
        verdict = "plain 1.0 at the root" if options.root_only else "plain 1.0"
    elif any(found.code == "ARM401" or found.code in NO_1_0_FORM for found in diagnostics):
        verdict = f"not plain 1.0; conversion would {'succeed' if convertible else 'be refused'}"
    else:
        verdict = f"plain 1.0, but {'past an ARM limit' if convertible else 'conversion would be refused'}"
    data = {"file": source.name, "ok": ok, "convertible": convertible}
    return Report(0 if ok else 1, source.placed(diagnostics), [f"{source.name}: {verdict}"], data)


@reporting
def run_package(folder: str, output: str, options: Options, compact: bool) -> Report:
    from armnorm.packaging import package

    warnings: list[Diagnostic] = []
    names = package(folder, output, **options._asdict(), compact=compact, on_warning=warnings.append)
    return Report(0, warnings, [f"packed {readable(output)}:", *(f"  {name}" for name in names)], {"packed": names})
