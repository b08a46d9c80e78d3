"""An output's loop can only yield the output itself. This makes a value of it, which can stand inside another."""

from typing import Any

from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import LATE, READS
from armnorm.expressions.nodes import TRUE, call, calls_in, calls_of
from armnorm.expressions.values import to_expression, to_value
from armnorm.template.structure import variables_of, with_variables
from armnorm.template.walk import loop_of


def whole_value(level: Level, name: str) -> tuple[Level, Any]:
    """The value of an output, and the level with the variable that it may need.

    ARM evaluates a loop's items a second time unless they read, which `map` does not. So a loop stays a loop.
    """
    output = level.template["outputs"][name]
    if not (loop := loop_of(output)):
        return level, output.get("value")
    item, variables = to_expression(output["copy"].get("input")), level.template.get("variables", {})
    if any(map(loop.counts_in, calls_in(item, READS))):
        raise Problem("ARM111", "an array with secure members cannot read a resource for each item")
    key = next((key for key in variables if key.lower() == "copy"), "copy")
    if calls_of(item) & LATE or type(variables.get(key, [])) is not list:
        return level, loop.mapped(item)
    # A variable is evaluated even where the output is not.
    size = loop.size if (is_on := condition_of(output)) == TRUE else call("if", is_on, loop.size, 0)
    variable = fresh_name(f"{name}Loop", variables_of(level.template))
    moved = {"name": variable, "count": to_value(size), "input": to_value(loop.at(call("copyIndex", variable), item))}
    # Inside a variable's object, ARM would take a member `copy` of an item for another loop.
    template = with_variables(level.template, {key: [*variables.get(key, []), moved]})
    return level.with_template(template), call("variables", variable)
