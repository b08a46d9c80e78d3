"""The Action's step summary: HTML blocks, in which Markdown is not read, with the user's text escaped."""

import html
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from armnorm.cli.report import Report, grouped, help_of, inert, place_of

_MAX_ROWS, _MAX_DETAILS = 100, 20
_THE_REST = "<p>The log has the rest.</p>"
_Row: TypeAlias = tuple[str | list[str], ...]


def summary(command: str, report: Report, lines: list[str]) -> Iterator[str]:
    data = report.data or {}
    outcome = {0: "passed", 3: "inconclusive"}.get(report.exit_code, "changes" if "changes" in data else "failed")
    yield f"<h3>armnorm {_text(command)}: {outcome}</h3>"
    if "changes" in data:
        yield f"<p>{_code(lines[0])}</p>"
        yield from _table(("Change", "Kind", "Name", "Details"), list(map(_change, data["changes"])))
        yield from _table(("There may be more, since",), [(reason,) for reason in data["undecided"]])
    elif lines:
        yield "<pre>" + "\n".join(map(_text, lines[:_MAX_ROWS])) + "</pre>"
        yield from [_THE_REST] if lines[_MAX_ROWS:] else []
    problems = [
        (
            f"{found.severity} {found.code}",
            " ".join([f"{found.file}:{found.line}", *place_of(found, repeats)]),
            found.message,
            help_of(found),
        )
        for found, repeats in grouped(report.not_told_by_lines)
    ]
    yield from _table(("Code", "Place", "Problem", "Help"), problems)
    yield ""


def _change(change: dict[str, Any]) -> _Row:
    details = [(f"{each['path']}: " if each["path"] else "") + each["message"] for each in change["details"]]
    shown = details[:_MAX_DETAILS] + [f"and {len(details) - _MAX_DETAILS} more"] * (len(details) > _MAX_DETAILS)
    return change["change"], change["kind"], change["name"], shown


def _table(headings: Sequence[str], rows: Sequence[_Row]) -> Iterator[str]:
    if not rows:
        return
    yield "\n<table><tr>" + "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>"
    for row in rows[:_MAX_ROWS]:
        cells = ("<br>".join(map(_code, [cell] if isinstance(cell, str) else cell)) for cell in row)
        yield "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    yield "</table>"
    if rows[_MAX_ROWS:]:
        yield _THE_REST


def _code(value: str) -> str:
    return f"<code>{_text(value)}</code>"


def _text(value: object) -> str:
    return html.escape(inert(str(value)))
