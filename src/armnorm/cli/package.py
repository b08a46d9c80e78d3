"""`armnorm package`."""

import sys
from typing import Any

import click

from armnorm.cli.options import compact_option, conversion_options, report_options
from armnorm.cli.output import finish
from armnorm.cli.report import Report, reporting
from armnorm.conversion.pipeline import Options
from armnorm.diagnostics import Diagnostic
from armnorm.marketplace import packaging
from armnorm.reading.files import readable


@click.command(short_help="Build the zip for Partner Center or the service catalog.")
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
@click.option("-o", "--output", type=click.Path(readable=False), required=True, help="The zip file to write.")
@compact_option
@conversion_options
@report_options()
def package(folder: str, output: str, compact: bool, style: str, query: Any, **options: Any) -> None:
    """Convert the templates in DIR, check them against createUiDefinition.json, and zip the offer."""
    report = run_package(folder, output, Options.of(**options), compact)
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@reporting
def run_package(folder: str, output: str, options: Options, compact: bool) -> Report:
    warnings: list[Diagnostic] = []
    names = packaging.package(folder, output, **options._asdict(), compact=compact, on_warning=warnings.append)
    return Report(0, warnings, [f"packed {readable(output)}:", *(f"  {name}" for name in names)], {"packed": names})
