"""A null output fails a 1.0 deployment, so it is left out instead. To a caller that is the same.

{"nullable": true, "value": "[parameters('p')]"}   ->   {"condition": "[not(equals(parameters('p'), null()))]", ...}
"""

from armnorm.analysis.facts import condition_of
from armnorm.analysis.nulls import presence
from armnorm.analysis.types import Schema
from armnorm.expressions.nodes import FALSE, TRUE, Expr, all_in_turn, call
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression, to_json
from armnorm.rewriting.context import Context, transform
from armnorm.template.structure import Template, without

_EMPTY: dict[str, Expr] = {"int": 0, "bool": FALSE, "array": call("createArray"), "string": "", "securestring": ""}


@transform
def condition_null_outputs(template: Template, context: Context) -> Template:
    outputs = template.get("outputs", {})
    lowered = {name: _lowered(name, output, context) for name, output in outputs.items() if "nullable" in output}
    return template | {"outputs": outputs | lowered} if lowered else template


def _lowered(name: str, output: Schema, context: Context) -> Schema:
    present = presence(output, context.types.parameters) if output["nullable"] else TRUE
    output = without(output, "nullable")
    if present == TRUE:
        return output
    if present is not None:
        value = {"value": "[null()]"} if output.get("value") is None else {}  # ARM demands a value all the same.
        return output | value | {"condition": to_json(all_in_turn(condition_of(output), present))}
    # An output's condition cannot read a resource.
    if "null-outputs" not in context.allow:
        context.report(
            "ARM108", f"the output '{name}' can be null, and only the deployment can tell", ("outputs", name)
        )
        return output
    context.report("ARM307", "the output is empty where it was null", ("outputs", name))
    empty = _EMPTY.get(output.get("type", ""), call("createObject"))
    return output | {"value": unparse(call("coalesce", to_expression(output["value"]), empty))}
