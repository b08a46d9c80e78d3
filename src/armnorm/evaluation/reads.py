"""`reference()`, `references()` and `list*()` in one deployment: what they request, and what they return."""

from collections.abc import Iterable
from typing import Any, Literal

from armnorm.evaluation.display import shown_id
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Unaddressable
from armnorm.evaluation.graph import Graph, Node, ReadStep
from armnorm.evaluation.level import Run
from armnorm.evaluation.outputs import shown_outputs
from armnorm.evaluation.places import id_key
from armnorm.evaluation.planning import PlannedRead
from armnorm.evaluation.terms import member, parts_of, text
from armnorm.evaluation.trace import Record, Request
from armnorm.evaluation.values import LISTED, Symbolic, as_secret, canonical


class Reads:
    """`start` has a bit for each request that ended before this deployment began."""

    def __init__(self, graph: Graph, run: Run, record: Record, start: int) -> None:
        self.are_allowed = False
        self._graph, self._trace, self._ended, self._record, self._start = graph, run.trace, run.ended, record, start
        self._requested: dict[object, int] = {}

    def planned(self, reads: Iterable[PlannedRead]) -> list[ReadStep]:
        steps = []
        for read in reads:
            for target in self._loop_items(read) if read.function == "references" else [self._target(read)]:
                steps.append(ReadStep(read, target, target or self._graph.parent_of(self._outside_id(read.args[0]))))
                if target:
                    target.is_needed = True
        return steps

    def note_skipped(self, reads: Iterable[PlannedRead]) -> None:
        """1.0 skips the reads of a disabled resource today, but made them in 2024."""
        try:
            for read in reads:
                if not (target := self._target(read)):
                    name = self._outside_id(read.args[0])
                    self._trace.doubts[id_key(name)] = f"a disabled resource reads {shown_id(name)}, as ARM once did"
                elif read.function.startswith("list") and not target.is_module:
                    self._trace.doubts[read.function] = f"a disabled resource calls {read.function}(), as ARM once did"
        except Failure as failure:
            self._trace.doubts["skipped read"] = f"a disabled resource fails where ARM once read: {failure.message}"
        except Inconclusive:
            return

    def _loop_items(self, read: PlannedRead) -> list[Node]:
        if not read.args or not self._graph.is_symbol(read.args[0]):
            raise Malformed("references() needs a `languageVersion`, and the symbolic name of a loop")
        return [item for loop in self._graph.find(read.args[0])[1] for item in loop.items if item.is_on]

    def _target(self, read: PlannedRead) -> Node | None:
        """The resource of this template that is read. None for an outside one, and for one that is off."""
        if not read.args or not isinstance(read.args[0], str | Symbolic):
            raise Failure(f"{read.function}() needs the name or the id of a resource")
        nodes, loops = self._graph.find(name := read.args[0], for_read=True)
        found = [node for node in nodes or [item for loop in loops for item in loop.items] if node.is_on]
        if found[1:]:
            raise Failure(f"{read.function}() matches more than one resource")
        if not nodes and not loops and self._graph.is_bare_name(name):
            raise Malformed(f"{read.function}() is given a resource's name, where 2.0 needs its symbol or its id")
        if not nodes and isinstance(name, str) and "[" in name and self._graph.is_symbol(name.partition("[")[0]):
            raise Unaddressable(f"{read.function}() reads an item that the loop does not have")
        if not found and (not read.args[1:] or (isinstance(name, str) and "/" not in name and not nodes)):
            stop = (
                Inconclusive if not nodes and (isinstance(name, Symbolic) or self._graph.may_match(name)) else Failure
            )
            raise stop(f"{read.function}() matches no resource that the template deploys")
        if not nodes and not loops and isinstance(name, str) and _is_malformed(id_key(name)):
            raise Failure(f"{read.function}() is given an id that is malformed")
        return found[0] if found else None

    def perform(self, step: ReadStep) -> int:
        """Makes the read's request, if it needs one. Returns what has ended when its answer is there."""
        read, target = step.read, step.target
        after = step.after.done if step.after else self._start
        is_list = read.function.startswith("list")
        if target and (target.record or (not is_list and not (target.is_existing and read.args[1:]))):
            return after
        if read.function == "references":
            return after
        resource = target.id if target else self._outside_id(read.args[0])
        method: Literal["GET", "POST"] = "POST" if is_list else "GET"
        version, body = read.args[1] if read.args[1:] else None, read.args[2] if is_list and read.args[2:] else None
        key = (read.function, id_key(resource), canonical([version, body]))
        if key not in self._requested:
            kind = target.type if target else ""
            request = Request(
                method, resource, kind, version, body, after, self._record, read.function if is_list else ""
            )
            self._requested[key] = after | self._trace.add(request)
        return self._requested[key]

    def _outside_id(self, name: Any) -> Any:
        if nodes := self._graph.find(name)[0]:
            return nodes[0].id or name
        start = parts_of(name)[0]
        is_relative = isinstance(start, str) and "." in start.partition("/")[0] and "/" in start
        return text([self._record.place, "/providers/", name]) if is_relative else name

    def answer(self, function: str, args: list[Any]) -> Any:
        read = PlannedRead(function, args)
        if function == "resourceinfo":
            return self._resource_info(read)
        if not self.are_allowed:
            raise Malformed(f"{function}() is not allowed here")
        if function == "references":
            return [
                self._described(item, item.id, [None, *args[1:]] if args[1:] else []) for item in self._loop_items(read)
            ]
        target = self._target(read)
        if not target and self._graph.is_symbol(args[0]):
            raise Unaddressable(f"{function}() reads a resource whose condition is false")
        resource = target.id if target else self._outside_id(args[0])
        if function == "reference":
            return self._described(target, resource, args[1:])
        if function == "listoutputswithsecurevalues" and (record := self._module(target, resource)):
            return {name: output["value"] for name, output in (record.outputs or {}).items()}
        keys = Symbolic("list", resource, function, identity=(id_key(resource), function, canonical(args[1:])))
        return as_secret(keys, frozenset([LISTED + keys.key]))

    def _module(self, target: Node | None, resource: Any) -> Record | None:
        """A deployment of another level can be read by its id, if it is sure to have ended."""
        record = (target and target.record) or self._ended.get(id_key(resource))
        return record if record and record.end & (target.done if target else self._start) else None

    def _described(self, target: Node | None, resource: Any, options: list[Any]) -> Any:
        version = options[0] if options and options[0] else target and target.scope.value(target.declared["apiVersion"])
        if record := self._module(target, resource):
            whole = Symbolic("resource", resource, identity=(id_key(resource),))
            properties = Symbolic("get", whole, "properties", known={"outputs": shown_outputs(record)})
            whole.known = {"properties": properties}
        else:
            whole = Symbolic("resource", resource, identity=(id_key(resource), version))
        return whole if options[1:] else member(whole, "properties")

    def _resource_info(self, read: PlannedRead) -> dict[str, Any]:
        nodes = self._graph.find(read.args[0])[0] if read.args and self._graph.is_symbol(read.args[0]) else []
        if not nodes or nodes[0].id is None:
            raise (Failure if self.are_allowed else Inconclusive)("resourceInfo() matches no resource")
        node = nodes[0]
        return {
            "name": node.name,
            "type": node.type,
            "id": node.id,
            "apiVersion": node.scope.value(node.declared["apiVersion"]),
        }


def _is_malformed(key: str) -> bool:
    """A namespace needs a type and a name after it."""
    is_place = key.startswith("subscriptions/") and "providers/" not in key
    return not is_place and key.rpartition("providers/")[2].count("/") < 2
