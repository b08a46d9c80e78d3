"""Puts the values that 1.0 cannot pass in or out of a module into a box: `{"value": ...}`.

    output   {"type": "string", "nullable": true, "value": V}   ->   {"type": "object", "value": {"value": V}}
    parameter with no type, or an array with a secure member    ->   an object, read as parameters('p').value

`adapt_module_calls` is the other half.
"""

from typing import Any

from armnorm.analysis.reads import is_read
from armnorm.analysis.types import Schema
from armnorm.expressions.bindings import Loop, fresh_name, lambda_names
from armnorm.expressions.nodes import call, calls_in, try_get
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, transform
from armnorm.rewriting.parameter_reads import redirect_parameter_reads
from armnorm.template.structure import Template
from armnorm.template.walk import loop_of


@transform
def box_module_interface(template: Template, context: Context) -> Template:
    interface = context.interface
    if not interface.parameters and not interface.outputs:
        return template
    names = (name for name in template.get("parameters", ()) if name.lower() in interface.parameters)
    unboxed = {name: unparse(try_get(call("parameters", name), "value")) for name in names}
    template = dict(redirect_parameter_reads(template, context, unboxed)[0])
    for section, boxed in (("parameters", interface.parameters), ("outputs", interface.outputs)):
        if boxed:
            template[section] = {
                name: _box(section, name, declared, context) if name.lower() in boxed else declared
                for name, declared in template[section].items()
            }
    return template


def _box(section: str, name: str, declared: Schema, context: Context) -> Schema:
    box: Schema = {"type": "secureObject" if context.types.is_secure(section, name) else "object"}
    box |= {key: declared[key] for key in ("condition", "metadata") if key in declared}
    if section == "outputs":
        loop = loop_of(declared)
        box["value"] = {
            "value": _mapped(loop, declared["copy"].get("input"), name, context) if loop else declared.get("value")
        }
    elif "defaultValue" in declared or declared.get("nullable"):
        box["defaultValue"] = {"value": declared.get("defaultValue")}
    return box


def _mapped(loop: Loop, each: Any, name: str, context: Context) -> str:
    """An output's loop can only yield an array, so inside a box it has to be a `map`."""
    item = to_expression(each)
    if any(is_read(node) and loop.counts_in(node) for node in calls_in(item)):
        context.report("ARM111", f"the secure array '{name}' reads a resource for each item", ("outputs", name))
    index = fresh_name("i", lambda_names(item))
    return unparse(
        call("map", call("range", 0, loop.size), call("lambda", index, loop.at(call("lambdaVariables", index), item)))
    )
