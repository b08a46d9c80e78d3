"""What a command has to say, in each of the formats."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import click

from armnorm.diagnostics import Diagnostic, Refusal
from armnorm.diagnostics.codes import UNUSABLE_FILE
from armnorm.diagnostics.wording import counted
from armnorm.reading.compiling import current_compilation

_Arguments = ParamSpec("_Arguments")

# Control and bidirectional characters, and the marks at which GitHub and Azure Pipelines see a command.
_ACTIVE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?i:vso)?\[)"
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_FROM_BICEP = ("ARM008", "ARM010")


class Report(NamedTuple):
    """`lines` and `data` are the result itself: for people, and for the JSON form."""

    exit_code: int
    diagnostics: list[Diagnostic]
    lines: Iterable[str] = ()
    data: dict[str, Any] | None = None
    is_told_by_lines: bool = False  # the diagnostics only repeat `lines`, for the formats that need them

    @property
    def not_told_by_lines(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if not self.is_told_by_lines or found.code in _FROM_BICEP]


def refused(diagnostics: Iterable[Diagnostic]) -> Report:
    found = list(diagnostics)
    codes = {each.code for each in found if each.code != "ARM010"}
    return Report(2 if codes & UNUSABLE_FILE else 3 if codes <= {"ARM602", "ARM603"} else 1, found)


def reporting(run: Callable[_Arguments, Report]) -> Callable[_Arguments, Report]:
    """Turns a refusal into a report, and adds what Bicep warned of."""

    @wraps(run)
    def report(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Report:
        try:
            result = run(*args, **kwargs)
        except Refusal as refusal:
            result = refused(refusal.diagnostics)
        return result._replace(diagnostics=current_compilation().take_warnings() + result.diagnostics)

    return report


def inert(text: str) -> str:
    """`text` as one line that no terminal or build log acts on. The escapes are JSON's, so paths still resolve."""
    if not text.isprintable() or "##" in text:
        text = re.sub(_ACTIVE, lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.replace("::", "\\u003a:", 1) if text.lstrip().startswith("::") else text


def grouped(diagnostics: Iterable[Diagnostic]) -> list[tuple[Diagnostic, int]]:
    """Each distinct error with its number of repeats. armnorm's own warnings and notes go by code alone."""
    groups: dict[object, list[Diagnostic]] = {}
    for found in diagnostics:
        kind = (found.line, found.message) if found.code in _FROM_BICEP else found.severity == "error" and found.message
        groups.setdefault((found.file, found.code, kind), []).append(found)
    return [(group[0], len(group) - 1) for group in groups.values()]


def place_of(found: Diagnostic, repeats: int) -> list[str]:
    """One phrase, or none if the file says it all."""
    more = f" (and in {counted(repeats, 'more place')})" if repeats else ""
    return [f"at {found.path if found.keys else 'the root'}{more}"] if found.keys or repeats else []


def _details(found: Diagnostic, repeats: int) -> list[str]:
    return [*place_of(found, repeats), f"help: {help_of(found)}"]


def help_of(found: Diagnostic) -> str:
    return found.hint + (f" (arm-ttk: {test})" if (test := found.meaning.arm_ttk) else "")


def as_text(diagnostics: Iterable[Diagnostic], *, colour: bool) -> list[str]:
    lines = []
    for found, repeats in grouped(diagnostics):
        label = f"{found.severity} {found.code}"
        label = click.style(label, fg=_COLOURS[found.severity], bold=True) if colour else label
        lines.append(f"{inert(f'{found.file}:{found.line}:{found.column}')}: {label}: {inert(found.message)}")
        details = _details(found, repeats)
        lines += (inert(f"  {detail}") for detail in (details if found.severity == "error" else ["; ".join(details)]))
    return lines


def as_annotations(diagnostics: Iterable[Diagnostic]) -> list[str]:
    def escaped(text: str, marks: str = "%") -> str:
        return "".join(f"%{ord(mark):02X}" if mark in marks else mark for mark in inert(text))

    lines = []
    for found, repeats in grouped(diagnostics):
        level = "notice" if found.severity == "note" else found.severity
        place = f"file={escaped(str(found.file), '%:,')},line={found.line},col={found.column}"
        text = "%0A".join(map(escaped, (found.message, *_details(found, repeats))))
        lines.append(f"::{level} {place},title={found.code}::{text}")
    return lines


def as_logging_commands(diagnostics: Iterable[Diagnostic]) -> list[str]:
    """For Azure Pipelines, which has issues for errors and warnings only."""

    def escaped(text: str) -> str:
        return inert(text).replace("%", "%AZP25")

    lines = []
    for found, repeats in grouped(diagnostics):
        text = "; ".join([found.message, *_details(found, repeats)])
        if found.severity == "note":
            lines.append(inert(f"{found.file}:{found.line}:{found.column}: note {found.code}: {text}"))
            continue
        file = escaped(str(found.file)).replace(";", "%3B").replace("]", "%5D")
        place = f"sourcepath={file};linenumber={found.line};columnnumber={found.column}"
        lines.append(f"##vso[task.logissue type={found.severity};{place};code={found.code};]{escaped(text)}")
    return lines


def as_json(report: Report) -> dict[str, Any]:
    fields = ("code", "severity", "message", "file", "line", "column", "path", "hint")
    diagnostics = [
        {field: getattr(found, field) for field in fields} | {"armTtk": found.meaning.arm_ttk}
        for found in report.diagnostics
    ]
    return (report.data or {}) | {"diagnostics": diagnostics}
