"""Points diagnostics back into Bicep source, at the declaration that a path starts with. Bicep gives no finer map."""

import re
from functools import cache
from typing import Any

from armnorm.diagnostics import Diagnostic
from armnorm.reading.source import line_and_column, load

_KEYWORDS = {
    "parameters": "param",
    "variables": "var",
    "resources": "resource|module",
    "outputs": "output",
    "definitions": "type",
    "functions": "func",
    "asserts": "assert",
}
_DEPLOYMENTS = "/microsoft.resources/deployments"
_NOT_CODE = re.compile(r"'''.*?'''|('(?:[^'\\\n]|\\.)*+')|//[^\n]*+|/\*.*?\*/", re.DOTALL)
_DEPLOYED = re.compile(r"^[ \t]*((?:resource|(module))\s+\w+\s+'([^'@\n]*)[^'\n]*'\s*=)", re.MULTILINE)


def located_in_source(diagnostics: list[Diagnostic], source: bytes, compiled: bytes) -> list[Diagnostic]:
    text = source.decode("utf-8-sig", errors="replace")
    code = _NOT_CODE.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    by_index = cache(lambda: _offsets_by_index(code, load(compiled)["resources"]))

    def offset_of(found: Diagnostic) -> int:
        section, *rest = found.keys or ("",)
        names = rest[2:] if section == "functions" else rest
        if not names or section not in _KEYWORDS:
            return 0
        if section == "resources" and type(names[0]) is int:
            return by_index().get(names[0], 0)
        name = re.escape(str(names[0]).rpartition("::")[2])
        declared = re.search(rf"^[ \t]*((?:{_KEYWORDS[str(section)]})\s+{name})\b", code, re.MULTILINE)
        return declared.start(1) if declared else 0

    def placed(found: Diagnostic) -> Diagnostic:
        line, column = line_and_column(text, offset_of(found))
        return found._replace(line=line, column=column)

    return [found if found.line else placed(found) for found in diagnostics]


def _offsets_by_index(code: str, resources: Any) -> dict[int, int]:
    """1.0 has no symbolic names. Bicep keeps the order of the resources of one type, and puts modules last."""
    declared = sorted(_DEPLOYED.finditer(code), key=lambda match: bool(match[2]))
    indexes: dict[str, list[int]] = {}
    for index, resource in enumerate(resources if type(resources) is list else ()):
        indexes.setdefault(f"/{resource.get('type')}".lower(), []).append(index)
    offsets: dict[int, int] = {}
    for kind, of_kind in indexes.items():
        # A child that is declared inside its parent gives only the end of its type.
        fitting = [each for each in declared if kind.endswith(_DEPLOYMENTS if each[2] else f"/{each[3].lower()}")]
        if len(fitting) == len(of_kind):
            offsets |= {index: each.start(1) for index, each in zip(of_kind, fitting, strict=True)}
    return offsets
