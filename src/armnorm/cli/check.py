"""`armnorm check`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from armnorm.cli.options import FILE, conversion_options, report_options
from armnorm.cli.output import finish
from armnorm.cli.report import Report, reporting
from armnorm.conversion.checking import check_document
from armnorm.conversion.pipeline import Options
from armnorm.diagnostics.codes import NO_1_0_FORM
from armnorm.reading.files import Input


@click.command(short_help="Say whether templates are 2.0, and why.")
@click.argument("files", metavar="FILE...", type=FILE, nargs=-1, required=True)
@conversion_options
@report_options()
def check(files: tuple[str, ...], style: str, query: Any, **options: Any) -> None:
    """Exit 1 if any FILE holds 2.0 at any depth, or breaks an ARM limit. Says why, and whether it would convert."""
    finish(run_check(files, Options.of(**options)), style, query, results=sys.stdout, findings=sys.stdout)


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
