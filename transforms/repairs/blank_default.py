""" "defaultValue": "__unset__"   ->   "defaultValue": "", and a variable has "__unset__" if the parameter is left out

arm-ttk wants a root parameter's default among the choices of its control, unless that default is blank.
"""

from collections.abc import Iterator
from typing import Any

from armnorm.analysis.known_values import is_subset_test
from armnorm.analysis.level import Level
from armnorm.analysis.types import Schema
from armnorm.expressions.nodes import Expr, all_in_turn, call
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context
from armnorm.rewriting.left_out import was_left_out
from armnorm.rewriting.parameter_reads import read_through_variables
from armnorm.template.walk import SECTIONS, sites_in

_BLANKS = {"string": "", "int": 0, "bool": False, "array": []}  # An empty object counts as a default.


def blank_default(level: Level, name: str) -> Level | None:
    """`level` is a root. A computed default may be valid only where it stands."""
    declared = level.template["parameters"][name]
    default, blank = declared["defaultValue"], _BLANKS.get(declared.get("type", "").lower())
    if blank is None or sites_in([default]):
        return None
    value = given = call("parameters", name)
    is_blank = call("equals", given, to_expression(blank))
    blanked = declared | {"defaultValue": blank}
    for constraint, widened, is_broken in _in_the_way(declared, blank, given, is_blank):
        blanked[constraint] = widened
        value = call("if", is_broken, call("fail", f"The parameter {name} does not meet its {constraint}."), value)
    value = call("if", all_in_turn(is_blank, was_left_out(name)), to_expression(default), value)
    level = level.with_entries("parameters", {name: blanked})
    return read_through_variables(level, Context(), {name: value}, "OrDefault", SECTIONS).printed()


def _in_the_way(declared: Schema, blank: Any, given: Expr, is_blank: Expr) -> Iterator[tuple[str, Any, Expr]]:
    """ARM holds a default to the constraints too. Each comes in a form that admits `blank`, with its test."""
    if declared.get("minLength", 0) > 0:
        yield "minLength", 0, call("less", call("length", given), declared["minLength"])
    if declared.get("minValue", 0) > 0:
        yield "minValue", 0, call("less", given, declared["minValue"])
    if declared.get("maxValue", 0) < 0:
        yield "maxValue", 0, call("greater", given, declared["maxValue"])
    allowed = declared.get("allowedValues", [blank])
    if blank not in allowed and not (blank == [] and is_subset_test(allowed)):
        yield "allowedValues", [*allowed, blank], is_blank
