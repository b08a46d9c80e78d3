"""A trace as one 1.0 template without modules, loops or expressions, for scanners that see into none of those."""

from typing import Any

from armnorm.evaluation.display import shown_key, spelled
from armnorm.evaluation.terms import parts_of
from armnorm.evaluation.trace import Request, Trace
from armnorm.evaluation.values import Symbolic, origins_in
from armnorm.expressions.nodes import Call, call
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import escape
from armnorm.template.structure import Template


def flat_template(trace: Trace, schema: str) -> Template:
    """What is secret or symbolic becomes a parameter without a value."""
    flattener = _Flattener()
    resources = [flattener.resource(request, trace) for request in trace.writes]
    head = {"$schema": schema, "contentVersion": "1.0.0.0"}
    return head | {"parameters": dict(flattener.parameters.values()), "resources": resources}


class _Flattener:
    def __init__(self) -> None:
        self.parameters: dict[object, tuple[str, dict[str, Any]]] = {}

    def resource(self, request: Request, trace: Trace) -> dict[str, Any]:
        head = {"type": self.value(request.type), "apiVersion": self.value(request.version)}
        resource: dict[str, Any] = (
            head | {"name": self._name(request)} | self._scope(request) | self.value(request.body)
        )
        earlier = [other for other in trace.predecessors(request) if other.method == "PUT"]
        # Two resources of one type and name, in different groups, are the same to a `dependsOn` here.
        ids = dict.fromkeys(map(self._relative_id, earlier)).keys() - {self._relative_id(request), None}
        return resource | ({"dependsOn": sorted(map(str, ids))} if ids else {})

    def _name(self, request: Request) -> Any:
        """A name keeps its literal parts, since its slashes must match the type."""
        if origins_in(request.name) or not isinstance(request.name, Symbolic):
            return self.value(request.name)
        pieces = [str(part) if isinstance(part, str) else self._read(part) for part in parts_of(request.name)]
        return unparse(call("concat", *pieces) if pieces[1:] else pieces[0])

    def _scope(self, request: Request) -> dict[str, Any]:
        """That of an extension resource, such as a lock on a vault."""
        if type(request.id) is not str or request.id.count("/providers/") < 2:
            return {}
        parent = request.id.rpartition("/providers/")[0]
        return {} if parent == request.deployment.place else {"scope": parent.partition("/providers/")[2]}

    def _relative_id(self, request: Request) -> str | None:
        return (
            request.id.rpartition("/providers/")[2] if type(request.id) is str and "/providers/" in request.id else None
        )

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.value(shown_key(key, at)): self.value(item) for at, (key, item) in enumerate(value.items())}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, Symbolic) or origins_in(value):
            return unparse(self._read(value))
        return escape(value) if isinstance(value, str) else value

    def _read(self, value: Any) -> Call:
        return call("parameters", self._parameter(value))

    def _parameter(self, value: Any) -> str:
        number = len(self.parameters) + 1
        if origins_in(value):  # Equal secrets get a parameter each, or the template would tell that they are equal.
            entry, key = (f"secret{number}", {"type": "securestring"}), value if isinstance(value, Symbolic) else number
            return self.parameters.setdefault(key, entry)[0]
        declaration = {"type": "string", "metadata": {"description": spelled(value)}}
        return self.parameters.setdefault(value, (f"unknown{number}", declaration))[0]
