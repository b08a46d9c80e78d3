"""`armnorm check`."""

import posixpath
import sys
from collections.abc import Sequence
from typing import Any

import click

from armnorm.cli.options import FILE, conversion_options, report_options
from armnorm.cli.output import finish
from armnorm.cli.report import Report, refused, reporting
from armnorm.conversion.options import Options
from armnorm.diagnostics import Refusal
from armnorm.diagnostics.codes import NO_1_0_FORM
from armnorm.diagnostics.wording import counted
from armnorm.reading.files import Input, readable
from armnorm.reading.offers import is_offer, open_offer


@click.command(short_help="Say whether templates are 2.0, or what blocks an offer.")
@click.argument("files", metavar="FILE|OFFER...", type=FILE, nargs=-1, required=True)
@click.option("--convertible", is_flag=True, help="Ask only whether conversion would succeed.")
@click.option("--service-catalog", is_flag=True, help="Skip the rules that only the Marketplace has.")
@conversion_options
@report_options()
def check(
    files: tuple[str, ...], convertible: bool, service_catalog: bool, style: str, query: Any, **options: Any
) -> None:
    """Exit 1 if any FILE holds 2.0 at any depth, or breaks an ARM limit. Says why, and whether it would convert.

    An OFFER is a folder or a zip. Exit 1 if Partner Center or its arm-ttk tests would reject it as it stands.
    """
    report = run_check(files, Options.of(**options), convertible=convertible, service_catalog=service_catalog)
    finish(report, style, query, results=sys.stdout, findings=sys.stdout)


def run_check(
    files: Sequence[str], options: Options, *, convertible: bool = False, service_catalog: bool = False
) -> Report:
    def check_one(file: str) -> Report:
        if convertible:
            return _check_conversion(file, options)
        return _check_offer(file, options, service_catalog) if is_offer(file) else _check_template(file, options)

    reports = list(map(check_one, files))
    return Report(
        max(report.exit_code for report in reports),
        [found for report in reports for found in report.diagnostics],
        [line for report in reports for line in report.lines],
        {"files": [report.data for report in reports if report.data]},
    )


# Each of these imports its own machinery, which takes longer than checking a small offer.
@reporting
def _check_template(file: str, options: Options) -> Report:
    from armnorm.conversion.checking import check_document

    source = Input(file)
    document = source.load()
    with source.placing_refusals():
        ok, convertible, diagnostics = check_document(document, options)
    if ok:
        is_partly_2_0 = options.root_only or any(found.code == "ARM307" for found in diagnostics)
        verdict = "plain 1.0 at the root" if is_partly_2_0 else "plain 1.0"
    elif any(found.code == "ARM401" or found.code in NO_1_0_FORM for found in diagnostics):
        verdict = f"not plain 1.0; conversion would {'succeed' if convertible else 'be refused'}"
    else:
        verdict = f"plain 1.0, but {'past an ARM limit' if convertible else 'conversion would be refused'}"
    data = {"file": source.name, "ok": ok, "convertible": convertible}
    return Report(0 if ok else 1, source.placed(diagnostics), [f"{source.name}: {verdict}"], data)


@reporting
def _check_conversion(file: str, options: Options) -> Report:
    from armnorm.conversion.pipeline import lower

    source = _main_template(file) if is_offer(file) else Input(file)
    document = source.load()
    try:
        ok, diagnostics = True, source.placed(lower(document, options).diagnostics)
    except Refusal as refusal:
        ok, diagnostics = False, source.placed(refusal.diagnostics)
    line = f"{source.name}: conversion would {'succeed' if ok else 'be refused'}"
    data = {"file": source.name, "ok": ok, "convertible": ok}
    return Report(0 if ok else refused(diagnostics).exit_code, diagnostics, [line], data)


@reporting
def _check_offer(path: str, options: Options, service_catalog: bool) -> Report:
    from armnorm.marketplace.checking import judged, main_of

    offer = open_offer(path)
    ok, diagnostics = judged(offer, options, service_catalog)
    errors = sum(found.severity == "error" for found in diagnostics)
    verdict = "no blocker found" if ok else counted(errors, "blocker")
    if home := posixpath.dirname(main_of(offer)):
        verdict += f" in {readable(home)}"
    data = {"file": offer.name, "ok": ok, "convertible": None}
    return Report(0 if ok else 1, diagnostics, [f"{offer.name}: {verdict}"], data)


def _main_template(path: str) -> Input:
    from armnorm.marketplace.checking import main_of

    return (offer := open_offer(path)).input(main_of(offer))
