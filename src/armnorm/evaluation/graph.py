"""The resources of one deployment, one node for each loop item, and what waits for what."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from armnorm.diagnostics import Path
from armnorm.evaluation.errors import Failure, Inconclusive, Stop
from armnorm.evaluation.places import MANAGEMENT_GROUPS, Place, id_key, name_segments, resource_id
from armnorm.evaluation.planning import PlannedRead
from armnorm.evaluation.scope import Scope
from armnorm.evaluation.terms import parts_of, text
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, expect
from armnorm.expressions.syntax import is_expression
from armnorm.template.structure import Resource, Template, entries, is_deployment


@contextmanager
def at(*keys: str | int) -> Iterator[None]:
    """Names the place of whatever stops the evaluation, unless an inner place is known."""
    try:
        yield
    except Stop as stop:
        stop.keys = stop.keys or keys
        raise


@dataclass(eq=False)
class Node:
    """A resource, or one item of a loop. `id` is None where 2.0 does not evaluate it."""

    declared: Resource
    path: Path
    scope: Scope
    is_on: bool
    type: str = ""
    name: Any = None
    id: Any = None
    place: Place = field(default_factory=Place)
    waits: list["Node"] = field(default_factory=list)
    reads: list[tuple[PlannedRead, "Node | None"]] = field(default_factory=list)
    is_mentioned: bool = False
    done: int = 0
    outputs: dict[str, Any] | None = None
    secure_outputs: dict[str, Any] | None = None

    @property
    def is_existing(self) -> bool:
        return bool(self.declared.get("existing"))


@dataclass(eq=False)
class _Loop:
    declared: Resource
    path: Path
    scope: Scope
    items: list[Node]


class Graph:
    def __init__(self, template: Template, scope: Scope, place: Place) -> None:
        self.nodes: list[Node] = []
        self._place, self._assumptions = place, scope.host.assumptions
        self._is_symbolic = isinstance(template["resources"], dict)
        self._by_symbol: dict[str, Node] = {}
        self._by_id: dict[str, list[Node]] = defaultdict(list)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._loops: dict[str, list[_Loop]] = defaultdict(list)
        self._loops_by_symbol: dict[str, _Loop] = {}
        self._template, self._scope = template, scope

    def build(self) -> None:
        self._declare(self._template["resources"], ("resources",), self._scope, None)
        for node in self.nodes:
            node.waits += self._named_by(node.declared, node.path, node.scope, set())
            if node in node.waits:
                with at(*node.path):
                    raise Failure("the resource depends on itself")
            for other in node.waits:
                other.is_mentioned = True
        for loop in (loop for loops in self._loops.values() for loop in loops if not loop.items):
            for position, entry in _entries_without_index(loop.declared):
                with at(*loop.path, "dependsOn", position):
                    loop.scope.value(entry)

    def _declare(self, resources: Any, path: Path, scope: Scope, parent: Node | None) -> None:
        for key, declared in entries(resources):
            with at(*path, key):
                if not self._is_symbolic and declared.keys() & {"existing", "@options", "import", "extension"}:
                    raise Failure("the resource has a key that needs a `languageVersion`")
                if declared.keys() & {"@options", "import", "extension", "method"}:
                    raise Inconclusive("extensions and resource options are not evaluated")
                copy = declared.get("copy")
                scopes = scope.for_each(copy, is_outermost=True) if copy else [scope]
                items = [self._node(declared, (*path, key), inner, parent) for inner in scopes]
                if copy:
                    self._add_loop(_Loop(declared, (*path, key), scope, items), key)
                elif self._is_symbolic:
                    self._by_symbol[key] = items[0]
            for item in items:
                self._declare(declared.get("resources", ()), (*item.path, "resources"), item.scope, item)

    def _add_loop(self, loop: _Loop, key: Any) -> None:
        copy = loop.declared["copy"]
        self._loops[copy.get("name", "").lower()].append(loop)
        if self._is_symbolic:
            self._loops_by_symbol[key] = loop
            self._by_symbol.update((f"{key}[{index}]", item) for index, item in enumerate(loop.items))
        if str(loop.scope.value(copy.get("mode", ""))).lower() == "serial":
            size = max(1, expect(self._assumptions.count(loop.scope.value(copy.get("batchSize", 1))), int))
            for index, item in enumerate(loop.items[size:], size):
                item.waits += loop.items[(index // size - 1) * size : index // size * size]

    def _node(self, declared: Resource, path: Path, scope: Scope, parent: Node | None) -> Node:
        if not declared.keys() >= {"type", "name", "apiVersion"}:
            raise Failure("a resource needs a type, an API version and a name")
        is_on = self._assumptions.truth(scope.value(declared.get("condition", True)), "a condition")
        self.nodes.append(node := Node(declared, path, scope, is_on))
        if (
            not is_on
            and self._is_symbolic
            and any(is_expression(declared.get(key)) for key in ("name", "scope", "subscriptionId", "resourceGroup"))
        ):
            return node
        node.type, node.name = scope.value(declared["type"]), _string(scope.value(declared["name"]))
        if not isinstance(node.type, str):
            raise Inconclusive("the resource's type is not known")
        if parent and "." not in node.type.partition("/")[0]:
            node.type, node.name = f"{parent.type}/{node.type}", text([parent.name, "/", node.name])
        names = name_segments(node.name, node.type.strip("/").count("/"))
        node.place, below = self._placed(declared, scope)
        node.id = resource_id(below, node.type, names)
        key = id_key(node.id)
        if is_on and any(other.is_on for other in self._by_id[key]):
            raise Failure("the resource is defined twice")
        self._by_id[key].append(node)
        forms = {key.rpartition("providers/")[2], id_key(text([node.type, "/", node.name]))}
        for form in forms if self._is_symbolic else forms | {id_key(node.name), id_key(names[-1])}:
            self._by_name[form].append(node)
        return node

    def _placed(self, declared: Resource, scope: Scope) -> tuple[Place, Any]:
        """The place that a nested deployment would run in, and the id that the resource hangs below."""
        subscription, group, parent = (
            self._assumptions.taken_as_given(_string(scope.value(declared.get(key, ""))))
            for key in ("subscriptionId", "resourceGroup", "scope")
        )
        place = self._place
        if subscription != "" or (group != "" and place.subscription != ""):
            place = Place(place.subscription if subscription == "" else subscription, group)
        elif "subscriptionId" in declared and place.subscription == "" and is_deployment(declared):
            place = Place()
        if parent == "":
            return place, place.id
        if parent == "/":
            return Place(), ""
        if is_deployment(declared):
            start, *rest = parts_of(parent)
            if not isinstance(start, str):
                raise Inconclusive("the scope of a nested deployment is known only at run time")
            place = Place(management_group=text([start.rpartition("/")[2], *rest]))
            return place, text([MANAGEMENT_GROUPS, place.management_group])
        return place, _qualified(parent, place)

    def _named_by(self, declared: Resource, path: Path, scope: Scope, passed: set[_Loop]) -> list[Node]:
        nodes: list[Node] = []
        for position, entry in _entries_without_index(declared) if passed else enumerate(declared.get("dependsOn", ())):
            with at(*path, "dependsOn", position):
                found, loops = self.find(name := _string(scope.value(entry)))
                if not found and not loops and isinstance(name, Symbolic):
                    found, loops = self.find(scope._replace(is_deciding=True).value(entry))
                if not found and not loops:
                    stop = Inconclusive if isinstance(name, Symbolic) or self._may_match_later(name) else Failure
                    raise stop("this dependency matches no resource of the template")
            nodes += found
            for loop in loops:  # Order passes through an empty loop.
                nodes += loop.items or (
                    [] if loop in passed else self._named_by(loop.declared, loop.path, loop.scope, passed | {loop})
                )
        return nodes

    def _may_match_later(self, name: str) -> bool:
        return ("/" in name or not self._is_symbolic) and any(isinstance(node.id, Symbolic) for node in self.nodes)

    def find(self, name: Any) -> tuple[list[Node], list[_Loop]]:
        if isinstance(name, str) and name in self._by_symbol:
            return [self._by_symbol[name]], []
        if isinstance(name, str) and name in self._loops_by_symbol:
            return [], [self._loops_by_symbol[name]]
        key = id_key(name)
        return self._by_id.get(key) or self._by_name.get(key, []), self._loops.get(key, [])

    def is_symbol(self, name: Any) -> bool:
        return isinstance(name, str) and (name in self._by_symbol or name in self._loops_by_symbol)


def _qualified(scope: Any, place: Place) -> Any:
    """The id of a `scope`. Of a full id, ARM keeps only what follows its group or subscription."""
    start, *rest = parts_of(scope)
    if not isinstance(start, str):
        return scope
    base, relative = place.id, start.lstrip("/")
    if start.lower().startswith(("/subscriptions/", "/providers/")):
        _, has_provider, relative = start.partition("/providers/")
        if not has_provider:
            return scope
        base = place.id if place.subscription != "" else ""
    return carrying_secrets_of(scope, text([base, "/providers/", relative, *rest]))


def _entries_without_index(declared: Resource) -> Iterator[tuple[int, str]]:
    return ((at, entry) for at, entry in enumerate(declared.get("dependsOn", ())) if "copyindex(" not in entry.lower())


def _string(value: Any) -> Any:
    return value if isinstance(value, Symbolic) else expect(value, str)
