"""An output's loop can only yield the output itself. This makes a value of it, which can stand inside another."""

from typing import Any

from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.types import Schema
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import claimed_name
from armnorm.expressions.names import LATE, READS
from armnorm.expressions.nodes import TRUE, call, calls_in, calls_of, get
from armnorm.expressions.values import to_expression, to_value
from armnorm.template.structure import variables_of, with_variables
from armnorm.template.walk import loop_of


class WholeValues:
    """ARM evaluates a loop's items a second time unless they read, which `map` does not. So a loop stays a loop."""

    def __init__(self, level: Level) -> None:
        self._template = level.template
        self._added: dict[str, Any] = {}

    def of(self, name: str, output: Schema) -> Any:
        if not (loop := loop_of(output)):
            return output.get("value")
        item = to_expression(output["copy"].get("input"))
        if any(map(loop.counts_in, calls_in(item, READS))):
            raise Problem("ARM111", "an array with secure members cannot read a resource for each item")
        if calls_of(item) & LATE:
            return loop.mapped(item)
        # A variable is evaluated even where the output is not.
        size = loop.size if (is_on := condition_of(output)) == TRUE else call("if", is_on, loop.size, 0)
        variable = claimed_name(f"{name}Loop", {*variables_of(self._template), *map(str.lower, self._added)})
        each = to_value(loop.at(call("copyIndex", "items"), item))
        self._added[variable] = {"copy": [{"name": "items", "count": to_value(size), "input": each}]}
        return get(call("variables", variable), "items")

    def added_to(self, level: Level) -> Level:
        return level.with_template(with_variables(level.template, self._added))
