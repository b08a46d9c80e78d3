"""The box in which a value crosses a module's boundary, where 1.0 could not pass it bare."""

from typing import Any

from armnorm.analysis.interface import BOX_MARK
from armnorm.analysis.output_reads import way_to_outputs
from armnorm.analysis.types import Schema
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import fresh_name, lambda_names
from armnorm.expressions.names import READS, SECURE_OUTPUTS
from armnorm.expressions.nodes import Call, Expr, call, calls_in, get, is_null, try_get
from armnorm.expressions.values import to_expression
from armnorm.template.walk import loop_of

_MARK_IN_TEXT = f'"{BOX_MARK}":'


def boxed_output(kind: str | None, value: Any) -> dict[str, Any]:
    """The type is spelled as a deployment's `outputs` spell it."""
    kind = (kind or "object").replace("string", "String")
    return {BOX_MARK: kind[0].upper() + kind[1:], "value": value}


def whole_value(output: Schema) -> Any:
    """An output's loop can only yield an array, so to stand inside another value it has to be a `map`."""
    if not (loop := loop_of(output)):
        return output.get("value")
    item = to_expression(output["copy"].get("input"))
    if any(map(loop.counts_in, calls_in(item, READS))):
        raise Problem("ARM111", "an array with secure members cannot read a resource for each item")
    return loop.mapped(item)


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
