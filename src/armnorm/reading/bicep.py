"""Compiles Bicep with the user's own compiler, and points diagnostics back into the source."""

import os
import re
import shutil
import subprocess

from armnorm.diagnostics import Diagnostic, Refusal, diagnostic
from armnorm.reading.source import line_and_column, load

_COMPILER_ERROR = re.compile(r"^(?:\w+: )?(.+?)\((\d+),(\d+)\) : Error (.+?)\s*$", re.MULTILINE)
_KEYWORDS = {
    "parameters": "param",
    "variables": "var",
    "resources": "resource|module",
    "outputs": "output",
    "definitions": "type",
    "functions": "func",
    "asserts": "assert",
}


def compiled(path: str) -> bytes:
    is_parameters = path.lower().endswith(".bicepparam")
    verb = "build-params" if is_parameters else "build"
    if bicep := shutil.which("bicep"):
        command = [bicep, verb, os.path.abspath(path), "--stdout"]
    elif az := shutil.which("az"):
        command = [az, "bicep", verb, "--file", os.path.abspath(path), "--stdout"]
    else:
        raise Refusal([diagnostic("ARM007", "neither `bicep` nor `az` is on the PATH, so Bicep cannot be compiled")])
    try:
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise Refusal([diagnostic("ARM007", f"cannot run {command[0]}: {error.strerror}")]) from None
    if run.returncode:
        raise Refusal(_errors(run.stderr.decode(errors="replace")))
    return str(load(run.stdout)["parametersJson"]).encode() if is_parameters else run.stdout


def _errors(output: str) -> list[Diagnostic]:
    errors = [
        diagnostic("ARM008", message)._replace(
            file=file.removeprefix(os.getcwd() + os.sep), line=int(line), column=int(column)
        )
        for file, line, column, message in _COMPILER_ERROR.findall(output)
    ]
    return errors or [diagnostic("ARM008", " ".join(output.split()) or "the compiler failed without a message")]


def located_in_source(diagnostics: list[Diagnostic], source: bytes) -> list[Diagnostic]:
    """Points at the top-level declaration that a path starts with. Bicep gives no finer map."""
    text = source.decode("utf-8-sig", errors="replace")

    def place(found: Diagnostic) -> Diagnostic:
        section, *rest = found.keys or ("",)
        names = rest[2:] if section == "functions" else rest
        declared = None
        if names and section in _KEYWORDS:
            name = re.escape(str(names[0]).rpartition("::")[2])
            declared = re.search(rf"^[ \t]*((?:{_KEYWORDS[str(section)]})\s+{name})\b", text, re.MULTILINE)
        line, column = line_and_column(text, declared.start(1) if declared else 0)
        return found._replace(line=line, column=column)

    return [found if found.line else place(found) for found in diagnostics]
