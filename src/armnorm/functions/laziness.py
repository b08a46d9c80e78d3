"""The functions that evaluate only the arguments that they need.

That goes for failures alone. ARM makes a `reference()` or `list*()` call in a skipped argument all the same, unless
it is in a branch of an `if` whose test is known before deployment.
"""

from collections.abc import Callable, Sequence
from typing import Any

from armnorm.functions.values import expect, known

LAZY = frozenset({"if", "and", "or", "coalesce"})


def branch_taken(test: Any) -> int:
    """The position of the argument that `if` returns."""
    return 1 if expect(test, bool) else 2


def settles(name: str, value: Any) -> bool:
    """Whether `and`, `or` or `coalesce` stops at this argument. It returns that one, or else its last."""
    return known(value) is not None if name == "coalesce" else bool(expect(value, bool) == (name == "or"))


def chosen(name: str, args: Sequence[Any], evaluate: Callable[[Any], Any] = lambda value: value) -> Any:
    if name == "if":
        return evaluate(args[branch_taken(evaluate(args[0]))])
    for arg in args[:-1]:
        if settles(name, value := evaluate(arg)):
            return value
    if name == "coalesce":
        return evaluate(args[-1]) if args else None
    return expect(evaluate(args[-1]), bool)
