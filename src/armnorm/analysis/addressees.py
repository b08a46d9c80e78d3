"""The resources of a level that a read or a `dependsOn` entry means, or may mean, in 1.0 and in 2.0."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.analysis.facts import ID_FUNCTIONS
from armnorm.analysis.id_matching import IdMatcher
from armnorm.analysis.level import Level
from armnorm.analysis.name_index import NameIndex
from armnorm.analysis.resource_ids import ResourceIds
from armnorm.analysis.strings import between_slashes, may_be_equal
from armnorm.expressions.nodes import Call, Expr, branches_of
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, entries

_PLAIN_TYPE = re.compile(r"(?i)[\w.]+(/(?!providers(/|$))[\w.-]+)+")


class Meant(NamedTuple):
    """`key` is None unless that is certain. `kind` is the lower-case type that an id shows."""

    key: Any = None
    item: Expr | None = None
    kind: str | None = None


class Addressees:
    """Resources go by their key in `resources`. Children that are nested in one are not among them."""

    def __init__(self, level: Level, among: Iterable[Any] | None = None) -> None:
        """With `among`, an id is compared with those resources only."""
        self._level, self._symbols = level, level.symbols if level.is_symbolic else None
        resources = entries(level.resources) if among is None else ((key, level.resources[key]) for key in among)
        self._resources: dict[Any, Resource] = dict(resources)
        self._meant: dict[Expr, Meant] = {}
        self._possible: dict[Expr, list[Any]] = {}
        self._by_exact_id: dict[str, dict[Expr, Any]] = {}

    def awaited(self, entry: Expr) -> Meant:
        """What an entry of `dependsOn` certainly means. Unlike a read, it may name a loop."""
        meant = self.meant(entry)
        return Meant(self._loops.get((self._plain_name(entry) or "").lower())) if meant == Meant() else meant

    def meant(self, node: Expr) -> Meant:
        if node not in self._meant:
            if self._symbols and (target := self._symbols.find(node)):
                self._meant[node] = Meant(target.symbol, target.item)
            elif kind := self._matcher.kind_of(node):
                self._meant[node] = self._meant_by_id(node, kind)
            else:
                self._meant[node] = Meant()
        return self._meant[node]

    def possible(self, node: Expr) -> list[Any]:
        if node not in self._possible:
            self._possible[node] = list(dict.fromkeys(self.each_possible(node)))
        return self._possible[node]

    def each_possible(self, node: Expr) -> Iterator[Any]:
        return (key for branch, _ in branches_of(node) for key in self._possible_for(branch))

    def awaited_by_read(self, node: Expr) -> list[Any]:
        """ARM makes the read of an id wait for the resources that it may be, and for their parents."""
        parents = self._matcher.ancestors(node) if type(node) is not str or "/" in node else ()
        return [*self.possible(node), *(match.key for match in parents)]

    def id_of(self, resource: Resource) -> Expr:
        return self._ids[0].of(resource)

    def _meant_by_id(self, node: Expr, kind: str) -> Meant:
        """Most ids are spelled as Bicep or conversion spells them, and need no comparing."""
        if kind not in self._by_exact_id:
            single = [key for key in reversed(self._by_type[kind]) if "copy" not in self._named[key]]
            self._by_exact_id[kind] = {ids.of(self._named[key]): key for key in single for ids in self._ids}
        if node in self._by_exact_id[kind]:
            return Meant(self._by_exact_id[kind][node], None, kind)
        match = next(iter(self._matcher.certain(node)), None)
        return Meant(match.key, match.item, kind) if match else Meant(kind=kind)

    def _possible_for(self, node: Expr) -> Iterator[Any]:
        if self._symbols and (target := self._symbols.find(node)):
            yield from (target.symbol, *self._symbols.loops_named_like(target))
            return
        name = self._plain_name(node)
        if name is not None and name.lower() in self._loops:
            yield self._loops[name.lower()]
        if self._has_spare_slash(node):
            yield from self._resources
        elif kind := self._matcher.kind_of(node):
            yield from (match.key for match in self._matcher.each_match(node))
            yield from self._irregular
            if not (type(node) is Call and node.name in ID_FUNCTIONS):  # A computed piece may hold further levels.
                yield from (key for each, keys in self._by_type.items() if each.startswith(f"{kind}/") for key in keys)
        elif name is None:
            yield from self._resources
        else:
            last = name.rpartition("/")[2]
            yield from (key for (key, end) in self._endings.near([last]) if may_be_equal([last], end))

    def _has_spare_slash(self, node: Expr) -> bool:
        """ARM skips the empty segments of an id, where comparing would not."""
        return not all(between_slashes(self._level.facts.pieces(node))[1:])

    def _plain_name(self, node: Expr) -> str | None:
        """In 1.0 it means a loop, and each resource whose name ends so."""
        name = None if self._level.is_symbolic else self._level.facts.definition(node)
        return name if type(name) is str else None

    @cached_property
    def _named(self) -> dict[Any, Resource]:
        return {key: each for key, each in self._resources.items() if "type" in each and "name" in each}

    @cached_property
    def _by_type(self) -> dict[str, list[Any]]:
        keys = defaultdict(list)
        for key, resource in self._named.items():
            keys[resource["type"].lower()].append(key)
        return keys

    @cached_property
    def _loops(self) -> dict[str, Any]:
        return {
            each["copy"]["name"].lower(): key for key, each in self._named.items() if each.get("copy", {}).get("name")
        }

    @cached_property
    def _ids(self) -> list[ResourceIds]:
        return [ResourceIds(self._level.template, self._level.facts, as_written=each) for each in (True, False)]

    @cached_property
    def _matcher(self) -> IdMatcher:
        return IdMatcher(self._level.template, self._level.facts, self._named.items())

    @cached_property
    def _irregular(self) -> list[Any]:
        """No id can be compared with these: their type is computed or in an old style, or their scope hides it."""
        return [
            key
            for key, each in self._named.items()
            if not _PLAIN_TYPE.fullmatch(each["type"])
            or ("scope" in each and self._matcher.kind_of(self.id_of(each)) != each["type"].lower())
        ]

    @cached_property
    def _endings(self) -> NameIndex[Any]:
        """The last segment of each name. What is computed may hold a slash, so all before it may fall away."""
        endings = []
        for key, resource in self._named.items():
            segment = between_slashes(self._level.facts.pieces(to_expression(resource["name"])))[-1]
            start = max((at for at, piece in enumerate(segment) if type(piece) is not str), default=0)
            endings.append((key, segment[start:]))
        return NameIndex(endings)
