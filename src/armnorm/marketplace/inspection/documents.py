"""One JSON file of an offer, parsed once and indexed in one walk."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.diagnostics import Diagnostic, Path, Refusal
from armnorm.marketplace.inspection.comments import Aside, asides_in
from armnorm.marketplace.inspection.powershell import is_one_of, member, truthy
from armnorm.reading.source import dump, load

MAIN_NAMES = ("maintemplate.json", "azuredeploy.json", "prereq.azuredeploy.json")
_INDEXED_KEYS = frozenset(
    {
        *("administratorlogin", "administratorloginpassword", "adminpassword", "adminusername", "allowedvalues"),
        *("commandtoexecute", "languageversion", "location", "storageprofile", "type", "validations", "vmsize"),
    }
)


class Finding(NamedTuple):
    """`text` is what was objected to, if conversion may have moved it here from elsewhere.

    `default_of` names the main template's parameter whose default does not fit the control at `keys`.
    """

    file: str
    keys: Path
    message: str
    hint: str = ""
    text: str = ""
    line: int | None = None
    default_of: str = ""


class Spot(NamedTuple):
    """One member of an object. `parents` are the objects around `holder`, the nearest first."""

    keys: Path
    value: Any
    holder: dict[str, Any]
    parents: tuple[dict[str, Any], ...]


class Part:
    """What one run of a test is given: a file without the templates inside it, or one of those with all it holds."""

    def __init__(self, document: "Document", keys: Path, value: Any, parents: tuple[dict[str, Any], ...] = ()) -> None:
        self.document, self.keys, self.value, self.parents = document, keys, value, parents
        self.index: dict[str, list[Spot]] = defaultdict(list)

    def find(self, lower_key: str, under: str | None = None) -> list[Spot]:
        """Each member of that name at any depth, or only those `under` one section."""
        assert lower_key in _INDEXED_KEYS
        spots = self.index[lower_key]
        return spots if under is None else [spot for spot in spots if is_one_of(spot.keys[len(self.keys)], under)]

    def filled(self, lower_key: str, under: str | None = None) -> list[Spot]:
        return [spot for spot in self.find(lower_key, under) if type(spot.value) is not list or truthy(spot.value)]

    def of_type(self, *lower_types: str, under: str | None = None) -> list[Spot]:
        return [spot for spot in self.find("type", under) if is_one_of(spot.value, *lower_types)]

    def finding(self, keys: Path, message: str, hint: str = "") -> Finding:
        """`keys` start at this part."""
        return Finding(self.document.name, self.keys + keys, message, hint)

    def finding_at(self, spot: Spot, message: str, hint: str = "") -> Finding:
        return Finding(self.document.name, spot.keys, message, hint)

    def texts_with(self, words: tuple[str, ...], skipped: set[Path]) -> Iterator[tuple[Path, str, int | None]]:
        """Each key, string and comment that holds one of the lower-case `words`. A comment comes with its line."""
        if not self.keys:
            skipped = skipped | {inner.keys for inner in self.document.inner}

        def search(value: Any, keys: Path) -> Iterator[tuple[Path, str, int | None]]:
            if keys in skipped or not any(map(dump([keys[-1:], value]).decode().lower().__contains__, words)):
                return
            for text in (*keys[-1:], value):
                if type(text) is str and any(map(text.lower().__contains__, words)):
                    yield keys, text, None
            for key, child in children(value):
                yield from search(child, (*keys, key))

        for key, child in children(self.value):
            yield from search(child, (*self.keys, key))
        for aside in self.document.asides:
            around = {aside.holder[:end] for end in range(len(aside.holder) + 1)}
            if self.keys in around and not around & skipped and any(map(aside.text.lower().__contains__, words)):
                yield aside.holder, aside.text, aside.line


class Document:
    """`whole` is all of the file, `root` the same without its `inner` templates."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.base_name = name.rpartition("/")[2].lower()
        self.unreadable: tuple[Diagnostic, ...] = ()
        self.value: Any = None
        try:
            self.value = load(data)
        except Refusal as refusal:
            self.unreadable = refusal.diagnostics
        self.schema = str(member(self.value, "$schema") or "")
        self.whole, self.root = Part(self, (), self.value), Part(self, (), self.value)
        self.inner: list[Part] = []
        self.bad_keys: list[Path] = []
        self._walk(self.value, (), (), (self.whole, self.root))

    @cached_property
    def text(self) -> str:
        return self.data.decode(json.detect_encoding(self.data), "replace")

    @cached_property
    def asides(self) -> list[Aside]:
        return [] if self.unreadable else asides_in(self.text)

    def _walk(self, value: Any, keys: Path, parents: tuple[dict[str, Any], ...], parts: tuple[Part, ...]) -> None:
        if type(value) is list:
            for position, item in enumerate(value):
                if isinstance(item, dict | list):
                    self._walk(item, (*keys, position), parents, parts)
        elif isinstance(value, dict):
            seen = {""}
            for key, child in value.items():
                if (lower := key.lower()) in seen:
                    self.bad_keys.append((*keys, key))
                seen.add(lower)
                if lower in _INDEXED_KEYS:
                    spot = Spot((*keys, key), child, value, parents)
                    for part in parts:
                        part.index[lower].append(spot)
                inside = parts
                if lower == "template" and parts and _holds_inner_template(value, keys):
                    self.inner.append(Part(self, (*keys, key), child, (value, *parents)))
                    inside = (*(part for part in parts if part is not self.root), self.inner[-1])
                if isinstance(child, dict | list):
                    # arm-ttk's search does not enter a member whose name starts with "parent".
                    self._walk(child, (*keys, key), (value, *parents), () if lower.startswith("parent") else inside)


def children(value: Any) -> Iterator[tuple[Any, Any]]:
    return iter(value.items()) if isinstance(value, dict) else enumerate(value if type(value) is list else ())


def has_inner_scope(properties: Any) -> bool:
    return is_one_of(member(properties, "expressionEvaluationOptions", "scope"), "inner")


def _holds_inner_template(holder: dict[str, Any], keys: Path) -> bool:
    return has_inner_scope(holder) or any(is_one_of(key, "policyrule") for key in keys[1:])
