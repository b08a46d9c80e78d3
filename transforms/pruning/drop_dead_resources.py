"""Drops the resources that never deploy, and the existing ones that nothing needs. Order passes through them.

"lock": {"condition": false, "dependsOn": ["vault"]}, "key": {"dependsOn": ["lock"]}
    ->   "key": {"dependsOn": ["vault"]}

One that something may still name stays, as the empty shell that folding has left of it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from armnorm.analysis.addressees import Addressees
from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.level import Level
from armnorm.expressions.names import COPY_INDEXES, READS, functions
from armnorm.expressions.nodes import Expr, calls_in, calls_of
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, entries, resources_in, without

_NAMING = READS | functions("resourceInfo")
_SHELL_IN_ENTRIES = 4  # About as many entries of `dependsOn` take the room of a shell.


def drop_dead_resources(level: Level, dead: Collection[Any], addressees: Addressees) -> tuple[Level, list[Any]]:
    """Also returns the keys that the remaining resources had."""
    resources = dict(entries(level.resources))
    # One that waits for another has that one fetched, whether or not anything needs it.
    existing = {
        key
        for key, each in resources.items()
        if each.get("existing") and not (each.get("dependsOn") or is_serial(each))
    }
    if not dead and not existing:
        return level, list(resources)
    kept = _Graph(level, dead, existing, addressees).needed(
        [key for key in resources if key not in dead and key not in existing]
    )
    remaining = {key: kept[key] for key in resources if key in kept}
    return level.with_resources(remaining), list(remaining)


class _Graph:
    def __init__(self, level: Level, dead: Collection[Any], existing: set[Any], addressees: Addressees) -> None:
        self._level, self._dead, self._addressees = level, dead, addressees
        self._in_doubt = existing.union(dead)
        self._droppable = Addressees(level, self._in_doubt)
        self._has_children = any(resource.get("resources") for _, resource in entries(level.resources))
        self._has_existing = any(resource.get("existing") for _, resource in entries(level.resources))
        self._passed_on: dict[Any, list[Any] | None] = {}
        self._reads: dict[Any, list[Expr]] = defaultdict(list)  # Those of other sections are under None.
        for site in level.sites(_NAMING):
            named = (arg for each in calls_in(site.node, _NAMING) for arg in each.args[:1])
            self._reads[site.path[1] if site.path[0] == "resources" else None] += named

    def needed(self, deployed: list[Any]) -> dict[Any, Resource]:
        kept: dict[Any, Resource] = {}
        pending = [*deployed, *filter(self._sets_off_a_fetch, self._dead)]
        pending += self._kept_for(self._read_by(None))
        while pending:
            if (key := pending.pop()) not in kept:
                kept[key] = resource = self._rewired(self._level.resources[key])
                for waiter in (resource, *(child for _, child in resources_in(resource))):
                    for entry in waiter.get("dependsOn", ()):
                        pending += self._kept_for(self._possible(entry))
                pending += self._kept_for(self._read_by(key))
                if resource.get("existing") and key not in self._dead and "name" in resource and "type" in resource:
                    awaited = self._droppable.awaited_by_read(self._addressees.id_of(resource))
                    pending += (each for each in awaited if each in self._dead and self._inherited(each) != [])
        return kept

    def _kept_for(self, named: Iterable[Any]) -> list[Any]:
        """A computed id may mean every resource of its type. Once those are kept, no other is compared with them."""
        kept = [key for key in named if key in self._in_doubt]
        self._in_doubt.difference_update(kept)
        if len(kept) > len(self._in_doubt) // 2 and kept[1:]:
            self._droppable = Addressees(self._level, self._in_doubt)
        return kept

    def _sets_off_a_fetch(self, key: Any) -> bool:
        """What an empty loop waits for is fetched once anything waits for the loop, even a disabled resource."""
        resources = self._level.resources
        if not self._has_existing or _is_empty_loop(resources[key]):
            return False
        named = (each for entry in resources[key].get("dependsOn", ()) for each in self._possible(entry))
        return any(_is_empty_loop(resources[each]) and self._inherited(each) is None for each in named)

    def _possible(self, entry: Any) -> list[Any]:
        return self._droppable.possible(to_expression(entry))

    def _read_by(self, key: Any) -> Iterable[Any]:
        return (each for node in self._reads.get(key, ()) for each in self._droppable.awaited_by_read(node))

    def _rewired(self, resource: Resource) -> Resource:
        written = resource.get("dependsOn", [])
        if (waits := self._bypassing(written)) == written:
            return resource
        waits = list({to_expression(entry): entry for entry in waits}.values())
        return resource | {"dependsOn": waits} if waits else without(resource, "dependsOn")

    def _bypassing(self, written: list[Any]) -> list[Any]:
        waits = []
        for entry in written:
            key, item, _ = self._addressees.awaited(node := to_expression(entry))
            # The index of an item may be out of range, and a child may have the same id.
            is_plain = key in self._dead and item is None and not self._has_children
            is_alone = is_plain and all(each == key for each in self._addressees.each_possible(node))
            inherited = self._inherited(key) if is_alone else None
            waits += [entry] if inherited is None else inherited
        return waits

    def _inherited(self, key: Any) -> list[Any] | None:
        """What the dependants of a dead resource can wait for in its place, if there is such a list."""
        if key not in self._passed_on:
            self._passed_on[key] = None  # A circle stays one.
            waits = list(dict.fromkeys(self._bypassing(self._level.resources[key].get("dependsOn", []))))
            copies = (len(waits) - 1) * (self._dependants[key] - 1) if waits[1:] else 0
            if copies <= _SHELL_IN_ENTRIES and all(map(self._can_move, waits)):
                self._passed_on[key] = waits
        return self._passed_on[key]

    @cached_property
    def _dependants(self) -> Counter[Any]:
        written = (entry for _, each in entries(self._level.resources) for entry in each.get("dependsOn", ()))
        return Counter(self._addressees.awaited(to_expression(entry)).key for entry in written)

    def _can_move(self, entry: Any) -> bool:
        """ARM forgives a disabled resource an entry that is invalid, and may skip the existing resource it names."""
        meant = self._addressees.awaited(node := to_expression(entry))
        if meant.key is None or meant.item is not None or calls_of(node) & COPY_INDEXES:
            return False
        target = self._level.resources[meant.key]
        is_valid = type(node) is str or ("condition" not in target and "copy" not in target)
        return is_valid and not target.get("existing")


def _is_empty_loop(resource: Resource) -> bool:
    return bool(resource.get("copy", {}).get("count") == 0)
