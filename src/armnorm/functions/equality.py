"""When two values are the same. Case counts, and so does `1` against `1.0`."""

from collections.abc import Hashable
from typing import Any

from armnorm.functions.values import MAX_PARTS, Undecided, Unknown, known, parts, type_name

_MAX_PAIRS = 200_000


def _same_float(first: float, second: float) -> bool:
    """Json.NET takes floats for equal that differ in their last bits, or by next to nothing."""
    if first != second and not abs(first - second) > (abs(first) + abs(second) + 10) * 1e-15:
        raise Undecided
    return first == second


class Comparer:
    """Compares values, until that has been too much work."""

    def __init__(self, *, key_order_counts: bool = False) -> None:
        self.key_order_counts = key_order_counts
        self.budget = MAX_PARTS

    def equal(self, first: Any, second: Any) -> bool:
        """One difference settles it, whatever else is unknown."""
        pending, is_certain = [(first, second)], True
        while pending:
            try:
                if not self._alike(*pending.pop(), pending):
                    return False
            except Undecided:
                is_certain = False
            if self.budget < 0:
                raise Undecided
        if not is_certain:
            raise Undecided
        return True

    def _alike(self, first: Any, second: Any, pending: list[tuple[Any, Any]]) -> bool:
        self.budget -= 1
        if isinstance(first, Unknown):
            return first.equals(second)
        if isinstance(second, Unknown):
            return second.equals(first)
        if type(first) is not type(second) and type_name(first) != type_name(second):
            return False
        if isinstance(first, str):
            self.budget -= len(first) // 1000
        if not isinstance(first, list | dict):
            return _same_float(first, second) if isinstance(first, float) else bool(first == second)
        if len(first) != len(second):
            return False
        self.budget -= len(first)
        if isinstance(first, list):
            pending += zip(first, second, strict=True)
        elif self.key_order_counts:
            pending += zip([*first, *first.values()], [*second, *second.values()], strict=True)
        elif [known(key) for key in first.keys() ^ second.keys()]:
            return False
        else:
            pending += ((value, second[key]) for key, value in first.items())
        return True

    def position(self, items: list[Any], wanted: Any) -> int:
        return next((at for at, item in enumerate(items) if self.equal(item, wanted)), -1)

    def is_among(self, items: list[Any], wanted: Any) -> bool:
        """One match settles it, whatever else is unknown."""
        is_certain = True
        for item in items:
            try:
                if self.equal(item, wanted):
                    return True
            except Undecided:
                if self.budget < 0:
                    raise
                is_certain = False
        if not is_certain:
            raise Undecided
        return False


def equals(first: Any, second: Any) -> bool:
    return Comparer().equal(first, second)


def _fingerprint(value: Any) -> Hashable:
    if isinstance(value, dict):
        return ("{}", *value, *map(_fingerprint, value.values()))
    if isinstance(value, list):
        return ("[]", *map(_fingerprint, value))
    return type_name(value), hex(value) if isinstance(value, int) else value  # Integers' hashes are easy to collide.


def without_repeats(items: list[Any]) -> list[Any]:
    """As in the engine's sets, two objects whose keys stand in another order are different."""
    if not any(isinstance(part, Unknown | float) for part in parts(items)):
        firsts: dict[Hashable, Any] = {}
        for item in items:
            firsts.setdefault(_fingerprint(item), item)
        return list(firsts.values())
    if len(items) ** 2 > _MAX_PAIRS:
        raise Undecided
    comparer = Comparer(key_order_counts=True)
    kept: list[Any] = []
    for item in items:
        if not comparer.is_among(kept, item):
            kept.append(item)
    return kept
