"""Runs one deployment: plans its reads, then deploys its resources in order, and evaluates its outputs."""

from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

from armnorm.diagnostics import Refusal
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.errors import Failure, Inconclusive, Stop
from armnorm.evaluation.graph import Graph, Node, at
from armnorm.evaluation.level import Invocation, Level, Run
from armnorm.evaluation.outputs import evaluated_outputs, planned_output_reads, shown_outputs
from armnorm.evaluation.places import resource_id
from armnorm.evaluation.planning import planned_reads
from armnorm.evaluation.reads import Reads
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Record, Request, Trace
from armnorm.evaluation.values import Symbolic, bounded, carrying_secrets_of
from armnorm.template.normalizing import normalized
from armnorm.template.structure import (
    DEPLOYMENT_TYPE,
    Template,
    deployment_properties,
    has_inner_scope,
    is_deployment,
    without,
)

_NOT_SENT = (
    *("type", "apiVersion", "name", "scope", "subscriptionId", "resourceGroup"),
    *("condition", "copy", "dependsOn", "comments", "metadata", "resources", "existing"),
)


def trace_of(template: Template, arguments: dict[str, Any], target: Target, assumptions: Assumptions) -> Trace:
    """Raises `Stop` where the deployment would fail, or cannot be followed offline."""
    run, level = Run(target, assumptions), normalized(template)
    place = target.place_for(level.get("$schema", ""))
    record = Record(resource_id(place.id, DEPLOYMENT_TYPE, [target.deployment_name]), target.deployment_name, None)
    run.trace.interface = {
        (part, name.lower()): name for part in ("parameters", "outputs") for name in level.get(part, ())
    }
    try:
        run.trace.outputs = _Deployment(run, Invocation(level, arguments, place, record, target.location), 0).outputs
    except RecursionError:
        raise Inconclusive("functions or variables refer to each other too deeply") from None
    return run.trace


class _Deployment:
    """`done` has a bit for each request that has ended when this deployment has."""

    def __init__(self, run: Run, invocation: Invocation, start: int) -> None:
        self._run, self._template, self._record, self._start = run, invocation.template, invocation.record, start
        self._level = Level(run, invocation, lambda function, args: self._reads.answer(function, args))
        self._graph = Graph(self._template, self._level.scope, invocation.place)
        self._reads: Reads = Reads(self._graph, run.trace, self._record, start)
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
                    node.reads = self._reads.planned(planned_reads(self._parents_part(node), node.scope))
        with at("outputs"):
            output_reads = self._reads.planned(planned_output_reads(self._template, self._level.scope))
        self._reads.are_planned = True

        self.done = start
        for node in self._in_order():
            with at(*node.path):
                self._deploy(node)
            self.done |= node.done
        for read, target in output_reads:
            self.done |= self._reads.perform(read, target)
        self.outputs = evaluated_outputs(self._template, self._level, self._record)

    def _parents_part(self, node: Node) -> Any:
        properties = deployment_properties(node.declared)
        is_module = isinstance(properties.get("template"), dict) and has_inner_scope(properties, self._template)
        return without(properties, "template") if is_module else node.declared.get("properties")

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
            node.done |= self._reads.perform(read, target)
        version = node.scope.value(node.declared["apiVersion"])
        body = node.scope.value(without(node.declared, *_NOT_SENT, "properties"), loops=True)
        if not node.is_on:
            return
        if node.is_existing:
            node.done |= self._send("GET", node, version, None) if node.is_mentioned else 0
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
            node.done |= self._send("PUT", node, version, _as_sent(bounded(body)))

    def _send(self, method: Literal["PUT", "GET"], node: Node, version: Any, body: Any) -> int:
        return self._run.trace.add(Request(method, node.id, node.type, version, body, node.done, self._record))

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
