"""A nested template has inner scope by default under 2.0, and outer scope under 1.0.

"properties": {"template": ...}   ->   "properties": {"expressionEvaluationOptions": {"scope": "inner"}, ...}
"""

from armnorm.expressions.nodes import Expr, call
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, transform
from armnorm.template.structure import Template, deployment_properties, entries, has_inner_scope, is_deployment, without


@transform
def state_inner_scope(template: Template, context: Context) -> Template:
    resources = template["resources"].copy()
    for key, resource in entries(template["resources"]):
        properties = deployment_properties(resource)
        if not has_inner_scope(properties, template):
            continue
        options = properties.get("expressionEvaluationOptions", {})
        if "template" in properties and "scope" not in options:
            stated = {"expressionEvaluationOptions": options | {"scope": "inner"}}
            resources[key] = resource | {"properties": stated | without(properties, *stated)}
        elif is_deployment(resource) and is_expression(resource.get("properties")):
            resources[key] = resource | {"properties": unparse(_with_inner_scope(parse(resource["properties"])))}
    return template | {"resources": resources}


def _with_inner_scope(properties: Expr) -> Expr:
    """For `properties` that are computed as a whole. A linked template takes no scope."""
    default = to_expression({"expressionEvaluationOptions": {"scope": "inner"}})
    merged = call("shallowMerge", call("createArray", default, properties))
    return call("if", call("contains", properties, "template"), merged, properties)
