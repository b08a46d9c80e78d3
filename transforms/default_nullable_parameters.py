"""A 1.0 parameter cannot hold null. It gets a default that stands for "unset", and one variable decodes that.

    "tier": {"type": "string", "nullable": true}   ->   "tier": {"type": "string", "defaultValue": "__unset__"}
    [parameters('tier')]                           ->   [variables('tierOrNull')]

Passing null selects the default in both versions, so callers need no change.
"""

from functools import lru_cache
from typing import Any

from armnorm.analysis.types import Schema
from armnorm.expressions.nodes import NULL, Expr, call, get, is_null, try_get
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, transform
from armnorm.rewriting.parameter_reads import read_through_variables, redirect_parameter_reads
from armnorm.template.structure import Template, without
from armnorm.template.walk import SECTIONS

UNSET = "__unset__"
_UNSET_INT = -(2**53 - 1)  # The portal reads numbers as JavaScript does.
_UNCONSTRAINED = frozenset({"type", "nullable", "metadata"})
_GUID_LENGTH = 36
_MAX_PADDING = 256


@transform
def default_nullable_parameters(template: Template, context: Context) -> Template:
    parameters = dict(template.get("parameters", {}))
    decoded: dict[str, str] = {}
    for name, declared in template.get("parameters", {}).items():
        if "nullable" in declared:
            parameters[name] = without(declared, "nullable")
            if declared["nullable"] and "defaultValue" not in declared and "type" in declared:
                is_plain = declared.keys() <= _UNCONSTRAINED
                changes, decoded[name] = (
                    _of_type(name, declared["type"]) if is_plain else _lowered(name, parameters[name])
                )
                parameters[name] |= changes
    if not decoded:
        return template | {"parameters": parameters} if parameters else template

    # A default cannot read a variable.
    template, _ = redirect_parameter_reads(template | {"parameters": parameters}, context, decoded, SECTIONS[:1])
    return read_through_variables(template, context, decoded, "OrNull", SECTIONS[1:])


def _lowered(name: str, declared: Schema) -> tuple[Schema, str]:
    """The new declaration, and the expression for its value."""
    declared, is_unset = _with_stand_in(name, declared)
    return declared, unparse(call("if", is_unset, NULL, call("parameters", name)))


@lru_cache(maxsize=1024)
def _of_type(name: str, kind: str) -> tuple[Schema, str]:
    """Modules share most of their optional parameters."""
    return _lowered(name, {"type": kind})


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
            return declared | {"defaultValue": unparse(call("take", default, len(stand_in)))}, is_unset
        return declared | {"defaultValue": unparse(default)}, call("startsWith", value, stand_in)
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
