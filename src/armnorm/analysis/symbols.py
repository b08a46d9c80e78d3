"""Symbolic names: which resource `reference`, `list*` or `dependsOn` means."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from armnorm.analysis.facts import ID_FUNCTIONS, Facts
from armnorm.analysis.id_matching import IdMatcher
from armnorm.analysis.name_index import NameIndex
from armnorm.analysis.resource_ids import ResourceIds
from armnorm.analysis.strings import Hole, Piece, fixed_length, pieces_of
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import Loop
from armnorm.expressions.nodes import Call, Expr, branches_of, call, is_call
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, Template
from armnorm.template.walk import loop_of

_ITEM = r"(?s)(.+)\[([0-9]{1,9})\]"
_IDENTITY = frozenset(
    [
        "type",
        "apiVersion",
        "name",
        "scope",
        "subscriptionId",
        "resourceGroup",
        "condition",
        "copy",
        "existing",
        "location",
    ]
)
_ID_FUNCTIONS = (*map(str.lower, ID_FUNCTIONS), "managementgroupresourceid")


class Target(NamedTuple):
    """A resource, a whole loop, or the item of a loop at `item`."""

    symbol: str
    item: Expr | None = None

    def spelled(self) -> Expr:
        if self.item is None or type(self.item) is int:
            return self.symbol if self.item is None else f"{self.symbol}[{self.item}]"
        return call("format", self.symbol.replace("{", "{{").replace("}", "}}") + "[{0}]", self.item)


class Symbols:
    """`resources` holds what identifies each resource, and not its body or its dependencies."""

    def __init__(self, template: Template, facts: Facts) -> None:
        self._template = template
        self._declared: dict[str, Resource] = template["resources"]
        self.resources = {symbol: _identity(resource) for symbol, resource in self._declared.items()}
        self.facts = facts
        self._ids: dict[str, Expr] = {}
        self._names: dict[str, list[list[Piece]]] = {}
        self._indexes: dict[str, NameIndex[str]] = {}
        self._targets: dict[Expr, Target | None] = {}
        self._loops: dict[str, Loop | None] = {}

    def hold_for(self, resources: dict[str, Resource], facts: Facts) -> bool:
        """`resources` and `facts` are those of another version of the level."""
        if facts is not self.facts or resources.keys() != self._declared.keys():
            return False
        changed = (symbol for symbol, resource in resources.items() if resource is not self._declared[symbol])
        return resources is self._declared or all(
            _identity(resources[each]) == self.resources[each] for each in changed
        )

    def loop(self, symbol: str) -> Loop | None:
        if symbol not in self._loops:
            self._loops[symbol] = loop_of(self.resources[symbol])
        return self._loops[symbol]

    def names(self, symbol: str) -> list[list[Piece]]:
        """The pieces of its name, or of each branch if that is an `if`."""
        if symbol not in self._names:
            branches = branches_of(to_expression(self.resources[symbol]["name"]))
            self._names[symbol] = [self._pieces_of_name(branch) for branch, _ in branches]
        return self._names[symbol]

    def names_like(self, symbol: str) -> NameIndex[str]:
        """The names of all the resources of its type."""
        if (kind := self.resources[symbol]["type"].lower()) not in self._indexes:
            self._indexes[kind] = NameIndex((each, name) for each in self.by_type[kind] for name in self.names(each))
        return self._indexes[kind]

    def _pieces_of_name(self, name: Expr) -> list[Piece]:
        """Bicep often cuts a module's name with `take`, which leaves its start as it is."""
        if not is_call(name, "take", 2) or type(room := name.args[1]) is not int:
            return self.facts.pieces(name)
        start = []
        for piece in self.facts.pieces(name.args[0]):
            if (length := fixed_length(piece)) is None or (room := room - length) < 0:
                break
            start.append(piece)
        return [*start, Hole(name)]

    @cached_property
    def by_type(self) -> dict[str, list[str]]:
        """By lower-case type."""
        found = defaultdict(list)
        for symbol, resource in self.resources.items():
            found[resource["type"].lower()].append(symbol)
        return found

    def seen_by(self, target: Target, node: Expr) -> Expr:
        """`node`, a part of the target's declaration, for the targeted item."""
        loop = self.loop(target.symbol)
        return loop.at(target.item, node) if loop and target.item is not None else node

    def part(self, target: Target, key: str, default: object = None) -> Expr:
        return self.seen_by(target, to_expression(self.resources[target.symbol].get(key, default)))

    def id_of(self, target: Target) -> Expr:
        if target.symbol not in self._ids:
            self._ids[target.symbol] = self._resource_ids.of(self.resources[target.symbol])
        return self.seen_by(target, self._ids[target.symbol])

    @cached_property
    def _resource_ids(self) -> ResourceIds:
        return ResourceIds(self._template, self.facts)

    @cached_property
    def _loop_names(self) -> dict[str, str]:
        return {r["copy"].get("name", "").lower(): symbol for symbol, r in self.resources.items() if "copy" in r}

    def loops_named_like(self, target: Target) -> list[str]:
        """A loop can have the name of another resource's symbol, in any case. In `dependsOn`, that means both."""
        loop = self._loop_names.get(target.symbol.lower()) if target.item is None else None
        return [loop] if loop and loop != target.symbol else []

    def read_target(self, read: Call) -> Target | None:
        """The resource that a read names by symbol. ARM lets a loop of one item go without its index."""
        target = self.find(read.args[0])
        return Target(target.symbol, 0) if target and target.item is None and self.loop(target.symbol) else target

    def find(self, node: Expr) -> Target | None:
        """None for a resource id, or for what is computed. Raises `Problem` for a symbol that names nothing."""
        if node not in self._targets:
            self._targets[node] = self._find(node)
        return self._targets[node]

    def _find(self, node: Expr) -> Target | None:
        if type(node) is str or type(node := self.facts.definition(node)) is str:
            if node in self.resources:
                return Target(node)
            if "/" in node:
                return None
            if item := re.fullmatch(_ITEM, node):
                return self._item(item[1], int(item[2]))
            if node.lower() in self._loop_names:
                return Target(self._loop_names[node.lower()])
            raise Problem("ARM203", f"no resource has the symbolic name '{node}'")
        match pieces_of(node):
            case [str(text)]:
                return self.find(text)
            case [str(head), Hole(index, ""), "]"] if head.endswith("[") and "/" not in head:
                if is_call(index, "string", 1):
                    index = index.args[0]
                return self._item(head[:-1], index if self.facts.is_int(index) else call("int", index))
        return None

    def _item(self, symbol: str, index: Expr) -> Target:
        if symbol not in self.resources or not self.loop(symbol):
            raise Problem("ARM203", f"no loop has the symbolic name '{symbol}'")
        return Target(symbol, index)

    def is_id(self, node: Expr) -> bool:
        """`node` certainly yields a resource id, and so no symbol."""
        node = self.facts.definition(node)
        if type(node) is Call and node.name.lower() in _ID_FUNCTIONS:
            return True
        return any(type(piece) is str and "/" in piece for piece in self.facts.pieces(node))

    def declares(self, resource_id: Expr) -> bool:
        return bool(self.all_ids.certain(resource_id))

    def deployed_ancestors(self, symbol: str, *, certain: bool = True) -> list[str]:
        """The resources that this template deploys, and that the resource is a child of, or else may be."""
        kind = self.resources[symbol]["type"].lower()
        if not kind.startswith(self._deployed_types):
            return []
        ancestors = self.all_ids.ancestors(self._ids_as_written.of(self.resources[symbol]))
        keys = [match.key for match in ancestors if match.is_certain or not certain]
        return [key for key in keys if not self.resources[key].get("existing")]

    @cached_property
    def _deployed_types(self) -> tuple[str, ...]:
        return tuple({each["type"].lower() + "/" for each in self.resources.values() if not each.get("existing")})

    @cached_property
    def _ids_as_written(self) -> ResourceIds:
        return ResourceIds(self._template, self.facts, as_written=True)

    @cached_property
    def all_ids(self) -> IdMatcher:
        return IdMatcher(self._template, self.facts, self.resources.items())


def _identity(resource: Resource) -> Resource:
    return {key: resource[key] for key in _IDENTITY.intersection(resource)}
