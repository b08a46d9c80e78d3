"""The box in which a value crosses a module's boundary, where 1.0 could not pass it bare."""

from typing import Any

from armnorm.analysis.interface import BOX_MARK
from armnorm.analysis.output_reads import way_to_outputs
from armnorm.expressions.bindings import fresh_name, lambda_names
from armnorm.expressions.names import SECURE_OUTPUTS
from armnorm.expressions.nodes import Call, Expr, call, get, is_null, try_get

_MARK_IN_TEXT = f'"{BOX_MARK}":'


def boxed_output(kind: str | None, value: Any) -> dict[str, Any]:
    """The type is spelled as a deployment's `outputs` spell it."""
    kind = (kind or "object").replace("string", "String")
    return {BOX_MARK: kind[0].upper() + kind[1:], "value": value}


def opened_if_boxed(value: Expr) -> Expr:
    """`tryGet` gives null for what is not an object."""
    return call("if", _is_bare(value), value, try_get(value, "value"))


def with_boxes_opened(read: Call, *, is_certain: bool) -> Expr:
    """What `read` returned in 2.0, for a reader that does not name one output."""
    entry = call("lambdaVariables", name := fresh_name("output", lambda_names(read)))
    if read.name == SECURE_OUTPUTS:
        return call("mapValues", read, call("lambda", name, opened_if_boxed(entry)))
    box, keys = try_get(entry, "value"), way_to_outputs(read)
    typed, value = ("type", get(box, BOX_MARK)), try_get(box, "value")
    # A null output has an entry, but no value in it.
    opened = call("if", is_null(value), call("createObject", *typed), call("createObject", *typed, "value", value))
    whole: Expr = call("mapValues", get(read, *keys), call("lambda", name, call("if", _is_bare(box), entry, opened)))
    for depth in reversed(range(len(keys))):
        whole = call(
            "shallowMerge", call("createArray", get(read, *keys[:depth]), call("createObject", keys[depth], whole))
        )
    return whole if is_certain else call("if", call("contains", call("string", read), _MARK_IN_TEXT), whole, read)


def _is_bare(value: Expr) -> Expr:
    return is_null(try_get(value, BOX_MARK))
