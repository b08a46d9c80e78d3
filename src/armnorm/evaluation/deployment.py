"""Runs one deployment: plans its reads, then deploys its resources in order, and evaluates its outputs."""

from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.bodies import as_sent, written_body
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Stop, at
from armnorm.evaluation.graph import Graph, Node
from armnorm.evaluation.level import Invocation, Level, Run
from armnorm.evaluation.nesting import nested_invocation
from armnorm.evaluation.outputs import evaluated_outputs, planned_output_reads
from armnorm.evaluation.places import resource_id
from armnorm.evaluation.planning import has_quote_in_text, planned_reads, unrolled
from armnorm.evaluation.reads import Reads
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Record, Request, Trace
from armnorm.evaluation.values import bounded
from armnorm.functions import Undecided
from armnorm.template.structure import DEPLOYMENT_TYPE, deployment_properties, has_inner_scope, is_deployment, without


def outcome_of(
    program: Program, arguments: dict[str, Any], target: Target, assumptions: Assumptions, *, only_start: bool = False
) -> Trace | Stop:
    """A `Stop` says where the deployment would fail, or cannot be followed offline.

    `only_start` ends after the root's parameters and variables, which is where a template checks its input.
    """
    run, name = Run(program, target, assumptions), target.deployment_name
    place = target.place_for(program.root.template.get("$schema", ""))
    record = Record(resource_id(place.id, DEPLOYMENT_TYPE, [name]), name, place.id, target.location, None)
    stop: Stop
    try:
        root = _Deployment(run, Invocation(program.root, arguments, place, record, target.template_url), 0)
        root.start()
        if not only_start:
            root.deploy()
    except RecursionError:
        stop = Inconclusive("functions, variables or links refer to each other too deeply")
    except Undecided:
        stop = Inconclusive("the template's structure depends on a run-time value")
    except Stop as raised:
        stop = raised
    else:
        return run.trace
    stop.steps = run.trace.steps
    return stop


class _Deployment:
    """`done` has a bit for each request that has ended when this deployment has."""

    def __init__(self, run: Run, invocation: Invocation, start: int) -> None:
        self._run, self._invocation, self._start = run, invocation, start
        self._blueprint, self._record = invocation.blueprint, invocation.record
        self.trace, self.done = run.trace, start
        self._reading_keys = ["properties", *["tags", "sku"] * ("experimental" in str(self._blueprint.version))]
        self._level = Level(run, invocation, lambda function, args: self._reads.answer(function, args))
        self._graph = Graph(self._blueprint.template, self._level.scope, invocation.place)
        self._reads: Reads = Reads(self._graph, run, self._record, start)

    def start(self) -> None:
        self.trace.deployments.append(self._record)
        self._level.start()

    def deploy(self) -> None:
        self._graph.build()
        for node in self._graph.nodes:
            with at(*node.path, "properties"):
                self._plan(node)
        with at("outputs"):
            output_reads = self._reads.planned(planned_output_reads(self._blueprint, self._level.scope))
        self._reads.are_allowed = True

        for node in self._in_order():
            with at(*node.path):
                self._deploy(node)
            self.done |= node.done
        for step in output_reads:
            self.done |= self._reads.perform(step)
        self._record.outputs = evaluated_outputs(self._blueprint, self._level, self._record)
        self._run.ended[self._record.key] = self._record

    def _plan(self, node: Node) -> None:
        version, properties = self._blueprint.version, self._parents_part(node)
        if node.is_on:
            late = [node.declared.get(key) for key in self._reading_keys[1:]]
            node.reads = self._reads.planned(planned_reads([properties, *late], node.scope))
            if not version and has_quote_in_text(properties):
                self.trace.doubts["quote"] = "1.0 cannot parse `properties` as one expression with a quote in its text"
            return
        with suppress(Inconclusive):  # A count can fail although its resource is disabled.
            unrolled(
                deployment_properties(node.declared).get("parameters") if node.is_module else properties, node.scope
            )
        if not version:
            self._reads.note_skipped(planned_reads(properties, node.scope))

    def _parents_part(self, node: Node) -> Any:
        properties = deployment_properties(node.declared)
        if not isinstance(properties.get("template"), dict):
            return node.declared.get("properties")
        if has_inner_scope(properties, self._blueprint.template):
            return without(properties, "template")
        if self._blueprint.version:
            raise Malformed("a template with a `languageVersion` cannot have a nested one of outer scope")
        return properties

    def _in_order(self) -> list[Node]:
        waits = {node: [*node.waits, *(step.after for step in node.reads if step.after)] for node in self._graph.nodes}
        try:
            return list(TopologicalSorter(waits).static_order())
        except CycleError as cycle:
            with at(*cycle.args[1][0].path):
                raise Failure("the resource is part of a circular dependency") from None

    def _deploy(self, node: Node) -> None:
        node.done = self._start
        for other in node.waits:
            node.done |= other.ready if other.is_existing and not node.is_on else other.done
        node.ready = node.done
        if not node.is_on:
            return
        self._level.require(node.declared.get("asserts"), node.scope, (*node.path, "asserts"))
        for step in node.reads:
            node.done |= self._reads.perform(step)
        if node.is_existing:
            if node.is_needed or node.is_mentioned:
                self._send("GET", node, None).is_incidental = not node.is_needed
            return
        self.trace.reached.add((*self._blueprint.source, *node.path))
        body = self._body(node)
        if not is_deployment(node.declared):
            self._send("PUT", node, body)
        elif nested := nested_invocation(self._run, self._invocation, node, body):
            self._deploy_nested(node, *nested)
        else:
            self.trace.unfollowed.append(self._send("PUT", node, body))

    def _body(self, node: Node) -> dict[str, Any]:
        body = {}
        for key, written in written_body(node.declared).items():
            self._reads.are_allowed = key in self._reading_keys
            with at(*node.path, key):
                is_properties = key == "properties"  # Elsewhere `copy` is no loop.
                value = node.scope.value(self._parents_part(node) if is_properties else written, loops=is_properties)
                if (value := as_sent(key, value, written)) is not None or is_properties:
                    body[key] = value
        self._reads.are_allowed = True
        return dict(bounded(body))

    def _send(self, method: Literal["PUT", "GET"], node: Node, body: Any) -> Request:
        self._require_plain(node)
        version, source = node.scope.value(node.declared["apiVersion"]), (*self._blueprint.source, *node.path)
        request = Request(method, node.id, node.type, version, body, node.done, self._record, "", node.name, source)
        node.done |= self.trace.add(request)
        return request

    def _require_plain(self, node: Node) -> None:
        if node.declared.keys() & {"@options", "method"}:
            raise Inconclusive("resource options are not evaluated")

    def _deploy_nested(self, node: Node, invocation: Invocation, file: str | None) -> None:
        self._require_plain(node)
        try:
            nested = _Deployment(self._run, invocation, node.done)
            nested.start()
            nested.deploy()
        except Stop as stop:
            if not stop.file:
                stop.file, stop.keys = file, stop.keys if file else (*node.path, "properties", "template", *stop.keys)
            raise
        record = node.record = invocation.record
        record.end = self.trace.add(Request("END", node.id, node.type, None, None, nested.done, self._record))
        node.done = nested.done | record.end
