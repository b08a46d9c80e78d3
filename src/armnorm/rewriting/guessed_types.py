"""arm-ttk guesses that an argument has the type of the one parameter that it names."""

from armnorm.expressions.nodes import Expr, call, get


def may_be_whole_parameter(text: str) -> bool:
    """arm-ttk excuses an argument that seems to take a part of the parameter, or to combine it with more."""
    after = (line.lower().partition("[")[2].partition("parameters(")[2] for line in text.split("\n"))
    return not any(mark in rest.rpartition("]")[0] for rest in after for mark in (").", "),", ")["))


def in_excused_form(argument: Expr) -> Expr:
    """The same value, in a form that arm-ttk excuses."""
    return get(call("createArray", argument), 0)
