"""Compiles Bicep with the user's own compiler."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from armnorm.diagnostics import Diagnostic, Refusal, diagnostic
from armnorm.reading.compiling import current_compilation

_COMPILER_MESSAGE = re.compile(r"^(?:\w+: )?(.+?)\((\d+),(\d+)\) : (Error|Warning) (.+?)\s*$", re.MULTILINE)


def compiled(path: str) -> bytes:
    """The compiler writes a file, because `az` on Windows sends standard output through the ANSI code page."""
    compilation = current_compilation()
    command = _command(path) + (["--no-restore"] if compilation.no_restore else [])
    try:
        with TemporaryDirectory(prefix="armnorm-") as folder:
            output = Path(folder, "compiled.json")
            run = subprocess.run([*command, "--outfile", output], stdin=subprocess.DEVNULL, capture_output=True)
            data = output.read_bytes() if output.exists() and not run.returncode else None
    except OSError as error:
        raise Refusal([diagnostic("ARM007", f"cannot run {command[0]}: {error.strerror}")]) from None
    said = run.stderr.decode(errors="replace")
    if data is None:
        unplaced = diagnostic("ARM008", " ".join(said.split()) or "the compiler failed without a message")
        raise Refusal(_messages(said, "Error", "ARM008") or [unplaced])
    compilation.warn(_messages(said, "Warning", "ARM010"))
    return data


def _command(path: str) -> list[str]:
    verb = "build-params" if path.lower().endswith(".bicepparam") else "build"
    if bicep := shutil.which("bicep"):
        return [bicep, verb, os.path.abspath(path)]
    if az := shutil.which("az"):
        return [az, "bicep", verb, "--file", os.path.abspath(path)]
    raise Refusal([diagnostic("ARM007", "neither `bicep` nor `az` is on the PATH, so Bicep cannot be compiled")])


def _messages(said: str, level: str, code: str) -> list[Diagnostic]:
    return [
        diagnostic(code, message)._replace(
            file=file.removeprefix(os.getcwd() + os.sep), line=int(line), column=int(column)
        )
        for file, line, column, its_level, message in _COMPILER_MESSAGE.findall(said)
        if its_level == level
    ]
