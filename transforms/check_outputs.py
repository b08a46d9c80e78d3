"""Keeps the checks on outputs that erasing their types would lose. An output can read resources, so it checks itself.

{"type": "string", "maxLength": 8, "value": V}
  ->   "value": "[map(createArray(V), lambda('checked', last(createArray(<tests>, lambdaVariables('checked')))))[0]]"
"""

from contextlib import suppress
from typing import Any

from armnorm.analysis.fitting import fits, length_bounds
from armnorm.analysis.inference import Inference
from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.known_values import Known, OfType, is_subset_test
from armnorm.analysis.level import Level
from armnorm.analysis.reads import has_read
from armnorm.analysis.types import Rules, Schema, Type
from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.checked import bound
from armnorm.expressions.nodes import Expr, call
from armnorm.expressions.syntax import parse
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.check_text import in_message, literal
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.inferring import inference_of
from armnorm.rewriting.output_loops import whole_value
from armnorm.rewriting.type_checks import Null, as_item, as_member, null_fits, with_check
from armnorm.template.structure import lower_keys, variables_of, without

_BRACKET_IN_JSON = '"['


@Transform
def check_outputs(level: Level, context: Context) -> Level:
    if "no-checks" in context.allow:
        return level
    inference, changed = inference_of(level, context), {}
    for name, declared in level.types.outputs.items():
        # 1.0 still checks an output's kind, unless the output is in a box.
        may_be_boxed = not context.is_root and (declared.is_nullable or has_no_plain_type(declared))
        if not (declared.rules.is_constrained or may_be_boxed):
            continue
        try:
            label = f"output {in_message(name)}"
            if "copy" in declared.written:
                level, changed[name] = _looped(level, name, label, inference)
            else:
                changed[name] = _single(declared, label, inference)
        except Problem as problem:
            context.diagnostics.append(problem.at(("outputs", name)))
    return level.with_entries("outputs", changed)


def _single(declared: Type, name: str, inference: Inference) -> Schema:
    value = declared.written.get("value")
    result = _checked(value, inference.of_json(value), declared, name, as_item(declared))
    return declared.written if result is value else declared.written | {"value": result}


def _checked(value: Any, known: Known, declared: Type, name: str, null: Null, *, in_loop: bool = False) -> Any:
    """JSON stays JSON if its shape is right, and then each expression in it checks itself."""
    rules = declared.rules
    if fits(known, declared, null_fits(declared, null)):
        return value
    if type(known) is dict and type(value) is dict and known.keys() == value.keys():
        members = {key: rules.members[key.lower()][1] for key in value if key.lower() in rules.members}
        is_distinct = len(lower_keys(value)) == len(value) and all(map(str.isascii, value))
        if is_distinct and fits(known | {key: OfType(each) for key, each in members.items()}, declared):
            return value | {
                key: _checked(
                    value[key], known[key], each, f"{name}.{in_message(key)}", as_member(each), in_loop=in_loop
                )
                for key, each in members.items()
            }
    item = None if rules.first_items else rules.other_items
    if type(value) is list and type(item) is Type and fits([OfType(item)] * len(value), declared):
        return [
            _checked(each, known[at], item, f"{name}[{at}]", as_item(item), in_loop=in_loop)
            for at, each in enumerate(value)
        ]
    result = with_check(node := to_expression(value), known, declared, name, null)
    if not in_loop or has_read(node):
        return result
    # Beside a member that reads, text in brackets is still evaluated again, and may fit then.
    has_brackets = call("contains", call("string", call("createArray", node)), parse(f"[{literal(_BRACKET_IN_JSON)}]"))
    return call("if", has_brackets, node, result)


def _looped(level: Level, key: str, name: str, inference: Inference) -> tuple[Level, Schema]:
    """ARM evaluates an item that reads nothing a second time, and it is the second result that has to fit."""
    declared = level.types.outputs[key]
    output, rules = declared.written, declared.rules
    if fits(items := inference.of_loop(output["copy"]), declared):
        return level, output
    is_judged_whole = rules.validators or (rules.allowed and not is_subset_test(rules.allowed))
    has_room = len(variables_of(level.template)) < ARM_SECTION_ENTRIES["variables"]
    if is_judged_whole or (has_room and not has_read(to_expression(output["copy"].get("input")))):
        with suppress(Problem):  # The checks of single members may fit where that of the whole does not.
            moved, value = whole_value(level, key)
            return moved, without(output, "copy") | {"value": with_check(value, items, declared, name)}
    if is_judged_whole:
        raise Problem("ARM105", f"{name} is a loop, and no expression can hold all its items to check them at once")
    return level, _item_by_item(declared, name, inference)


def _item_by_item(declared: Type, name: str, inference: Inference) -> Schema:
    """The items of a loop that reads resources check themselves, and so does its count."""
    output, rules = declared.written, declared.rules
    loop = dict(output["copy"])
    known = inference.of_json(loop.get("input"))
    if rules.first_items:
        loop["input"] = _by_position(to_expression(loop.get("input")), known, rules, name)
    by_item = rules.allowed and Type({"allowedValues": rules.allowed})
    for item in (None if rules.first_items else rules.other_items, by_item):
        if type(item) is Type:
            loop["input"] = _checked(loop.get("input"), known, item, f"{name}[*]", as_item(item), in_loop=True)
    lowest, highest = length_bounds(rules)
    if rules.other_items is False and (highest is None or highest > len(rules.first_items)):
        highest = len(rules.first_items)
    if lowest or highest is not None:
        counts = Type({"type": "int", "minValue": lowest, "maxValue": highest})
        loop["count"] = to_value(
            with_check(to_expression(loop["count"]), inference.of_json(loop["count"]), counts, f"the length of {name}")
        )
    return output | {"copy": loop}


def _by_position(value: Expr, known: Known, rules: Rules, name: str) -> Expr:
    """An item of a loop, checked as the member of a tuple that it becomes."""
    item, rest = call("lambdaVariables", "item"), rules.other_items
    result = with_check(item, known, rest, f"{name}[*]") if type(rest) is Type else item
    for at, each in reversed(list(enumerate(rules.first_items))):
        result = call(
            "if", call("equals", call("copyIndex"), at), with_check(item, known, each, f"{name}[{at}]"), result
        )
    return bound("item", value, result)
