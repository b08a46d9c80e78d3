"""Asks at run time whether the root's caller left a parameter out."""

from armnorm.expressions.nodes import Expr, call, get, is_null, try_get


def was_left_out(name: str) -> Expr:
    """`deployment()` has what the caller gave, unless a link gave it. An `expression` hides whether it was null."""
    given = try_get(get(call("deployment"), "properties"), "parameters")
    entry = call("coalesce", try_get(given, name), call("createObject"))
    cannot_tell = call("or", is_null(given), call("contains", entry, "expression"))
    message = f"Cannot tell whether the parameter {name} was left out. Pass the parameters in the request, as values."
    is_empty = is_null(call("coalesce", try_get(entry, "value"), try_get(entry, "reference")))
    return call("if", cannot_tell, call("fail", message), is_empty)
