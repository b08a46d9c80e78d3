"""Drops the resources that never deploy, and the existing ones that nothing needs. Order passes through them.

"lock": {"condition": false, "dependsOn": ["vault"]}, "key": {"dependsOn": ["lock"]}
    ->   "key": {"dependsOn": ["vault"]}

One that something may still name stays, as the empty shell that folding has left of it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from armnorm.analysis.addressees import Addressees
from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.level import Level
from armnorm.expressions.names import COPY_INDEXES, READS
from armnorm.expressions.nodes import Expr, calls_in, calls_of
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, entries, resources_in, without
from armnorm.template.walk import READING_SECTIONS

_MAX_INHERITED = 20  # Past this, the shell is shorter than the copies of its list.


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
    return level.with_section("resources", remaining if level.is_symbolic else list(remaining.values())), list(
        remaining
    )


class _Graph:
    def __init__(self, level: Level, dead: Collection[Any], existing: set[Any], addressees: Addressees) -> None:
        self._level, self._dead, self._addressees = level, dead, addressees
        self._droppable = Addressees(level, existing.union(dead))
        self._has_children = any(resource.get("resources") for _, resource in entries(level.resources))
        self._has_existing = any(resource.get("existing") for _, resource in entries(level.resources))
        self._passed_on: dict[Any, list[Any] | None] = {}
        self._reads: dict[Any, list[Expr]] = defaultdict(list)  # The outputs' are under None.
        for node, path, *_ in level.sites(READS, READING_SECTIONS):
            self._reads[path[1] if path[0] == "resources" else None] += (read.args[0] for read in calls_in(node, READS))

    def needed(self, deployed: list[Any]) -> dict[Any, Resource]:
        kept: dict[Any, Resource] = {}
        pending = [*deployed, *self._read_by(None), *filter(self._sets_off_a_fetch, self._dead)]
        while pending:
            if (key := pending.pop()) not in kept:
                kept[key] = resource = self._rewired(self._level.resources[key])
                for waiter in (resource, *(child for _, child in resources_in(resource))):
                    for entry in waiter.get("dependsOn", ()):
                        pending += self._possible(entry)
                pending += self._read_by(key)
                if resource.get("existing") and key not in self._dead and "name" in resource and "type" in resource:
                    awaited = self._droppable.awaited_by_read(self._addressees.id_of(resource))
                    pending += (each for each in awaited if each in self._dead and self._inherited(each) != [])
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
            key, item, _ = self._addressees.meant(node := to_expression(entry))
            # The index of an item may be out of range, and a child may have the same id.
            is_plain = key in self._dead and item is None and not self._has_children
            inherited = self._inherited(key) if is_plain and self._addressees.possible(node) == [key] else None
            waits += [entry] if inherited is None else inherited
        return waits

    def _inherited(self, key: Any) -> list[Any] | None:
        """What the dependants of a dead resource can wait for in its place, if there is such a list."""
        if key not in self._passed_on:
            self._passed_on[key] = None  # A circle stays one.
            waits = list(dict.fromkeys(self._bypassing(self._level.resources[key].get("dependsOn", []))))
            if len(waits) <= _MAX_INHERITED and all(map(self._can_move, waits)):
                self._passed_on[key] = waits
        return self._passed_on[key]

    def _can_move(self, entry: Any) -> bool:
        """ARM forgives a disabled resource an entry that is invalid, and may skip the existing resource it names."""
        meant = self._addressees.meant(node := to_expression(entry))
        if meant.key is None or meant.item is not None or calls_of(node) & COPY_INDEXES:
            return False
        target = self._level.resources[meant.key]
        is_valid = type(node) is str or ("condition" not in target and "copy" not in target)
        return is_valid and not target.get("existing")


def _is_empty_loop(resource: Resource) -> bool:
    return bool(resource.get("copy", {}).get("count") == 0)
