"""`expand`: what a template would deploy, as plain JSON."""

from collections.abc import Mapping
from typing import Any

from armnorm.diagnostics import Refusal, as_written, diagnostic
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.deployment import trace_of
from armnorm.evaluation.display import MASK, shown, shown_id, spelled
from armnorm.evaluation.errors import Stop
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Request, Trace
from armnorm.reading.source import private_copy
from armnorm.template.documents import kind_of, require_template
from armnorm.template.structure import lower_keys


def expand(template: Mapping[str, Any], parameters: Mapping[str, Any] | None = None, **target: str) -> dict[str, Any]:
    """What `template` would deploy. Raises `Refusal` if it would fail, or if that cannot be told offline.

    `parameters` is a parameters file, or a dict from names to values. `target` takes `subscription`,
    `resource_group`, `location`, `management_group` and `deployment_name`.
    """
    return expand_document(private_copy(template), arguments_in(private_copy(parameters or {})), Target(**target))


def arguments_in(document: Any) -> dict[str, Any]:
    """The entries of a parameters file, or of an object from names to values, as `{name: {"value": ...}}`."""
    members = lower_keys(document)
    if type(document) is not dict or ("$schema" in members and kind_of(document) != "parameters"):
        raise Refusal(
            [diagnostic("ARM003", "this is not a parameters file", hint='pass {"parameters": {"name": {"value": 1}}}')]
        )
    is_file = "$schema" in members or (
        members.keys() <= {"parameters", "contentversion", "metadata"} and type(members.get("parameters")) is dict
    )
    entries = (members.get("parameters") or {}) if is_file else document
    if type(entries) is dict and all(
        type(entry) is dict and lower_keys(entry).keys() & {"value", "reference"} for entry in entries.values()
    ):
        return entries
    if is_file:
        raise Refusal(
            [diagnostic("ARM004", 'each parameter must be an object with a "value"', ("parameters",), "fix the file")]
        )
    return {name: {"value": value} for name, value in entries.items()}


@deep_input_allowed()
def expand_document(document: Any, arguments: dict[str, Any], target: Target) -> dict[str, Any]:
    template, assumptions = require_template(document), Assumptions()
    try:
        trace = assumptions.run_until_settled(lambda: trace_of(template, arguments, target, assumptions))
    except Stop as stop:
        raise Refusal([as_written(document, stop.as_diagnostic())]) from None
    try:
        return dict(private_copy(_described(trace, assumptions)))
    except (Refusal, RecursionError):
        raise Refusal(
            [diagnostic("ARM603", "the result is too large or too deep, or holds text that is not Unicode")]
        ) from None


def _described(trace: Trace, assumptions: Assumptions) -> dict[str, Any]:
    outside = {request.number for request in trace.outside_reads}
    root = trace.deployments[0]
    return {
        "deployments": [
            {"id": shown_id(record.id), "parent": record.parent and shown_id(record.parent.id)}
            for record in trace.deployments
        ],
        "resources": [
            {
                "id": shown_id(request.id),
                "type": shown(request.type),
                "apiVersion": shown(request.version),
                "deployment": shown_id(request.deployment.id),
                "after": _predecessors(trace, request, outside),
                "body": shown(request.body),
            }
            for request in trace.requests
            if request.method == "PUT"
        ],
        "required": list({request.key: shown_id(request.id) for request in trace.outside_reads}.values()),
        "outputs": {
            name: {
                "type": output["type"],
                "value": MASK if ("outputs", name.lower()) in root.hidden else shown(output["value"]),
            }
            for name, output in trace.outputs.items()
        },
        "assumptions": [f"{spelled(test)} is {spelled(answer)}" for test, answer in assumptions.made.items()],
    }


def _predecessors(trace: Trace, request: Request, outside: set[int]) -> list[str]:
    """The writes and the outside resources that it waits for directly."""
    direct, remaining = [], request.after
    while remaining:
        latest = trace.requests[remaining.bit_length() - 1]
        remaining ^= 1 << latest.number
        if latest.method == "PUT" or latest.number in outside:
            direct.append(shown_id(latest.id))
            remaining &= ~latest.after
    return list(dict.fromkeys(reversed(direct)))
