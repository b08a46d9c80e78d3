"""The Action's step summary: HTML blocks, in which Markdown is not read, with the user's text escaped."""

import html
from collections.abc import Iterator

from armnorm.cli.report import Report, grouped, help_of, inert, place_of

_MAX_ROWS = 100


def summary(command: str, report: Report, lines: list[str]) -> Iterator[str]:
    outcome = {0: "passed", 3: "inconclusive"}.get(report.exit_code, "failed")
    yield f"<h3>armnorm {_text(command)}: {outcome}</h3>"
    if lines:
        yield "<pre>" + "\n".join(map(_text, lines[:_MAX_ROWS])) + "</pre>"
    if groups := grouped(report.diagnostics):
        yield "\n<table><tr><th>Code</th><th>Place</th><th>Problem</th><th>Help</th></tr>"
        for found, repeats in groups[:_MAX_ROWS]:
            place = f"{found.file}:{found.line} {place_of(found, repeats)}"
            cells = (f"{found.severity} {found.code}", place, found.message, help_of(found))
            yield "<tr>" + "".join(f"<td><code>{_text(cell)}</code></td>" for cell in cells) + "</tr>"
        yield "</table>"
    if max(len(groups), len(lines)) > _MAX_ROWS:
        yield "<p>The log has the rest.</p>"
    yield ""


def _text(value: object) -> str:
    return html.escape(inert(str(value)))
