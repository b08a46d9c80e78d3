"""The resources of one deployment, one node for each loop item, and what waits for what."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Stop, Unaddressable, at
from armnorm.evaluation.places import Place, id_key, name_segments, placed, resource_id
from armnorm.evaluation.planning import PlannedRead
from armnorm.evaluation.scope import Scope, parsed
from armnorm.evaluation.terms import text
from armnorm.evaluation.trace import Record, Risk
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, expect, is_op
from armnorm.expressions.names import COPY_INDEXES
from armnorm.expressions.nodes import calls_of
from armnorm.expressions.syntax import is_expression
from armnorm.template.structure import Resource, Template, entries, is_deployment, lower_keys

_PLACE_KEYS = ("subscriptionId", "resourceGroup", "scope")


class ReadStep(NamedTuple):
    """`target` is the resource of this template that is read. The read waits for `after`: that, or its parent."""

    read: PlannedRead
    target: "Node | None"
    after: "Node | None"


@dataclass(eq=False)
class Node:
    """A resource, or one item of a loop. A disabled one has no `id` if its name or scope is invalid."""

    declared: Resource
    path: Path
    scope: Scope
    is_on: bool
    type: str = ""
    name: Any = None
    id: Any = None
    place: Place = field(default_factory=Place)
    waits: list["Node"] = field(default_factory=list)
    reads: list[ReadStep] = field(default_factory=list)
    is_needed: bool = False  # an enabled resource or an output names it
    is_mentioned: bool = False  # a disabled resource names it
    ready: int = 0  # a bit for each request that it waits for
    done: int = 0  # and for its own
    record: Record | None = None

    @property
    def is_existing(self) -> bool:
        return bool(self.declared.get("existing"))

    @property
    def is_module(self) -> bool:
        return is_deployment(self.declared)

    @property
    def type_and_name(self) -> str:
        return id_key(self.id).rpartition("providers/")[2]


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
        self._by_type_and_name: dict[str, list[Node]] = defaultdict(list)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._loops: dict[str, list[_Loop]] = defaultdict(list)
        self._loops_by_symbol: dict[str, _Loop] = {}
        self._template, self._scope = template, scope

    def build(self) -> None:
        self._declare(self._template["resources"], ("resources",), self._scope, None)
        if sum(not node.is_existing for node in self.nodes) > (most := ARM_SECTION_ENTRIES["resources"]):
            raise Failure(f"the template has more than {most} resources")
        for loop in (loop for loops in self._loops.values() for loop in loops):
            with at(*loop.path):
                self._order_items(loop)
        for node in self.nodes:
            named = self._named_by(node.declared, node.path, node.scope, set(), is_on=node.is_on)
            node.waits += named
            if node in node.waits:
                with at(*node.path):
                    raise Failure("the resource depends on itself")
            for other in node.waits:
                other.is_needed |= node.is_on
                other.is_mentioned |= node.id is not None

    def _order_items(self, loop: _Loop) -> None:
        copy = loop.declared["copy"]
        for position, entry in () if loop.items else _entries_without_index(loop.declared):
            with at(*loop.path, "dependsOn", position):
                loop.scope.value(entry)
        if str(loop.scope.value(copy.get("mode", ""))).lower() != "serial":
            return
        if (size := expect(self._assumptions.count(loop.scope.value(copy.get("batchSize", 1))), int)) < 0:
            raise Failure("the loop's batch size is negative")
        size = size or len(loop.items)  # 0 means all at once.
        for index, item in enumerate(loop.items[size:], size):
            for earlier in loop.items[(index // size - 1) * size : index // size * size]:
                if not self._is_symbolic and earlier.id is None:
                    raise Failure("an item of a serial loop has an invalid name")
                # 1.0 finds the earlier item by its type and name alone.
                item.waits += [earlier] if self._is_symbolic else self._by_type_and_name[earlier.type_and_name]

    def _declare(self, resources: Any, path: Path, scope: Scope, parent: Node | None) -> None:
        for key, declared in entries(resources):
            with at(*path, key):
                if not self._is_symbolic and declared.keys() & {"existing", "@options", "import", "extension"}:
                    raise Malformed("the resource has a key that needs a `languageVersion`")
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
        if "name" not in loop.declared["copy"]:
            raise Malformed("the loop has no name")
        namesakes = self._loops[loop.scope.name_of(loop.declared["copy"]).lower()]
        namesakes.append(loop)
        if self._is_symbolic:
            if namesakes[1:]:
                raise Malformed("another loop has the same name")
            self._loops_by_symbol[key] = loop
            self._by_symbol.update((f"{key}[{index}]", item) for index, item in enumerate(loop.items))

    def _node(self, declared: Resource, path: Path, scope: Scope, parent: Node | None) -> Node:
        is_on = self._assumptions.condition(scope.value(declared.get("condition", True)))
        self.nodes.append(node := Node(declared, path, scope, is_on))
        try:
            names = self._identify(node, parent)
        except Stop as stop:
            if is_on and node.is_existing and type(stop) is Failure:
                raise Unaddressable(stop.message) from None
            if is_on:
                raise
            return node
        key = id_key(node.id)
        if is_on and (twin := next((other for other in self._by_id[key] if other.is_on), None)):
            raise (Unaddressable if twin.is_existing or node.is_existing else Failure)("the resource is defined twice")
        self._by_id[key].append(node)
        for form in {node.type_and_name, id_key(text([node.type, "/", node.name]))}:
            self._by_type_and_name[form].append(node)
        for form in {id_key(node.name), id_key(names[-1])}:
            self._by_name[form].append(node)
        return node

    def _identify(self, node: Node, parent: Node | None) -> list[Any]:
        """Works out the node's type, name, place and id. Returns the segments of its name."""
        declared, scope = node.declared, node.scope
        if not self._is_of_azure(declared):
            raise Inconclusive("the resources of extensions are not evaluated")
        if not declared.keys() >= {"type", "name", "apiVersion"}:
            stop = Inconclusive if "apiProfile" in self._template else Malformed
            raise stop("a resource needs a type, an API version and a name")
        if not node.is_existing and not node.is_module and declared.keys() & _PLACE_KEYS[:2]:
            raise Malformed("only a nested deployment can name a subscription or a resource group")
        kind, name = _string(scope.value(declared["type"])), _string(scope.value(declared["name"]))
        if not isinstance(kind, str):
            raise Inconclusive("the resource's type is not known")
        if parent and "." not in kind.partition("/")[0]:
            kind, name = text([parent.type, "/", kind]), text([parent.name or "", "/", name])
        node.type, node.name = kind, name
        names = name_segments(name, kind.strip("/").count("/"))
        for segment in (segment for segment in names if is_op(segment, "get") and is_op(segment.args[0], "split")):
            scope.host.trace.take(Risk(segment, None))
        given = {
            key: self._assumptions.taken_as_given(_string(scope.value(declared[key])))
            for key in _PLACE_KEYS
            if key in declared
        }
        node.place, below = placed(self._place, given, is_module=node.is_module)
        node.id = resource_id(carrying_secrets_of(list(given.values()), below), kind, names)
        return names

    def _is_of_azure(self, declared: Resource) -> bool:
        if (alias := declared.get("import", declared.get("extension"))) is None:
            return True
        extensions = lower_keys(self._template.get("imports")) | lower_keys(self._template.get("extensions"))
        extension = lower_keys(extensions.get(str(alias).lower()))
        return str(extension.get("provider", extension.get("name"))).lower() in ("az", "azureresourcemanager")

    def _named_by(self, declared: Resource, path: Path, scope: Scope, passed: set[_Loop], *, is_on: bool) -> list[Node]:
        """The invalid dependencies of a disabled resource are ignored."""
        nodes: list[Node] = []
        for position, entry in _entries_without_index(declared) if passed else enumerate(declared.get("dependsOn", ())):
            try:
                with at(*path, "dependsOn", position):
                    found, loops = self._dependency(entry, scope)
            except Failure:
                if is_on:
                    raise
                continue
            nodes += found
            for loop in loops:
                nodes += loop.items
                if not loop.items and loop not in passed:  # Order passes through an empty loop.
                    nodes += self._named_by(loop.declared, loop.path, loop.scope, passed | {loop}, is_on=is_on)
        return nodes

    def _dependency(self, entry: str, scope: Scope) -> tuple[list[Node], list[_Loop]]:
        found, loops = self.find(name := _string(scope.value(entry)))
        if not found and not loops and isinstance(name, Symbolic):
            found, loops = self.find(scope._replace(is_deciding=True).value(entry))
        if not found and not loops:
            stop = Inconclusive if isinstance(name, Symbolic) or self.may_match(name) else Failure
            raise stop("this dependency matches no resource of the template")
        # Here a symbol also names the loop of that name, in any case.
        return found, list(dict.fromkeys([*loops, *self._loops.get(id_key(name), ())]))

    def may_match(self, name: str) -> bool:
        """Whether a resource with a symbolic id could turn out to be the one named."""
        unknown = [node for node in self.nodes if isinstance(node.id, Symbolic)]
        if "/" not in name:
            return bool(name) and not self._is_symbolic and any(isinstance(node.name, Symbolic) for node in unknown)
        kinds = {"/".join(node.type.lower().split("/")[:2]) + "/" for node in unknown}
        return any(kind in id_key(name) for kind in kinds)

    def find(self, name: Any, *, for_read: bool = False) -> tuple[list[Node], list[_Loop]]:
        if isinstance(name, str) and name in self._by_symbol:
            return [self._by_symbol[name]], []
        if isinstance(name, str) and name in self._loops_by_symbol:
            return [], [self._loops_by_symbol[name]]
        key = id_key(name)
        nodes = self._by_id.get(key) or self._by_type_and_name.get(key, [])
        if nodes and for_read and key == f"providers/{nodes[0].type_and_name}":
            nodes = self._by_type_and_name[nodes[0].type_and_name]  # A tenant's id names no scope to tell them by.
        if not nodes and not self._is_symbolic and (namesakes := self._by_name.get(key)):
            first = next((node for node in namesakes if node.is_on), namesakes[0])
            nodes = self._by_id[id_key(first.id)]
        return nodes, self._loops.get(key, [])

    def parent_of(self, resource: Any) -> Node | None:
        """The nearest resource above it that this template deploys. ARM reads a child only after that."""
        scope, providers, relative = id_key(resource).rpartition("providers/")
        segments = relative.split("/")
        for count in range((len(segments) - 2) | 1, 2, -2) if providers else ():
            for node in self._by_id.get(scope + providers + "/".join(segments[:count]), ()):
                if node.is_on and not node.is_existing:
                    return node
        return None

    def is_symbol(self, name: Any) -> bool:
        return isinstance(name, str) and (name in self._by_symbol or name in self._loops_by_symbol)

    def is_bare_name(self, name: Any) -> bool:
        return id_key(name) in self._by_name


def _entries_without_index(declared: Resource) -> Iterator[tuple[int, str]]:
    written = enumerate(declared.get("dependsOn", ()))
    return ((at, each) for at, each in written if not (is_expression(each) and calls_of(parsed(each)) & COPY_INDEXES))


def _string(value: Any) -> Any:
    return value if isinstance(value, Symbolic) else expect(value, str)
