"""A 1.0 parameter cannot hold null. It gets a default that stands for "unset", and one variable decodes that.

    "tier": {"type": "string", "nullable": true}   ->   "tier": {"type": "string", "defaultValue": "__unset__"}
    [parameters('tier')]                           ->   [variables('tierOrNull')]

Passing null selects the default in both versions, so callers need no change.
"""

from typing import Any

from armnorm.analysis.level import Level
from armnorm.analysis.types import Schema
from armnorm.expressions.nodes import NULL, Expr, call, get, is_null, try_get
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.parameter_reads import read_through_variables, redirect_parameter_reads
from armnorm.template.structure import without
from armnorm.template.walk import SECTIONS

UNSET = "__unset__"
_UNSET_INT = -(2**53 - 1)  # The portal reads numbers as JavaScript does.
_GUID_LENGTH = 36
_MAX_PADDING = 256


@Transform
def default_nullable_parameters(level: Level, context: Context) -> Level:
    parameters: dict[str, Schema] = {}
    decoded: dict[str, Expr] = {}
    for name, declared in level.template.get("parameters", {}).items():
        if "nullable" in declared:
            parameters[name] = without(declared, "nullable")
            if declared["nullable"] and "defaultValue" not in declared and "type" in declared:
                parameters[name], is_unset = _with_stand_in(name, parameters[name])
                decoded[name] = call("if", is_unset, NULL, call("parameters", name))
    # A default cannot read a variable.
    level, _ = redirect_parameter_reads(level.with_entries("parameters", parameters), context, decoded, SECTIONS[:1])
    return read_through_variables(level, context, decoded, "OrNull", SECTIONS[1:])


def _with_stand_in(name: str, declared: Schema) -> tuple[Schema, Expr]:
    """The declaration with its default, and the test that the parameter was left unset."""
    value, kind = call("parameters", name), declared["type"]
    if kind == "bool":
        return _admitting(declared, next(iter(declared.get("allowedValues") or [False]))), _not_supplied(name)
    if kind == "string" and name.lower() == "location":  # arm-ttk allows it no other literal default.
        empty_is_valid = not declared.get("minLength") and "" in declared.get("allowedValues", [""])
        return _admitting(declared, ""), call(
            "and", call("empty", value), _not_supplied(name)
        ) if empty_is_valid else call("empty", value)
    stand_in = _stand_in(declared)
    is_unset = call("equals", value, to_expression(stand_in))
    declared = _admitting(declared, stand_in)
    if kind == "securestring" and stand_in:  # arm-ttk blocks its default unless that is empty or calls newGuid().
        default = call("concat", stand_in, call("newGuid"))
        if "allowedValues" in declared or declared.get("maxLength", 2**63) < len(stand_in) + _GUID_LENGTH:
            return declared | {"defaultValue": call("take", default, len(stand_in))}, is_unset
        return declared | {"defaultValue": default}, call("startsWith", value, stand_in)
    return declared, is_unset


def _not_supplied(name: str) -> Expr:
    """deployment() holds only what the caller supplied. That is exact, but unconfirmed on Azure: a last resort."""
    return is_null(try_get(get(call("deployment"), "properties", "parameters"), name, "value"))


def _stand_in(declared: Schema) -> Any:
    """A value that nobody means. It is within the constraints where that is possible, so that they stay whole."""
    kind, allowed = declared["type"], declared.get("allowedValues", [])
    shortest, longest = declared.get("minLength", 0), declared.get("maxLength", 2**63)
    padded = shortest if shortest <= _MAX_PADDING else 0
    if kind == "int":
        lowest = min(
            (number for number in allowed if type(number) is int), default=declared.get("minValue", _UNSET_INT)
        )
        highest = declared.get("maxValue", -_UNSET_INT)
        return lowest - 1 if lowest > _UNSET_INT else highest + 1 if highest < -_UNSET_INT else _UNSET_INT
    if kind == "array":
        return [UNSET] * max(1, padded)
    if kind in ("object", "secureObject"):
        return {UNSET: True}
    # A marker cut short could be a real value, so then its length is one that the bounds rule out.
    text = UNSET.ljust(padded, "_") if longest >= len(UNSET) else UNSET[: shortest - 1 if shortest else longest + 1]
    while text in allowed:
        text += "_"
    return text


def _admitting(declared: Schema, stand_in: Any) -> Schema:
    """ARM checks a default against the constraints too, so they widen just enough."""
    result = declared | {"defaultValue": stand_in}
    is_number = type(stand_in) is int
    size = stand_in if is_number else len(stand_in) if type(stand_in) in (str, list) else None
    for bound, widest in (
        ("minValue" if is_number else "minLength", min),
        ("maxValue" if is_number else "maxLength", max),
    ):
        if bound in declared and size is not None:
            result[bound] = widest(declared[bound], size)
    if "allowedValues" in declared and type(stand_in) is not bool:
        # An array's allowed values are those of its items, unless they are arrays themselves.
        by_item = type(stand_in) is list and not any(type(value) is list for value in declared["allowedValues"])
        if (entry := UNSET if by_item else stand_in) not in declared["allowedValues"]:
            result["allowedValues"] = [*declared["allowedValues"], entry]
    return result
