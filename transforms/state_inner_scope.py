"""A nested template has inner scope by default under 2.0, and outer scope under 1.0.

"properties": {"template": ...}   ->   "properties": {"expressionEvaluationOptions": {"scope": "inner"}, ...}
"""

from armnorm.analysis.level import Level
from armnorm.expressions.nodes import Expr, call
from armnorm.expressions.values import is_computed, to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.template.structure import (
    deployment_properties,
    entries,
    has_inner_scope,
    is_deployment,
    stated_scope,
    without,
)


@Transform
def state_inner_scope(level: Level, context: Context) -> Level:
    resources = {}
    for key, resource in entries(level.resources):
        properties = deployment_properties(resource)
        if not is_deployment(resource) or not has_inner_scope(properties, level.template):
            continue
        options = properties.get("expressionEvaluationOptions", {})
        if "template" in properties and not stated_scope(properties):
            stated = {"expressionEvaluationOptions": options | {"scope": "inner"}}
            resources[key] = resource | {"properties": stated | without(properties, *stated)}
        elif is_computed(resource.get("properties")):
            resources[key] = resource | {"properties": _with_inner_scope(to_expression(resource["properties"]))}
    return level.with_entries("resources", resources)


def _with_inner_scope(properties: Expr) -> Expr:
    """For `properties` that are computed as a whole. A linked template takes no scope."""
    default = to_expression({"expressionEvaluationOptions": {"scope": "inner"}})
    merged = call("shallowMerge", call("createArray", default, properties))
    return call("if", call("contains", properties, "template"), merged, properties)
