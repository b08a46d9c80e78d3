"""JSON values as expressions, and expressions as JSON values."""

from typing import Any

from armnorm.expressions.nodes import FALSE, NULL, TRUE, Call, Expr, call
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.reading.source import dump


def to_expression(value: Any) -> Expr:
    """The expression that evaluates to what `value` evaluates to in a template."""
    if type(value) is str:
        return parse(value) if is_expression(value) else unescape(value)
    if type(value) is dict:
        return Call("createObject", tuple([to_expression(part) for pair in value.items() for part in pair]))
    if type(value) is list:
        return Call("createArray", tuple([to_expression(item) for item in value]))
    if value is None or type(value) is bool:
        return NULL if value is None else TRUE if value else FALSE
    # The language has no floats, and Bicep too writes integers past 32 bits through json().
    return value if type(value) is int and abs(value) < 2**31 else call("json", dump(value).decode())


def to_json(node: Expr) -> Any:
    """Writes a literal as itself, and anything else as `"[...]"`."""
    if type(node) is str:
        return escape(node)
    return node if type(node) is int else True if node == TRUE else False if node == FALSE else unparse(node)


def escape(text: str) -> str:
    return "[" + text if text[:1] == "[" and text[-1] == "]" else text


def unescape(text: str) -> str:
    return text[1:] if text[:2] == "[[" and text[-1] == "]" else text
