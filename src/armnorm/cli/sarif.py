"""Diagnostics as SARIF 2.1.0, for code scanning."""

from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from armnorm import __version__
from armnorm.cli.report import help_of
from armnorm.diagnostics import Diagnostic


def as_sarif(diagnostics: list[Diagnostic]) -> dict[str, Any]:
    rules = [
        {
            "id": code,
            "shortDescription": {"text": meaning.title},
            "help": {"text": meaning.hint},
            "defaultConfiguration": {"level": meaning.severity},
        }
        for code, meaning in sorted({found.code: found.meaning for found in diagnostics}.items())
    ]
    run = {
        "tool": {"driver": {"name": "armnorm", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(found) for found in diagnostics],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(found: Diagnostic) -> dict[str, Any]:
    file = PurePath(str(found.file))
    place = {
        "artifactLocation": {"uri": file.as_uri() if file.is_absolute() else quote(file.as_posix())},
        "region": {"startLine": found.line, "startColumn": found.column},
    }
    # In SARIF text, brackets make a link and braces a placeholder.
    marks = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
    return {
        "ruleId": found.code,
        "level": found.severity,
        "message": {"text": f"{found.message}. Help: {help_of(found)}.".translate(marks)},
        "locations": [{"physicalLocation": place, "logicalLocations": [{"fullyQualifiedName": found.path}]}],
    }
