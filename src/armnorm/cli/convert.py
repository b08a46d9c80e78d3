"""`armnorm convert`, the default command."""

import sys
from functools import partial
from typing import Any

import click

from armnorm.cli.options import FILE, compact_option, conversion_options, report_options, shaping_options
from armnorm.cli.output import finish, is_terminal_input, write
from armnorm.cli.report import Report, grouped, reporting
from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import render
from armnorm.converting import convert_document
from armnorm.reading.files import Input, file_refusal, write_atomically


@click.command(short_help="Convert a template to 1.0. This is the default.")
@click.argument("file", type=FILE, required=False)
@click.option("-o", "--output", type=FILE, default="-", help="Write here, and only on success.")
@compact_option
@shaping_options
@conversion_options
@report_options()
def convert(file: str | None, output: str, compact: bool, style: str, query: Any, **options: Any) -> None:
    """Convert FILE, or standard input, to plain 1.0. The report goes to standard error."""
    if file is None and is_terminal_input():
        raise click.UsageError("name a template, or pipe one in")
    report = run_convert(
        file or "-", output, Options.of(**options), compact, each_repeat=bool(query) or style in ("json", "sarif")
    )
    finish(report, style, query, results=sys.stderr, findings=sys.stderr)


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
        result = convert_document(document, options)
    # The output gets no name, so that finding lines can reuse its memory.
    deliver = partial(write, sys.stdout) if output == "-" else partial(write_atomically, output)
    deliver(render(result.template, compact=compact) if result.changed or compact else source.data)
    shown = result.diagnostics if each_repeat else [first for first, _ in grouped(result.diagnostics)]
    placed = dict(zip(shown, source.placed(shown), strict=True))
    warnings = [placed.get(found) or found._replace(file=source.name) for found in result.diagnostics]
    return Report(0, warnings, data={"changed": result.changed})
