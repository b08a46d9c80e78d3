"""Keeps arm-ttk from finding a mismatch between the two sides of a module call that it did not find before.

"p": {"value": "[string(parameters('n'))]"}   ->   "p": {"value": "[createArray(string(parameters('n')))[0]]"}

It compares types as they are written, so it saw none behind a `$ref`, and took `object` for `object` whatever the
members. An argument that it objected to before stays as it is.
"""

from functools import cached_property
from typing import Any

from armnorm.analysis.level import Level
from armnorm.analysis.types import Types
from armnorm.diagnostics import Path
from armnorm.expressions.names import PARAMETERS, VARIABLES
from armnorm.expressions.nodes import Expr, calls_in, calls_of, named_by
from armnorm.expressions.syntax import unparse
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.guessed_types import in_excused_form, may_be_whole_parameter
from armnorm.template.modules import modules_in
from armnorm.template.structure import Template, lower_keys


@Transform
def excuse_retyped_arguments(level: Level, context: Context) -> Level:
    callees = {
        (*path, "properties", "parameters"): _Parameters(body, module.declared)
        for path, _, body, _ in modules_in(level.template)
        if (module := context.modules.get(path))
    }
    if not callees:
        return level
    own, is_converted = _Parameters(level.template, level.interface.declared), bool(level.interface.declared)

    def excused(node: Expr, path: Path) -> Expr:
        argument = path[:-1] if path[:-2] in callees and str(path[-1]).lower() == "value" else path
        if argument[:-1] not in callees:
            return node
        first, *others = calls_in(node, PARAMETERS)
        if others:
            return node
        name, callee, parameter = named_by(first, "parameters") or "", callees[argument[:-1]], str(argument[-1]).lower()
        if own.type_now(name) in ("", callee.type_now(parameter)) or not may_be_whole_parameter(unparse(node)):
            return node
        was_given, was_taken = own.type_before(name), callee.type_before(parameter)
        # A second parameter excused it before, and may be read through a variable now.
        had_second = is_converted and calls_of(node) & VARIABLES and not was_given.startswith("secure")
        return in_excused_form(node) if was_given in ("", was_taken) or had_second else node

    return context.rewrite(level, PARAMETERS, excused, ("resources",))


class _Parameters:
    """Each parameter's type now, and as it was written, by lower-case name."""

    def __init__(self, template: Template, written: Types | None) -> None:
        self._now, self._written = lower_keys(lower_keys(template).get("parameters")), written

    def type_now(self, name: str) -> str:
        return _type_of(self._now.get(name))

    def type_before(self, name: str) -> str:
        return _type_of(self._before.get(name)) if name in self._now else ""

    @cached_property
    def _before(self) -> dict[str, Any]:
        written = self._written
        return {name.lower(): each.written for name, each in written.parameters.items()} if written else self._now


def _type_of(declared: Any) -> str:
    return str(lower_keys(declared).get("type", "")).lower()
