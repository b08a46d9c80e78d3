"""Puts the values that 1.0 cannot pass in or out of a module into a box: `{"value": ...}`.

    output   {"type": "string", "nullable": true, "value": V}   ->   {"type": "object", "value": {"value": V}}
    parameter with no type, or an array with a secure member    ->   an object, read as parameters('p').value

`adapt_module_calls` is the other half.
"""

from typing import Any

from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.level import Level
from armnorm.analysis.nulls import presence
from armnorm.analysis.types import Schema, Type, Types
from armnorm.expressions.bindings import Loop, fresh_name, lambda_names
from armnorm.expressions.names import READS
from armnorm.expressions.nodes import TRUE, Expr, call, calls_in, try_get
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.parameter_reads import redirect_parameter_reads
from armnorm.template.structure import without
from armnorm.template.walk import loop_of

_OF_THE_DECLARATION = ("defaultValue", "value", "copy", "condition", "metadata")


@Transform
def box_module_interface(level: Level, context: Context) -> Level:
    if context.is_root:
        return level
    types = level.types
    boxed = {
        "parameters": {name: each for name, each in types.parameters.items() if has_no_plain_type(types, each)},
        "outputs": {name: each for name, each in types.outputs.items() if _needs_box(each, types)},
    }
    unboxed = {name: try_get(call("parameters", name), "value") for name in boxed["parameters"]}
    level = redirect_parameter_reads(level, context, unboxed)[0]
    for section, declared in boxed.items():
        boxes = {
            name: _box(section, name, level.template[section][name], each, context) for name, each in declared.items()
        }
        level = level.with_entries(section, boxes)
    return level.with_interface(
        level.interface._replace(
            parameters={name.lower(): each.schema for name, each in boxed["parameters"].items()},
            outputs={
                name.lower(): each.schema | {"name": name, "type": each.kind} for name, each in boxed["outputs"].items()
            },
        )
    )


def _needs_box(output: Type, types: Types) -> bool:
    may_be_null = output.is_nullable and presence(output.written, types) != TRUE
    return (may_be_null or has_no_plain_type(types, output)) and not output.first_fault()


def _box(section: str, name: str, declared: Schema, content: Type, context: Context) -> Schema:
    """The box's own type holds the old one, so it is secure if that was."""
    box: Schema = {"type": "object", "properties": {"value": without(declared, *_OF_THE_DECLARATION)}}
    box |= {key: each[key] for key, each in (("condition", declared), ("metadata", content.schema)) if key in each}
    if section == "outputs":
        loop = loop_of(declared)
        box["value"] = {
            "value": _mapped(loop, declared["copy"].get("input"), name, context) if loop else declared.get("value")
        }
    elif "defaultValue" in declared or content.is_nullable:
        box["defaultValue"] = {"value": declared.get("defaultValue")}
    return box


def _mapped(loop: Loop, each: Any, name: str, context: Context) -> Expr:
    """An output's loop can only yield an array, so inside a box it has to be a `map`."""
    item = to_expression(each)
    if any(map(loop.counts_in, calls_in(item, READS))):
        context.report("ARM111", f"the secure array '{name}' reads a resource for each item", ("outputs", name))
    index = fresh_name("i", lambda_names(item))
    return call(
        "map", call("range", 0, loop.size), call("lambda", index, loop.at(call("lambdaVariables", index), item))
    )
