"""Keeps arm-ttk from finding a mismatch between the two sides of a module call that it did not find before.

"p": {"value": "[string(parameters('n'))]"}   ->   "p": {"value": "[createArray(string(parameters('n')))[0]]"}

It compares types as they are written, so it saw none behind a `$ref`, and took `object` for `object` whatever the
members. An argument that it objected to before stays as it is.
"""

from typing import Any

from armnorm.analysis.level import Level
from armnorm.analysis.types import Types
from armnorm.diagnostics import Path
from armnorm.expressions.names import PARAMETERS, VARIABLES
from armnorm.expressions.nodes import Expr, calls_in, calls_of, named_by
from armnorm.expressions.syntax import unparse
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.guessed_types import as_item, may_be_whole_parameter
from armnorm.template.modules import modules_in
from armnorm.template.structure import Template, lower_keys


@Transform
def excuse_retyped_arguments(level: Level, context: Context) -> Level:
    callees = {
        (*path, "properties", "parameters"): _types(body, module.declared)
        for path, _, body, _ in modules_in(level.template)
        if (module := context.modules.get(path))
    }
    if not callees:
        return level
    own, is_converted = _types(level.template, level.interface.declared), bool(level.interface.declared)

    def excused(node: Expr, path: Path) -> Expr:
        argument = path[:-1] if path[:-2] in callees and str(path[-1]).lower() == "value" else path
        if argument[:-1] not in callees:
            return node
        first, *others = calls_in(node, PARAMETERS)
        given, was_given = own.get(named_by(first, "parameters") or "", ("", ""))
        taken, was_taken = callees[argument[:-1]].get(str(argument[-1]).lower(), ("", ""))
        if others or given in ("", taken) or not may_be_whole_parameter(unparse(node)):
            return node
        # A second parameter excused it before, and may be read through a variable now.
        had_second = is_converted and calls_of(node) & VARIABLES and not was_given.startswith("secure")
        return as_item(node) if was_given in ("", was_taken) or had_second else node

    return context.rewrite(level, PARAMETERS, excused, ("resources",))


def _types(template: Template, written: Types | None) -> dict[str, tuple[str, str]]:
    """Each parameter's type now, and as it was written."""
    now = lower_keys(lower_keys(template).get("parameters"))
    before = {name.lower(): each.written for name, each in written.parameters.items()} if written else now
    return {name: (_type_of(declared), _type_of(before.get(name))) for name, declared in now.items()}


def _type_of(declared: Any) -> str:
    return str(lower_keys(declared).get("type", "")).lower()
