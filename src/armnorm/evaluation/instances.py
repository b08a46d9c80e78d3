"""What a symbolic value comes to, once values are chosen for what it is made from."""

from collections.abc import Callable
from typing import Any

from armnorm.evaluation.builtins import apply
from armnorm.evaluation.terms import choice, member, text
from armnorm.evaluation.values import Symbolic, as_key, is_op, key_value
from armnorm.functions import FUNCTIONS, Lambda

Values = dict[Symbolic, Any]


def with_values(value: Any, value_of: Callable[[Symbolic], Any]) -> Any:
    """Replaces each symbolic leaf and key."""
    if isinstance(value, dict):
        return {as_key(with_values(key_value(k), value_of)): with_values(item, value_of) for k, item in value.items()}
    if isinstance(value, list):
        return [with_values(item, value_of) for item in value]
    return value_of(value) if isinstance(value, Symbolic) else value


def instantiated(value: Any, values: Values) -> Any:
    """What `value` comes to, if the symbolic values in `values` are known."""
    known = dict(values)

    def value_of(term: Symbolic) -> Any:
        if term not in known:
            known[term] = computed(term)
        return known[term]

    def inner(part: Any) -> Any:
        return with_values(part, value_of)

    def as_lambda(term: Symbolic) -> Lambda:
        *variables, body = term.args
        return Lambda(
            len(variables), lambda *given: instantiated(body, values | dict(zip(variables, given, strict=True)))
        )

    def computed(term: Symbolic) -> Any:
        op, args = term.op, term.args
        if op == "if":
            return choice(inner(args[0]), lambda: inner(args[1]), lambda: inner(args[2]))
        if op in ("and", "or"):  # It stops at the first argument that settles it.
            rest = Symbolic(op, *args[1:]) if args[2:] else args[1]
            branches = (lambda: inner(rest), lambda: op == "or")
            return choice(inner(args[0]), *(branches if op == "and" else branches[::-1]))
        if op in ("get", "item"):  # It stands for `tryGet` too. A strict read is a risk of its own.
            return member(inner(args[0]), inner(args[1]), default=None)
        if op == "text":
            return text(apply("format", ["{0}", inner(arg)]) for arg in args)
        if op not in FUNCTIONS:
            return term
        return apply(op, [as_lambda(arg) if is_op(arg, "lambda") else inner(arg) for arg in args], lambda: list(args))

    return inner(value)
