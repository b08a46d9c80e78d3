"""Truth, comparison and arithmetic."""

import operator
import re
from collections.abc import Callable
from typing import Any

from armnorm.evaluation.errors import Failure, Undecided
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.terms import equals, may_be_null, negation
from armnorm.evaluation.values import Symbolic, expect

builtin("true")(lambda: True)
builtin("false")(lambda: False)
builtin("null")(lambda: None)
builtin("not")(negation)
builtin("equals")(equals)


@builtin("fail")
def _fail(message: Any) -> None:
    raise Failure("the template calls it")


@builtin("coalesce")
def _coalesce(first: Any, *rest: Any) -> Any:
    values = [value for value in (first, *rest) if value is not None]
    last = next((position for position, value in enumerate(values) if not may_be_null(value)), len(values) - 1)
    return Symbolic("coalesce", *values[: last + 1]) if last > 0 else values[0] if values else None


@builtin("bool")
def _bool(value: Any) -> bool:
    if isinstance(expect(value, str, int, bool), str):
        return ["false", "true"].index(value.strip().lower()) == 1
    return bool(value)


@builtin("int", derives=True)
def _int(value: Any) -> int:
    if isinstance(expect(value, str, int), str) and not re.fullmatch(r"\s*[+-]?[0-9]+\s*", value):
        raise ValueError
    return _in_range(int(value))


@builtin("float", derives=True)
def _float(value: Any) -> float:
    return float(expect(value, str, int, float))


def _in_range(number: int) -> int:
    if not -(2**63) <= number < 2**63:
        raise OverflowError
    return number


def _divide(left: int, right: int) -> int:
    """Towards zero, as .NET does."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _arithmetic(operation: Callable[[int, int], int]) -> Callable[[Any, Any], int]:
    return lambda left, right: _in_range(operation(expect(left, int), expect(right, int)))


def _sort_key(value: str) -> tuple[list[tuple[int, int, str]], str]:
    """.NET's invariant order, for ASCII: punctuation, digits, letters, and lower case first among equals."""
    if not (value.isascii() and value.isprintable()):
        raise Undecided
    return [(c.isalnum(), " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$".find(c), c.lower()) for c in value], value.swapcase()


def _comparison(operation: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def compare(left: Any, right: Any) -> bool:
        if isinstance(expect(left, int, float, str), str):
            return operation(_sort_key(left), _sort_key(expect(right, str)))
        return operation(left, expect(right, int, float))

    return compare


def _extreme(pick: Callable[[list[int]], int]) -> Callable[..., int]:
    return lambda *args: pick(
        [expect(n, int, float) for n in (args[0] if len(args) == 1 and isinstance(args[0], list) else args)]
    )


builtin("add", derives=True)(_arithmetic(operator.add))
builtin("sub", derives=True)(_arithmetic(operator.sub))
builtin("mul", derives=True)(_arithmetic(operator.mul))
builtin("div", derives=True)(_arithmetic(_divide))
builtin("mod", derives=True)(_arithmetic(lambda left, right: left - right * _divide(left, right)))
builtin("less")(_comparison(operator.lt))
builtin("lessOrEquals")(_comparison(operator.le))
builtin("greater")(_comparison(operator.gt))
builtin("greaterOrEquals")(_comparison(operator.ge))
builtin("min")(_extreme(min))
builtin("max")(_extreme(max))
