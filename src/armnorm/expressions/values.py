"""JSON values as expressions, and expressions as JSON values."""

from typing import Any

from armnorm.expressions.nodes import FALSE, NULL, TRUE, Access, Call, Expr, call
from armnorm.expressions.syntax import is_expression, parse
from armnorm.reading.source import dump


def is_computed(value: object) -> bool:
    """Inside the chain, an expression is its text until it is rewritten, and a tree from then on."""
    return isinstance(value, tuple) or is_expression(value)


def to_expression(value: Any) -> Expr:
    """The expression that evaluates to what `value` evaluates to in a template."""
    if type(value) is str:
        return parse(value) if is_expression(value) else unescape(value)
    if type(value) is Call or type(value) is Access:
        return value
    if type(value) is dict:
        return Call("createObject", tuple([to_expression(part) for pair in value.items() for part in pair]))
    if type(value) is list:
        return Call("createArray", tuple([to_expression(item) for item in value]))
    if value is None or type(value) is bool:
        return NULL if value is None else TRUE if value else FALSE
    # The language has no floats, and Bicep too writes integers past 32 bits through json().
    return value if type(value) is int and abs(value) < 2**31 else call("json", dump(value).decode())


def to_value(node: Expr) -> Any:
    """`node` as a template holds it inside the chain: a literal as itself, and anything else as a tree."""
    return escape(node) if type(node) is str else True if node == TRUE else False if node == FALSE else node


def escape(text: str) -> str:
    return "[" + text if text[:1] == "[" and text[-1] == "]" else text


def unescape(text: str) -> str:
    return text[1:] if text[:2] == "[[" and text[-1] == "]" else text
