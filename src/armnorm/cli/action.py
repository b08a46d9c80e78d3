"""The GitHub Action's one step. Its inputs arrive as environment variables, and so never pass through a shell."""

import glob
import os
import sys
from collections.abc import Callable, Iterator

from armnorm.cli.action_summary import summary
from armnorm.cli.check import run_check
from armnorm.cli.convert import run_convert
from armnorm.cli.evaluate import run_diff, run_expand, run_verify
from armnorm.cli.output import write_lines
from armnorm.cli.package import run_package
from armnorm.cli.report import Report, as_annotations, inert, refused
from armnorm.conversion.options import Options
from armnorm.diagnostics import diagnostic
from armnorm.marketplace.packaging import PackageOptions
from armnorm.marketplace.tracking import deployment_name
from armnorm.reading.compiling import compiling

_DEFAULT_OUTPUTS = {"convert": "mainTemplate.json", "package": "offer.zip", "expand": ""}
_TARGET = ("subscription", "resource-group", "location", "management-group", "deployment-name", "template-url")


class _BadInput(Exception):
    pass


def main() -> None:
    command = _input("command") or "convert"
    try:
        report = _run(command)
    except _BadInput as error:
        report = refused([diagnostic("ARM009", str(error))._replace(file="action.yml", line=1, column=1)])
    written = _output(command) if report.exit_code == 0 else ""
    lines = list(map(inert, report.lines))
    write_lines(sys.stdout, [*as_annotations(report.diagnostics), *lines])
    _append("GITHUB_STEP_SUMMARY", summary(command, report, lines or ([f"wrote {written}"] if written else [])))
    severities = [found.severity for found in report.diagnostics]
    results = {
        "result": {0: "success", 3: "inconclusive"}.get(report.exit_code, "failure"),
        "path": written,
        "errors": severities.count("error"),
        "warnings": severities.count("warning"),
    }
    _append("GITHUB_OUTPUT", (f"{name}={value}" for name, value in results.items()))
    sys.exit(report.exit_code)


def _run(command: str) -> Report:
    if command not in _COMMANDS:
        raise _BadInput(f"`command` must be one of {', '.join(_COMMANDS)}")
    root_only, strict, prune, marketplace = map(_flag, ("root-only", "strict", "prune", "marketplace"))
    try:
        options = Options.of(_words("allow"), root_only, strict, _words("ignore"), prune, marketplace)
    except ValueError as error:
        raise _BadInput(f"`allow` or `ignore`: {error}") from None
    options = options._replace(strict=strict and command in ("convert", "check", "package"))
    with compiling(no_restore=_flag("no-restore"), strict=options.strict, ignore=options.ignore):
        return _COMMANDS[command](options)


def _convert(options: Options) -> Report:
    return run_convert(_path(), _output("convert"), options, _flag("compact"))


def _check(options: Options) -> Report:
    if not (paths := _paths("path")):
        raise _BadInput("`path` must name a file, a folder or a zip")
    return run_check(paths, options, convertible=_flag("convertible"), service_catalog=_flag("service-catalog"))


def _package(options: Options) -> Report:
    try:
        tracking_id = deployment_name(given) if (given := _input("tracking-id")) else None
    except ValueError as error:
        raise _BadInput(f"`tracking-id`: {error}") from None
    own = PackageOptions(
        main=_input("main") or None,
        ui=_input("ui") or None,
        include=_lines("include"),
        exclude=_lines("exclude"),
        tracking_id=tracking_id,
        service_catalog=_flag("service-catalog"),
        compact=_flag("compact"),
    )
    return run_package(_path(), _output("package"), options, own)


def _verify(options: Options) -> Report:
    return run_verify(_path(), _input("after") or None, _paths("parameters"), options, _target())


def _expand(_: Options) -> Report:
    parameters, *others = _paths("parameters") or [""]
    if others:
        raise _BadInput("`parameters` must name one file for `expand`")
    if (output := _output("expand")) and not output.lower().endswith(".json"):
        raise _BadInput("`output` must name a .json file for `expand`")
    return run_expand(_path(), parameters or None, _target(), output=output)


def _diff(_: Options) -> Report:
    if not _input("after"):
        raise _BadInput("`after` must name the new version for `diff`")
    return run_diff(_path(), _input("after"), _paths("parameters"), _target())


_COMMANDS: dict[str, Callable[[Options], Report]] = {
    "convert": _convert,
    "check": _check,
    "package": _package,
    "verify": _verify,
    "expand": _expand,
    "diff": _diff,
}


def _input(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def _flag(name: str) -> bool:
    if (value := _input(name).lower()) not in ("true", "false", ""):
        raise _BadInput(f"`{name}` must be true or false")
    return value == "true"


def _words(name: str) -> list[str]:
    return _input(name).replace(",", " ").split()


def _lines(name: str) -> list[str]:
    return list(filter(None, map(str.strip, _input(name).splitlines())))


def _paths(name: str) -> list[str]:
    """A pattern that matches nothing stays, and is reported as a missing file."""
    return [
        path
        for line in _lines(name)
        for path in ([line] if os.path.exists(line) else sorted(glob.glob(line, recursive=True)) or [line])
    ]


def _path() -> str:
    if len(paths := _paths("path")) != 1:
        raise _BadInput("`path` must name one file or folder; only `check` takes more")
    return paths[0]


def _target() -> dict[str, str]:
    return {name.replace("-", "_"): _input(name) for name in _TARGET}


def _output(command: str) -> str:
    """Empty for a command that writes no file."""
    if command not in _DEFAULT_OUTPUTS:
        return ""
    output = _input("output") or _DEFAULT_OUTPUTS[command]
    if output.splitlines()[1:] or output == "-":
        raise _BadInput("`output` must be one file name")
    return output


def _append(variable: str, lines: Iterator[str]) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.writelines(f"{line}\n" for line in lines)


if __name__ == "__main__":
    main()
