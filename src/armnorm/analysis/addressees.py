"""Every resource of a level that a read or a `dependsOn` entry may mean, in 1.0 and in 2.0."""

import re
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.analysis.id_matching import IdMatcher
from armnorm.analysis.level import Level
from armnorm.analysis.resource_ids import ResourceIds
from armnorm.analysis.strings import between_slashes, may_be_equal
from armnorm.expressions.nodes import Expr, branches_of, is_call
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, entries

_PLAIN_TYPE = re.compile(r"(?i)[\w.]+(/(?!providers(/|$))[\w.-]+)+")


class Meant(NamedTuple):
    """`certain` is among `possible`, and `item` is its loop item. `kind` is the lower-case type that an id shows."""

    possible: tuple[Any, ...]
    certain: Any = None
    item: Expr | None = None
    kind: str | None = None


class Addressees:
    """Resources go by their key in `resources`. Children that are nested in one are not among them."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._resources: dict[Any, Resource] = dict(entries(level.resources))
        self._known: dict[Expr, Meant] = {}
        self._opaque: dict[str, list[Any]] = {}

    def of(self, node: Expr) -> Meant:
        if node not in self._known:
            if is_call(node, "if", 3):
                possible = (key for branch, _ in branches_of(node) for key in self.of(branch).possible)
                self._known[node] = Meant(tuple(dict.fromkeys(possible)))
            elif self._level.is_symbolic and (target := self._level.symbols.find(node)):
                self._known[node] = Meant((target.symbol,), target.symbol, target.item)
            else:
                self._known[node] = self._by_id(node)
        return self._known[node]

    def awaited_by_read(self, node: Expr) -> list[Any]:
        """ARM makes the read of an id wait for the resources that it may be, and for their parents."""
        meant = self.of(node)
        return [*meant.possible, *(match.key for match in (self._matcher.ancestors(node) if meant.kind else ()))]

    def id_of(self, key: Any) -> Expr:
        return ResourceIds(self._level.template, self._level.facts, as_written=True).of(self._resources[key])

    @cached_property
    def _named(self) -> dict[Any, Resource]:
        return {key: each for key, each in self._resources.items() if "type" in each and "name" in each}

    @cached_property
    def _matcher(self) -> IdMatcher:
        return IdMatcher(self._level.template, self._level.facts, self._named.items())

    @cached_property
    def _irregular(self) -> list[Any]:
        """Those that an id cannot be compared with, for a type that is computed or written in an old way."""
        return [key for key, each in self._named.items() if not _PLAIN_TYPE.fullmatch(each["type"])]

    def _uncompared(self, kind: str, node: Expr) -> list[Any]:
        """Those whose own id shows no type, and the children that a computed piece of a joined id may reach."""
        if kind not in self._opaque:
            same = (key for key, each in self._named.items() if "scope" in each and each["type"].lower() == kind)
            self._opaque[kind] = [key for key in same if self._matcher.kind_of(self.id_of(key)) != kind]
        named = self._named.items() if is_call(node, "concat") or is_call(node, "format") else ()
        return [*self._opaque[kind], *(key for key, each in named if each["type"].lower().startswith(f"{kind}/"))]

    def _by_id(self, node: Expr) -> Meant:
        if kind := self._matcher.kind_of(node):
            matches = self._matcher.matches(node)
            certain = next((match for match in matches if match.is_certain), None)
            possible = (*(match.key for match in matches), *self._irregular, *self._uncompared(kind, node))
            return Meant(possible, certain.key, certain.item, kind) if certain else Meant(possible, kind=kind)
        if self._level.is_symbolic or type(name := self._level.facts.definition(node)) is not str:
            return Meant(tuple(self._resources))
        # In 1.0 a plain name means a loop, and each resource whose name ends so.
        loops = [
            key for key, each in self._named.items() if each.get("copy", {}).get("name", "").lower() == name.lower()
        ]
        last = [name.rpartition("/")[2]]
        named = [key for key, ending in self._endings.items() if may_be_equal(last, ending)]  # type: ignore[arg-type]
        return Meant(tuple(dict.fromkeys([*loops, *named])), next(iter(loops), None))

    @cached_property
    def _endings(self) -> dict[Any, list[Any]]:
        """The last segment of each name. What is computed may hold a slash, so all before it may fall away."""
        pieces = self._level.facts.pieces
        segments = {key: between_slashes(pieces(to_expression(each["name"])))[-1] for key, each in self._named.items()}
        return {
            key: segment[max((at for at, piece in enumerate(segment) if type(piece) is not str), default=0) :]
            for key, segment in segments.items()
        }
