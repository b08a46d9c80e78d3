"""A 1.0 parameter cannot hold null. It gets a default that stands for "unset", and one variable decodes that.

    "tier": {"type": "string", "nullable": true}   ->   "tier": {"type": "string", "defaultValue": "__unset__"}
    [parameters('tier')]                           ->   [variables('tierOrNull')]

Passing null selects the default in both versions, so callers need no change. A bool has no spare value, so a
module gains a second parameter that says whether it is set, and the root asks `deployment()`.
"""

from functools import lru_cache
from typing import Any

from armnorm.analysis.known_values import is_subset_test
from armnorm.analysis.level import Level
from armnorm.analysis.null_defaults import null_defaults
from armnorm.analysis.types import Schema
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import CACHE_SIZE, NULL, Expr, all_in_turn, call, negate
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.left_out import was_left_out
from armnorm.rewriting.parameter_reads import read_through_variables
from armnorm.template.stand_ins import UNSET, UNSET_INT
from armnorm.template.structure import lower_keys, without
from armnorm.template.walk import SECTIONS

_GUID_LENGTH = 36
_MAX_PADDING = 256


@Transform
def default_nullable_parameters(level: Level, context: Context) -> Level:
    written = level.template.get("parameters", {})
    parameters = {name: without(declared, "nullable") for name, declared in written.items() if "nullable" in declared}
    optional = {
        name: declared
        for name, declared in parameters.items()
        if written[name]["nullable"] and "type" in declared and "defaultValue" not in declared
    }
    # People see the root's defaults, and there a bool has no caller to ask.
    plain = null_defaults(level, optional) if context.is_root else {}
    decoded: dict[str, Expr] = {}
    flags: dict[str, str] = {}
    for name, declared in optional.items():
        if name in plain and not (_is_location(name, declared) and plain[name]):
            parameters[name] = declared | {"defaultValue": plain[name]}
        elif (ordinary := _ordinary_default(name, declared)) is None:
            parameters[name], decoded[name] = _with_stand_in(name, declared)
        elif context.is_root:
            parameters[name] = _admitting(declared, ordinary)
            is_default = call("equals", call("parameters", name), to_expression(ordinary))
            decoded[name] = _null_if(all_in_turn(is_default, was_left_out(name)), name)
        else:
            flags[name.lower()] = flag = fresh_name(f"{name}IsSet", lower_keys(written | parameters))
            parameters[name], parameters[flag] = _admitting(declared, ordinary), {"type": "bool", "defaultValue": False}
            decoded[name] = _null_if(negate(call("parameters", flag)), name)
    level = level.with_entries("parameters", parameters).with_interface(level.interface._replace(flags=flags))
    return read_through_variables(level, context, decoded, "OrNull", SECTIONS)


def _ordinary_default(name: str, declared: Schema) -> bool | str | None:
    """Where no value is to spare, the default has to be one that a caller may mean too."""
    if declared["type"] == "bool":
        return bool(next(iter(declared.get("allowedValues") or [False])))
    is_empty_valid = (
        _is_location(name, declared) and not declared.get("minLength") and "" in declared.get("allowedValues", [""])
    )
    return "" if is_empty_valid else None


def _is_location(name: str, declared: Schema) -> bool:
    """arm-ttk allows it no other literal default than an empty one."""
    return declared["type"] == "string" and name.lower() == "location"


def _with_stand_in(name: str, declared: Schema) -> tuple[Schema, Expr]:
    """The declaration with its default, and the expression for its value."""
    stand_in = "" if _is_location(name, declared) else _stand_in(declared)
    declared, test = _admitting(declared, stand_in), "equals"
    if declared["type"] == "securestring":  # arm-ttk blocks its default unless that is empty or calls newGuid().
        declared["defaultValue"] = default = call("concat", stand_in, call("newGuid"))
        if "allowedValues" in declared or declared.get("maxLength", 2**63) < len(stand_in) + _GUID_LENGTH:
            declared["defaultValue"] = call("take", default, len(stand_in))
        else:
            test = "startsWith"
    return declared, _null_if_matches(name, test, to_expression(stand_in))


@lru_cache(maxsize=CACHE_SIZE)  # Modules share most of their optional parameters.
def _null_if_matches(name: str, test: str, stand_in: Expr) -> Expr:
    return _null_if(call(test, call("parameters", name), stand_in), name)


def _null_if(is_unset: Expr, name: str) -> Expr:
    return call("if", is_unset, NULL, call("parameters", name))


def _stand_in(declared: Schema) -> Any:
    """A value that nobody gives, even by mistake. It is as long as the bounds ask, so that they stay whole."""
    kind, shortest = declared["type"], declared.get("minLength", 0)
    padded = shortest if shortest <= _MAX_PADDING else 0
    if kind == "int":
        return UNSET_INT
    if kind == "array":
        return [UNSET] * max(1, padded)
    if kind in ("object", "secureObject"):
        return {UNSET: True}
    text = UNSET.ljust(padded, "_")
    while text in declared.get("allowedValues", []):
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
        by_item = type(stand_in) is list and is_subset_test(declared["allowedValues"])
        if (entry := UNSET if by_item else stand_in) not in declared["allowedValues"]:
            result["allowedValues"] = [*declared["allowedValues"], entry]
    return result
