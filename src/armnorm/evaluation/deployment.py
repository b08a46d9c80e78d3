"""Runs one deployment: plans its reads, then deploys its resources in order, and evaluates its outputs."""

from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

from armnorm.diagnostics import Refusal
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.errors import Failure, Inconclusive, Stop
from armnorm.evaluation.graph import Graph, Node, at
from armnorm.evaluation.level import Invocation, Level, Run
from armnorm.evaluation.outputs import evaluated_outputs, planned_output_reads, shown_outputs
from armnorm.evaluation.places import id_key, resource_id
from armnorm.evaluation.planning import PlannedRead, planned_reads
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.terms import member
from armnorm.evaluation.trace import Record, Request, Trace
from armnorm.evaluation.values import LISTED, Symbolic, as_secret, canonical, carrying_secrets_of
from armnorm.structure import (
    DEPLOYMENT_TYPE,
    Template,
    deployment_properties,
    has_inner_scope,
    is_deployment,
    normalized,
    without,
)

_NOT_SENT = (
    "type",
    "apiVersion",
    "name",
    "condition",
    "copy",
    "dependsOn",
    "scope",
    "subscriptionId",
    "resourceGroup",
    "comments",
    "metadata",
    "resources",
    "existing",
)
_MAX_REQUESTS = 20_000


def trace_of(template: Template, arguments: dict[str, Any], target: Target, assumptions: Assumptions) -> Trace:
    """Raises `Stop` where the deployment would fail, or cannot be followed offline."""
    run, level = Run(target, assumptions), normalized(template)
    place = target.place_for(level.get("$schema", ""))
    record = Record(resource_id(place.id, DEPLOYMENT_TYPE, [target.deployment_name]), target.deployment_name, None)
    try:
        run.trace.outputs = _Deployment(run, Invocation(level, arguments, place, record, target.location), 0).outputs
    except RecursionError:
        raise Inconclusive("functions or variables refer to each other too deeply") from None
    return run.trace


