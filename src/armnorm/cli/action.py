"""The GitHub Action's one step. Its inputs arrive as environment variables, and so never pass through a shell."""

import glob
import html
import os
import sys
from collections.abc import Iterator

from armnorm.cli.check import run_check
from armnorm.cli.convert import run_convert
from armnorm.cli.evaluate import run_verify
from armnorm.cli.output import write_lines
from armnorm.cli.package import run_package
from armnorm.cli.report import Report, as_annotations, grouped, inert, place_of, refused
from armnorm.conversion.pipeline import Options
from armnorm.diagnostics import diagnostic
from armnorm.marketplace.packaging import PackageOptions

_MAX_SUMMARY_ROWS = 100
_DEFAULT_OUTPUTS = {"convert": "mainTemplate.json", "package": "offer.zip"}


def main() -> None:
    command = _input("command") or "convert"
    output = _input("output") or _DEFAULT_OUTPUTS.get(command, "")
    try:
        report = _run(command, output)
    except _BadInput as error:
        found = diagnostic("ARM009", str(error))._replace(file="action.yml", line=1, column=1)
        report = refused([found])
    lines = list(map(inert, report.lines))
    write_lines(sys.stdout, [*as_annotations(report.diagnostics), *lines])
    _append("GITHUB_STEP_SUMMARY", _summary(command, output, report, lines))
    severities = [found.severity for found in report.diagnostics]
    results = {
        "result": "success" if report.exit_code == 0 else "inconclusive" if report.exit_code == 3 else "failure",
        "path": output if report.exit_code == 0 and command in _DEFAULT_OUTPUTS else "",
        "errors": severities.count("error"),
        "warnings": severities.count("warning"),
    }
    _append("GITHUB_OUTPUT", (f"{name}={value}" for name, value in results.items()))
    sys.exit(report.exit_code)


class _BadInput(Exception):
    pass


def _run(command: str, output: str) -> Report:
    try:
        options = Options.of(_input("allow").replace(",", " ").split(), _flag("root-only"), _flag("strict"))
    except ValueError as error:
        raise _BadInput(f"`allow`: {error}") from None
    paths = _paths("path")
    if not paths or (paths[1:] and command != "check"):
        raise _BadInput("`path` must name one file or folder; only `check` takes more")
    if command in _DEFAULT_OUTPUTS:
        if output.splitlines() != [output] or output == "-":
            raise _BadInput("`output` must be one file name")
        if command == "package":
            return run_package(paths[0], output, options, PackageOptions(compact=_flag("compact")))
        return run_convert(paths[0], output, options, _flag("compact"))
    if command == "check":
        return run_check(paths, options)
    if command == "verify":
        return run_verify(paths[0], _input("after") or None, _paths("parameters"), options, {})
    raise _BadInput("`command` must be convert, check, package or verify")


def _input(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def _flag(name: str) -> bool:
    if (value := _input(name).lower()) not in ("true", "false", ""):
        raise _BadInput(f"`{name}` must be true or false")
    return value == "true"


def _paths(name: str) -> list[str]:
    """One a line. A pattern that matches nothing stays, and is reported as a missing file."""
    lines = filter(None, map(str.strip, _input(name).splitlines()))
    return [
        path
        for line in lines
        for path in ([line] if os.path.exists(line) else sorted(glob.glob(line, recursive=True)) or [line])
    ]


def _summary(command: str, output: str, report: Report, lines: list[str]) -> Iterator[str]:
    """HTML blocks, in which Markdown is not read, with the user's text escaped."""

    def text(value: object) -> str:
        return html.escape(inert(str(value)))

    yield f"<h3>armnorm {text(command)}: {'passed' if report.exit_code == 0 else 'failed'}</h3>"
    if command == "convert" and report.exit_code == 0:
        lines = [f"wrote {output}"]
    if lines:
        yield "<pre>" + "\n".join(map(text, lines[:_MAX_SUMMARY_ROWS])) + "</pre>"
    if groups := grouped(report.diagnostics):
        yield "\n<table><tr><th>Code</th><th>Place</th><th>Problem</th><th>Help</th></tr>"
        for found, repeats in groups[:_MAX_SUMMARY_ROWS]:
            place = f"{found.file}:{found.line} {place_of(found, repeats)}"
            cells = (f"{found.severity} {found.code}", place, found.message, found.hint)
            yield "<tr>" + "".join(f"<td><code>{text(cell)}</code></td>" for cell in cells) + "</tr>"
        yield "</table>"
    if max(len(groups), len(lines)) > _MAX_SUMMARY_ROWS:
        yield "<p>The log has the rest.</p>"
    yield ""


def _append(variable: str, lines: Iterator[str]) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.writelines(f"{line}\n" for line in lines)


if __name__ == "__main__":
    main()
