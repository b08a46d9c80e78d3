"""`expand`: what a template would deploy, as plain JSON."""

from collections.abc import Mapping
from typing import Any

from armnorm.diagnostics import Refusal
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.evaluation.arguments import arguments_in
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.deployment import outcome_of
from armnorm.evaluation.display import MASK, shown, shown_id, spelled
from armnorm.evaluation.errors import Inconclusive, Stop
from armnorm.evaluation.flattening import flat_template
from armnorm.evaluation.sources import Given, Source
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Record, Request, Trace
from armnorm.evaluation.values import origins_in
from armnorm.reading.compiling import compiling
from armnorm.reading.source import private_copy
from armnorm.template.structure import DEPLOYMENT_TYPE


def expand(
    template: Given,
    parameters: Mapping[str, Any] | None = None,
    *,
    flat: bool = False,
    no_restore: bool = False,
    **target: str,
) -> dict[str, Any]:
    """What `template` would deploy. Raises `Refusal` if it would fail, or if that cannot be told offline.

    `template` is a dict, or the path of a file, or of an offer's folder or zip. `parameters` is a parameters file, or a
    dict from names to values. With `flat`, the result is one 1.0 template with the values filled in. `target` takes
    `subscription`, `resource_group`, `location`, `management_group`, `deployment_name` and `template_url`.
    """
    with compiling(no_restore=no_restore):
        return expansion_of(Source(template), arguments_in(private_copy(parameters or {})), Target(**target), flat=flat)


@deep_input_allowed()
def expansion_of(source: Source, arguments: dict[str, Any], target: Target, *, flat: bool) -> dict[str, Any]:
    program, assumptions = source.program(), Assumptions()
    with source.refusing_stops():
        marked = program.marked(arguments)
        [trace] = assumptions.run_until_settled(lambda: outcome_of(program, marked, target, assumptions))
        if isinstance(trace, Stop):
            raise trace
        try:
            result = flat_template(trace, program.root.template["$schema"]) if flat else _described(trace, assumptions)
            return dict(private_copy(result))
        except (Refusal, RecursionError):
            raise Inconclusive("the result is too large or too deep, or holds text that is not Unicode") from None


def _id(request: Request) -> str:
    return shown_id(request.id, request.type)


def _deployment_id(record: Record) -> str:
    return shown_id(record.id, DEPLOYMENT_TYPE)


def _described(trace: Trace, assumptions: Assumptions) -> dict[str, Any]:
    root = trace.deployments[0]
    return {
        "deployments": [
            {"id": _deployment_id(record), "parent": record.parent and _deployment_id(record.parent)}
            for record in trace.deployments
        ],
        "resources": [
            {
                "id": _id(request),
                "type": shown(request.type),
                "apiVersion": shown(request.version),
                "deployment": _deployment_id(request.deployment),
                "after": list(dict.fromkeys(map(_id, trace.predecessors(request)))),
                "body": shown(request.body),
            }
            for request in trace.writes
        ],
        "required": list({request.key: _id(request) for request in trace.outside_reads}.values()),
        "unfollowed": list(map(_id, trace.unfollowed)),
        "outputs": {
            name: {
                "type": output["type"],
                "value": MASK if ("outputs", name.lower()) in root.hidden else shown(output["value"]),
            }
            for name, output in trace.outputs.items()
        },
        "assumptions": [
            f"{spelled(test)} is {MASK if origins_in(test) and type(answer) is not bool else spelled(answer)}"
            for test, answer in assumptions.made.items()
        ],
    }
