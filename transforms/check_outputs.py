"""Keeps the checks on outputs that erasing their types would lose. An output can read resources, so it checks itself.

{"type": "string", "maxLength": 8, "value": V}
  ->   "value": "[map(createArray(V), lambda('checked', last(createArray(<tests>, lambdaVariables('checked')))))[0]]"
"""

from armnorm.analysis.fitting import fits, skips_null_item
from armnorm.analysis.inference import Inference
from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.known_values import ListOf, is_subset_test
from armnorm.analysis.level import Level
from armnorm.analysis.types import Schema, Type
from armnorm.diagnostics import Problem
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.inferring import inference_of
from armnorm.rewriting.type_checks import with_check


@Transform
def check_outputs(level: Level, context: Context) -> Level:
    if "no-checks" in context.allow:
        return level
    inference, changed = inference_of(level, context), {}
    for name, declared in level.types.outputs.items():
        # 1.0 still checks an output's kind, unless the output is in a box.
        may_be_boxed = not context.is_root and (declared.is_nullable or has_no_plain_type(level.types, declared))
        if not (declared.rules.is_constrained or may_be_boxed):
            continue
        try:
            check = _looped if "copy" in declared.written else _single
            changed[name] = check(declared, f"output {name}", inference)
        except Problem as problem:
            context.diagnostics.append(problem.at(("outputs", name)))
    return level.with_entries("outputs", changed)


def _single(declared: Type, name: str, inference: Inference) -> Schema:
    output = declared.written
    known = inference.of_json(output.get("value"))
    if fits(known, declared, skips_null_item(declared)):
        return output
    return output | {"value": with_check(to_expression(output.get("value")), known, declared, name)}


def _looped(declared: Type, name: str, inference: Inference) -> Schema:
    """No expression can hold the whole of a loop that reads resources, so its items and its count check themselves."""
    output, rules = declared.written, declared.rules
    loop = dict(output["copy"])
    known = inference.of_json(loop.get("input"))
    if fits(ListOf(known), declared):
        return output
    if rules.validators or rules.first_items or (rules.allowed and not is_subset_test(rules.allowed)):
        raise Problem("ARM105", f"{name} is a loop, and its type judges all of its items at once")
    for item in (rules.other_items, rules.allowed and Type({"allowedValues": rules.allowed})):
        if type(item) is Type and not fits(known, item, skips_null_item(item)):
            loop["input"] = with_check(to_expression(loop.get("input")), known, item, f"an item of {name}")
    lowest, highest = (rules.length[0], 0) if rules.other_items is False else rules.length
    if lowest or highest is not None:
        counts = Type({"type": "int", "minValue": lowest, "maxValue": highest})
        loop["count"] = to_value(
            with_check(to_expression(loop["count"]), inference.of_json(loop["count"]), counts, f"the length of {name}")
        )
    return output | {"copy": loop}
