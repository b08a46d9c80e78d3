"""Points diagnostics back into Bicep source, at the declaration that a path starts with. Bicep gives no finer map."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from armnorm.diagnostics import Diagnostic, Path, Refusal
from armnorm.reading.files import read_bytes, readable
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
_LOCAL_MODULE = re.compile(r"module\s+\w+\s+'([^':\n]+\.bicep)'")
_DEPLOYED = re.compile(r"^[ \t]*((?:resource|(module))\s+\w+\s+'([^'@\n]*)[^'\n]*'\s*=)", re.MULTILINE)


def located_in_source(diagnostics: list[Diagnostic], path: str, source: bytes, compiled: bytes) -> list[Diagnostic]:
    root = _File(path, source, cache(lambda: load(compiled)))  # There is none if the compiler failed.

    def placed(found: Diagnostic) -> Diagnostic:
        file, offset = root.place_of(found.keys)
        line, column = line_and_column(file.text, offset)
        return found._replace(line=line, column=column, file=found.file if file is root else readable(file.path))

    return [found if found.line else placed(found) for found in diagnostics]


class _File:
    def __init__(self, path: str, source: bytes, compiled: Callable[[], Any]) -> None:
        self.path, self.text, self._compiled = path, source.decode("utf-8-sig", errors="replace"), compiled
        self._code = _NOT_CODE.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), self.text)
        self._module = cache(self._read_module)

    def place_of(self, keys: Path) -> "tuple[_File, int]":
        """Within a module whose source is a local file, the place is in that file."""
        offset = self._offset_of(keys)
        is_inside = keys[:1] == ("resources",) and keys[2:4] == ("properties", "template") and keys[5:]
        module = self._module(offset, keys[1]) if is_inside else None
        return module.place_of(keys[4:]) if module else (self, offset)

    def _read_module(self, offset: int, key: str | int) -> "_File | None":
        if declared := _LOCAL_MODULE.match(self._code, offset):
            path = os.path.normpath(os.path.join(os.path.dirname(self.path), declared[1]))
            with suppress(Refusal, LookupError):
                body = self._compiled()["resources"][key]["properties"]["template"]
                return _File(path, read_bytes(path), lambda: body)
        return None

    def _offset_of(self, keys: Path) -> int:
        section, *rest = keys or ("",)
        names = rest[2:] if section == "functions" else rest
        if not names or section not in _KEYWORDS:
            return 0
        if section == "resources" and type(names[0]) is int:
            return self._by_index.get(names[0], 0)
        name = re.escape(str(names[0]).rpartition("::")[2])
        declared = re.search(rf"^[ \t]*((?:{_KEYWORDS[str(section)]})\s+{name})\b", self._code, re.MULTILINE)
        return declared.start(1) if declared else 0

    @cached_property
    def _by_index(self) -> dict[int, int]:
        return _offsets_by_index(self._code, self._compiled()["resources"])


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
