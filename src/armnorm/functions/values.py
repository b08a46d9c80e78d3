"""What the functions take and raise, and the checks of an argument's type."""

from collections.abc import Iterator
from typing import Any

MAX_DIGITS = 100
MAX_PARTS = 1_000_000  # Values share their parts, so a small template can describe a huge one.
INT32, INT64 = 2**31, 2**63
_TYPE_NAMES = {bool: "Boolean", int: "Integer", float: "Float", str: "String", list: "Array", dict: "Object"}


class Failure(Exception):
    """The engine fails here. The message never quotes an instance of a subclass, which might be a secret."""


class Undecided(Exception):
    """Only the engine can tell: the answer turns on an `Unknown`, on a detail of .NET, or on too much work."""


class Unknown:
    """Stands for any one JSON value, null included, at any depth. As a key, it is also a `str`.

    Its own evaluation is taken to succeed: a function may return a result that leaves it out.
    """

    __slots__ = ()

    def equals(self, other: Any) -> bool:
        """A subclass that knows more can answer."""
        raise Undecided


def type_name(value: Any) -> str:
    if isinstance(value, Unknown):
        raise Undecided
    if value is None:
        return "Null"
    return next((name for kind, name in _TYPE_NAMES.items() if isinstance(value, kind)), type(value).__name__)


def is_integer(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def expect(value: Any, *kinds: type) -> Any:
    """`value`, if it is of one of the types. A boolean is no integer."""
    if type(value) in kinds:
        return value
    found, wanted = type_name(value), [_TYPE_NAMES[kind] for kind in kinds]
    if found not in wanted:
        raise Failure(f"expected a value of type {' or '.join(wanted)}, found {found}")
    return value


def known(value: Any) -> Any:
    if isinstance(value, Unknown):
        raise Undecided
    return value


def as_list(value: Any) -> list[Any]:
    items: list[Any] = expect(value, list)
    return items


def as_dict(value: Any) -> dict[str, Any]:
    holder: dict[str, Any] = expect(value, dict)
    return holder


def as_int(value: Any, limit: int = INT64) -> int:
    """`json` makes integers past 64 bits, and the engine's versions differ on which functions take them."""
    number: int = expect(value, int)
    if not -INT64 <= number < INT64:
        raise Undecided
    if not -limit <= number < limit:
        raise Failure("an integer is out of range")
    return number


def parts(value: Any) -> Iterator[Any]:
    """The value, and each key, member and item below it."""
    pending, count = [value], 1
    while pending:
        yield (value := pending.pop())
        if isinstance(value, dict | list):
            if (count := count + len(value)) > MAX_PARTS:
                raise Undecided
            pending += [*value, *value.values()] if isinstance(value, dict) else value