class _Deployment:
    """`done` has a bit for each request that has ended when this deployment has."""

    def __init__(self, run: Run, invocation: Invocation, start: int) -> None:
        self._run, self._template, self._record, self._start = run, invocation.template, invocation.record, start
        self._level = Level(run, invocation, self._answer)
        self._graph = Graph(self._template, self._level.scope, invocation.place)
        self._requested: dict[object, int] = {}
        self._is_planned = False
        run.trace.deployments.append(self._record)
        if isinstance(self._template["resources"], dict) != (self._template.get("languageVersion") is not None):
            raise Failure("`resources` must be an object if there is a `languageVersion`, and an array if not")
        if any(self._template.get(key) for key in ("imports", "extensions", "asserts")):
            raise Inconclusive("extensions and assertions are not evaluated")

        self._level.start()
        self._graph.build()
        for node in self._graph.nodes:
            # 2.0 skips the reads of a resource that is off. 1.0 makes them.
            if node.is_on or "languageVersion" not in self._template:
                with at(*node.path, "properties"):
                    node.reads = self._with_targets(planned_reads(self._parents_part(node), node.scope))
        with at("outputs"):
            output_reads = self._with_targets(planned_output_reads(self._template, self._level.scope))
        self._is_planned = True

        self.done = start
        for node in self._in_order():
            with at(*node.path):
                self._deploy(node)
            self.done |= node.done
        for read, target in output_reads:
            self.done |= self._perform(read, target)
        self.outputs = evaluated_outputs(self._template, self._level, self._record)

    def _parents_part(self, node: Node) -> Any:
        properties = deployment_properties(node.declared)
        is_module = isinstance(properties.get("template"), dict) and has_inner_scope(properties, self._template)
        return without(properties, "template") if is_module else node.declared.get("properties")

    def _with_targets(self, reads: Any) -> list[tuple[PlannedRead, Node | None]]:
        planned = []
        for read in reads:
            for target in self._loop_items(read) if read.function == "references" else [self._target(read)]:
                planned.append((read, target))
                if target:
                    target.is_mentioned = True
        return planned

    def _loop_items(self, read: PlannedRead) -> list[Node]:
        if not read.args or not self._graph.is_symbol(read.args[0]):
            raise Failure("references() needs a `languageVersion`, and the symbolic name of a loop")
        return [item for loop in self._graph.find(read.args[0])[1] for item in loop.items if item.is_on]

    def _target(self, read: PlannedRead) -> Node | None:
        """The resource of this template that is read. None for an outside one, and for one that is off."""
        if not read.args or not isinstance(read.args[0], str | Symbolic):
            raise Failure(f"{read.function}() needs the name or the id of a resource")
        nodes, loops = self._graph.find(name := read.args[0])
        found = [node for node in nodes or [item for loop in loops for item in loop.items] if node.is_on]
        if found[1:]:
            raise Failure(f"{read.function}() matches more than one resource")
        if not found and (not read.args[1:] or (isinstance(name, str) and "/" not in name and not nodes)):
            stop = Inconclusive if isinstance(name, Symbolic) else Failure
            raise stop(f"{read.function}() matches no resource that the template deploys")
        return found[0] if found else None

    def _in_order(self) -> list[Node]:
        waits = {node: [*node.waits, *(target for _, target in node.reads if target)] for node in self._graph.nodes}
        try:
            return list(TopologicalSorter(waits).static_order())
        except CycleError as cycle:
            with at(*cycle.args[1][0].path):
                raise Failure("the resource is part of a circular dependency") from None

    def _deploy(self, node: Node) -> None:
        node.done = self._start
        for other in node.waits:
            node.done |= other.done
        for read, target in node.reads:
            node.done |= self._perform(read, target)
        version = node.scope.value(node.declared["apiVersion"])
        body = node.scope.value(without(node.declared, *_NOT_SENT, "properties"), loops=True)
        if not node.is_on:
            return
        if node.is_existing:
            node.done |= self._request("GET", node.id, node.type, version, None, node.done) if node.is_mentioned else 0
            return
        if "properties" in node.declared:
            with at(*node.path, "properties"):
                body["properties"] = node.scope.value(self._parents_part(node), loops=True)
        properties = body.get("properties")
        if is_deployment(node.declared) and isinstance(properties, Symbolic):
            raise Inconclusive("the nested deployment is known only at run time")
        if is_deployment(node.declared) and isinstance(properties, dict) and "templateLink" not in properties:
            self._deploy_nested(node, body)
        else:
            node.done |= self._request("PUT", node.id, node.type, version, _as_sent(body), node.done)

    def _deploy_nested(self, node: Node, body: dict[str, Any]) -> None:
        properties = body["properties"]
        template = properties.get("template", deployment_properties(node.declared).get("template"))
        arguments = properties.get("parameters") or {}
        if not isinstance(template, dict) or not isinstance(arguments, dict):
            raise Inconclusive("the nested template or its arguments are known only at run time")
        if (node.place.group == "") != ("location" in body):
            raise Failure(
                "a nested deployment needs a `location` outside a resource group, and may have none inside one"
            )
        settings = body | {"properties": without(properties, "template", "parameters", "expressionEvaluationOptions")}
        record = Record(node.id, node.name, self._record, settings)
        try:
            invocation = Invocation(normalized(template), arguments, node.place, record, body.get("location"))
            nested = _Deployment(self._run, invocation, node.done)
        except Refusal as refusal:
            raise Failure(f"the nested template is malformed: {refusal.diagnostics[0].message}") from None
        except Stop as stop:
            stop.keys = (*node.path, "properties", "template", *stop.keys)
            raise
        node.done = nested.done
        node.outputs = shown_outputs(nested.outputs, record)
        node.secure_outputs = {name: output["value"] for name, output in nested.outputs.items()}

    def _perform(self, read: PlannedRead, target: Node | None) -> int:
        """Makes the read's request, if it needs one. Returns what has ended when its answer is there."""
        after = target.done if target else self._start
        is_list = read.function.startswith("list")
        if target and (target.outputs is not None or (not is_list and not (target.is_existing and read.args[1:]))):
            return after
        if read.function == "references":
            return after
        resource = target.id if target else self._outside_id(read.args[0])
        method: Literal["GET", "POST"] = "POST" if is_list else "GET"
        version, body = read.args[1] if read.args[1:] else None, read.args[2] if is_list and read.args[2:] else None
        key = (read.function, id_key(resource), canonical([version, body]))
        if key not in self._requested:
            kind = target.type if target else ""
            self._requested[key] = after | self._request(
                method, resource, kind, version, body, after, read.function * is_list
            )
        return self._requested[key]

    def _outside_id(self, name: Any) -> Any:
        nodes = self._graph.find(name)[0]
        return nodes[0].id or name if nodes else name

    def _request(
        self,
        method: Literal["PUT", "GET", "POST"],
        id: Any,
        kind: str,
        version: Any,
        body: Any,
        after: int,
        action: str = "",
    ) -> int:
        requests = self._run.trace.requests
        if len(requests) >= _MAX_REQUESTS:
            raise Inconclusive(f"the deployment makes more than {_MAX_REQUESTS:,} requests")
        requests.append(Request(len(requests), method, id, kind, version, body, after, self._record, action))
        return 1 << len(requests) - 1

    def _answer(self, function: str, args: list[Any]) -> Any:
        read = PlannedRead(function, args)
        if function == "resourceinfo":
            return self._resource_info(read)
        if not self._is_planned:
            raise Failure(f"{function}() is not allowed here")
        if function == "references":
            return [
                self._described(item, item.id, [None, *args[1:]] if args[1:] else []) for item in self._loop_items(read)
            ]
        target = self._target(read)
        if not target and self._graph.is_symbol(args[0]):
            raise Failure(f"{function}() reads a resource whose condition is false")
        resource = target.id if target else self._outside_id(args[0])
        if function == "reference":
            return self._described(target, resource, args[1:])
        if target and target.secure_outputs is not None and function == "listoutputswithsecurevalues":
            return target.secure_outputs
        keys = Symbolic("list", resource, function, identity=(id_key(resource), function, canonical(args[1:])))
        return as_secret(keys, frozenset([LISTED + keys.key]))

    def _described(self, target: Node | None, resource: Any, options: list[Any]) -> Any:
        version = options[0] if options and options[0] else target and target.scope.value(target.declared["apiVersion"])
        if target and target.outputs is not None:
            whole = Symbolic("resource", resource, identity=(id_key(resource),))
            properties = Symbolic("get", whole, "properties", known={"outputs": target.outputs})
            whole.known = {"properties": properties}
        else:
            whole = Symbolic("resource", resource, identity=(id_key(resource), version))
        return whole if options[1:] else member(whole, "properties")

    def _resource_info(self, read: PlannedRead) -> dict[str, Any]:
        nodes = self._graph.find(read.args[0])[0] if read.args and self._graph.is_symbol(read.args[0]) else []
        if not nodes or nodes[0].id is None:
            raise (Failure if self._is_planned else Inconclusive)("resourceInfo() matches no resource")
        node = nodes[0]
        return {
            "name": node.name,
            "type": node.type,
            "id": node.id,
            "apiVersion": node.scope.value(node.declared["apiVersion"]),
        }


def _as_sent(body: dict[str, Any]) -> dict[str, Any]:
    """ARM reads these members into types of its own, and writes those out again."""
    for key in body.keys() & {"identity", "sku", "plan", "extendedLocation"}:
        if isinstance(body[key], dict):
            body[key] = {name: value for name, value in body[key].items() if value is not None}
    if isinstance(identity := body.get("identity"), dict) and isinstance(kinds := identity.get("type"), str):
        asked = kinds.lower().replace(" ", "").split(",")
        known = [kind for kind in ("None", "SystemAssigned", "UserAssigned") if kind.lower() in asked]
        identity["type"] = carrying_secrets_of(kinds, ", ".join(known)) if len(known) == len(asked) else kinds
    return body
