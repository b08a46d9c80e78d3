"""Puts the values that 1.0 cannot pass in or out of a module into a box.

    output    {"type": "string", "nullable": true, "value": V}
         ->   {"type": "object", "value": {"__boxed__": "String", "value": V}}
    parameter with no type, or an array with a secure member   ->   an object, read as parameters('p').value

`adapt_arguments` and `open_boxed_outputs` are the caller's half.
"""

from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.level import Level
from armnorm.analysis.nulls import presence
from armnorm.analysis.types import Schema, Type
from armnorm.diagnostics import Problem
from armnorm.expressions.nodes import TRUE, call, try_get
from armnorm.rewriting.boxes import boxed_output
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.output_loops import whole_value
from armnorm.rewriting.parameter_reads import redirect_parameter_reads
from armnorm.template.structure import without

_OF_THE_DECLARATION = ("defaultValue", "value", "copy", "condition", "metadata")


@Transform
def box_module_interface(level: Level, context: Context) -> Level:
    if context.is_root:
        return level
    types = level.types
    parameters = {name: each for name, each in types.parameters.items() if has_no_plain_type(each)}
    outputs = {name: each for name, each in types.outputs.items() if _needs_box(each, level, context)}
    if not parameters and not outputs:
        return level
    level, _ = redirect_parameter_reads(
        level, context, {name: try_get(call("parameters", name), "value") for name in parameters}
    )
    written, boxes = level.template, {}
    for name, content in outputs.items():
        try:
            level, value = whole_value(level, name)
            boxes[name] = _box(written["outputs"][name], content) | {"value": boxed_output(content.kind, value)}
        except Problem as problem:
            context.diagnostics.append(problem.at(("outputs", name)))
    level = level.with_entries("outputs", boxes).with_entries(
        "parameters", {name: _parameter(written["parameters"][name], content) for name, content in parameters.items()}
    )
    with_default = {name.lower(): "defaultValue" in each.written for name, each in parameters.items()}
    return level.with_interface(
        level.interface._replace(boxed_parameters=with_default, boxed_outputs=frozenset(map(str.lower, outputs)))
    )


def _needs_box(output: Type, level: Level, context: Context) -> bool:
    may_be_null = output.is_nullable and presence(output.written, level, context.modules) != TRUE
    return (may_be_null or has_no_plain_type(output)) and not output.first_fault()


def _parameter(declared: Schema, content: Type) -> Schema:
    is_optional = "defaultValue" in declared or content.is_nullable
    return _box(declared, content) | ({"defaultValue": {"value": declared.get("defaultValue")}} if is_optional else {})


def _box(declared: Schema, content: Type) -> Schema:
    """The box's own type holds the old one, so it is secure if that was."""
    box: Schema = {"type": "object", "properties": {"value": without(declared, *_OF_THE_DECLARATION)}}
    return box | {
        key: each[key] for key, each in (("condition", declared), ("metadata", content.schema)) if key in each
    }
