"""A null output fails a 1.0 deployment, so it is left out instead. To a caller that is the same.

{"nullable": true, "value": "[parameters('p')]"}   ->   {"condition": "[not(equals(parameters('p'), null()))]", ...}
"""

from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.nulls import presence
from armnorm.analysis.types import Schema, Type
from armnorm.expressions.nodes import FALSE, TRUE, Expr, all_in_turn, call
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.template.structure import without

_EMPTY: dict[str, Expr] = {"int": 0, "bool": FALSE, "array": call("createArray"), "string": "", "securestring": ""}


@Transform
def condition_null_outputs(level: Level, context: Context) -> Level:
    nullable = {name: declared for name, declared in level.types.outputs.items() if declared.is_nullable}
    return level.with_entries(
        "outputs", {name: _lowered(name, each, level, context) for name, each in nullable.items()}
    )


def _lowered(name: str, declared: Type, level: Level, context: Context) -> Schema:
    present = presence(declared.written, level, context.modules)
    output = declared.written | {"nullable": False} if declared.base else without(declared.written, "nullable")
    if present == TRUE:
        return output
    if present is not None:
        value = {"value": "[null()]"} if output.get("value") is None else {}  # ARM demands a value all the same.
        return output | value | {"condition": to_value(all_in_turn(condition_of(output), present))}
    # An output's condition cannot read a resource.
    if "null-outputs" not in context.allow:
        context.report(
            "ARM108", f"the output '{name}' can be null, and only the deployment can tell", ("outputs", name)
        )
        return output
    context.report("ARM307", "the output is empty where it was null", ("outputs", name))
    empty = _EMPTY.get(declared.kind or "", call("createObject"))
    return output | {"value": call("coalesce", to_expression(output["value"]), empty)}
