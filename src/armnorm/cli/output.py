"""Writes to the two standard streams, always in UTF-8."""

import os
import sys
from collections.abc import Iterable
from typing import Any, NoReturn, TextIO

import click

from armnorm.cli.report import Report, as_annotations, as_json, as_logging_commands, as_text, inert, refused
from armnorm.diagnostics import Refusal
from armnorm.reading.files import file_refusal
from armnorm.reading.source import dump

_CLOSED_PIPE = 141  # What a shell reports for a program that SIGPIPE ends.
_BUILD_LOGS = {"github": as_annotations, "azure-pipelines": as_logging_commands}


def is_terminal_input() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def write(stream: TextIO | None, data: bytes) -> None:
    if stream is None or not data:
        return
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Or Python would try again as it exits.
        if isinstance(error, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        raise file_refusal("ARM006", f"cannot write it: {error.strerror}", "<stdout>") from None


def write_lines(stream: TextIO | None, lines: Iterable[str]) -> None:
    write(stream, "".join(f"{line}\n" for line in lines).encode(errors="replace"))


def finish(report: Report, style: str, query: Any, *, results: TextIO, findings: TextIO) -> NoReturn:
    """Prints `report` and exits. As text, its diagnostics go to `findings`. All else goes to `results`."""
    try:
        if query or style in ("json", "sarif"):
            write_lines(results, map(inert, _json(report, style, query).split("\n")[:-1]))
        elif style in _BUILD_LOGS:
            write_lines(results, [*_BUILD_LOGS[style](report.diagnostics), *map(inert, report.lines)])
        else:
            findings = sys.stderr if report.exit_code == 2 else findings
            colour = findings is not None and findings.isatty() and not os.environ.get("NO_COLOR")
            write_lines(findings, as_text(report.not_told_by_lines, colour=colour))
            write_lines(results, map(inert, report.lines))
    except Refusal as refusal:
        finish(refused(refusal.diagnostics), "text", None, results=sys.stderr, findings=sys.stderr)
    sys.exit(report.exit_code)


def _json(report: Report, style: str, query: Any) -> str:
    if style == "sarif":
        from armnorm.cli.sarif import as_sarif

        document = as_sarif(report.diagnostics)
    else:
        document = as_json(report)
    try:
        return dump(query.search(document) if query else document, indent=True).decode()
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise click.BadParameter(inert(str(error)), param_hint="--query") from None
