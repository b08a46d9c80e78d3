"""Arithmetic, order, and conversion to numbers and booleans."""

import re
from collections.abc import Callable
from typing import Any

from armnorm.functions.characters import WHITE_SPACE, as_text, collated
from armnorm.functions.values import INT32, INT64, MAX_DIGITS, Failure, Undecided, as_int, expect

_MAX_RANGE = 10_000
_EXACT_AS_FLOAT = 2**53
_BLANKS = " \t\n\v\f\r"
_INFINITY = float("inf")


def _in_range(number: int) -> int:
    if not -INT64 <= number < INT64:
        raise Failure("an integer does not fit 64 bits")
    return number


def finite(number: float) -> float:
    """JSON has no form for the others."""
    if not abs(number) < _INFINITY:
        raise Undecided
    return number


def arithmetic(operation: Callable[[int, int], int]) -> Callable[[Any, Any], int]:
    return lambda left, right: _in_range(operation(_in_range(expect(left, int)), _in_range(expect(right, int))))


def quotient(left: int, right: int) -> int:
    """Rounds towards zero."""
    if not right:
        raise Failure("division by zero")
    return _in_range(abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1))


def remainder(left: int, right: int) -> int:
    return left - right * quotient(left, right)


def _number(value: Any) -> float:
    """One that compares the same as an integer and as a float."""
    if isinstance(expect(value, int, float), int) and abs(value) > _EXACT_AS_FLOAT:
        raise Undecided
    return finite(value)


def comparison(operation: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def compare(left: Any, right: Any) -> bool:
        if isinstance(expect(left, int, float, str), str):
            right = as_text(right)
            return operation(collated(as_text(left)), collated(right))
        return operation(_number(left), _number(right))

    return compare


def extreme(pick: Callable[[list[float]], float]) -> Callable[..., float]:
    def choose(first: Any, *rest: Any) -> float:
        numbers = [_number(value) for value in (first if isinstance(first, list) and not rest else (first, *rest))]
        if not numbers:
            raise Failure("the array is empty")
        result = pick(numbers)
        if any(isinstance(number, float) for number in numbers) and any(
            isinstance(number, int) and number == result for number in numbers
        ):
            raise Undecided  # The engine's versions differ on whether it stays an integer.
        if isinstance(result, float) and not result:  # Either of the two zeros.
            raise Undecided
        return result

    return choose


def range_of(start: Any, count: Any) -> list[int]:
    if not 0 <= as_int(count) <= _MAX_RANGE or as_int(start, INT32) + count > INT32:
        raise Failure(f"the count must be from 0 to {_MAX_RANGE:,}, and the items must fit 32 bits")
    if start + count == INT32:  # The engine accepts this, though its own message rules it out.
        raise Undecided
    return list(range(start, start + count))


def _numeral(value: Any, blanks: str = _BLANKS) -> str:
    """.NET ignores some NUL characters."""
    if len(text := as_text(value).strip(blanks)) > MAX_DIGITS or "\0" in text:
        raise Undecided
    return text


def to_int(value: Any) -> int:
    if not isinstance(expect(value, str, int), str):
        number: int = value
        return number
    if not re.fullmatch("[+-]?[0-9]+", text := _numeral(value)):
        raise Failure("the text is not an integer")
    return _in_range(int(text))


def to_float(value: Any) -> float:
    if not isinstance(expect(value, str, int, float), str):
        return float(_number(value))
    if re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?", text := _numeral(value)):
        return finite(float(text))
    if not text.isascii() or re.search("[0-9]|nan|infinity", text.lower()):
        raise Undecided
    raise Failure("the text is not a number")


def to_bool(value: Any) -> bool:
    if isinstance(expect(value, str, int, float, bool), str):
        if (word := _numeral(value, WHITE_SPACE).lower()) not in ("true", "false"):
            raise Failure("the text is not a boolean") if word.isascii() else Undecided
        return word == "true"
    return bool(finite(value) if isinstance(value, float) else value)
