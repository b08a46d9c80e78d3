"""The functions that take a lambda."""

from collections.abc import Callable
from typing import Any

from armnorm.functions.characters import folded_key
from armnorm.functions.values import Failure, Undecided, as_dict, as_list, expect, known

_MAX_SORTED = 100


class Lambda:
    """`run` gets one value for each of the lambda's variables. What it raises passes through the function."""

    __slots__ = ("run", "variables")

    def __init__(self, variables: int, run: Callable[..., Any]) -> None:
        self.variables, self.run = variables, run


_ITSELF = Lambda(1, lambda item: item)


def _callable(function: Any, *counts: int) -> Callable[..., Any]:
    if not isinstance(known(function), Lambda) or function.variables not in counts:
        raise Failure(f"expected a lambda with {' or '.join(map(str, counts))} variable(s)")
    return lambda *values: function.run(*values[: function.variables])


def map_items(items: Any, function: Any) -> list[Any]:
    each = _callable(function, 1, 2)
    return [each(item, index) for index, item in enumerate(as_list(items))]


def filter_items(items: Any, function: Any) -> list[Any]:
    keep = _callable(function, 1, 2)
    return [item for index, item in enumerate(as_list(items)) if expect(keep(item, index), bool)]


def reduce_items(items: Any, value: Any, function: Any) -> Any:
    step = _callable(function, 2, 3)
    if isinstance(value, Lambda):
        raise Failure("the first value is a lambda")
    for index, item in enumerate(as_list(items)):
        value = step(value, item, index)
    return value


def sort_items(items: Any, function: Any) -> list[Any]:
    """Which pairs .NET compares is its own affair, so the lambda has to give one order for all of them."""
    precedes = _callable(function, 2)
    if len(as_list(items)) < 2:
        return list(items)
    if len(items) > _MAX_SORTED:
        raise Undecided

    def answer(first: Any, second: Any) -> bool | None:
        try:
            return bool(expect(precedes(first, second), bool))
        except Failure:
            return None

    answers = [[answer(first, second) for second in items] for first in items]
    pairs = [(one, other) for one in range(len(items)) for other in range(len(items)) if one != other]
    if all(answers[one][other] is None for one, other in pairs):
        raise Failure("the lambda fails, or returns no boolean")
    if any(None in row for row in answers):
        raise Undecided
    before = {(one, other) for one, other in pairs if answers[one][other] and not answers[other][one]}
    ranks = [sum((other, one) in before for other in range(len(items))) for one in range(len(items))]
    if any(((one, other) in before) != (ranks[one] < ranks[other]) for one, other in pairs):
        raise Undecided
    return [items[index] for index in sorted(range(len(items)), key=ranks.__getitem__)]


def group_by(items: Any, key: Any, value: Any = _ITSELF) -> dict[str, list[Any]]:
    key_of, value_of = _callable(key, 1), _callable(value, 1)
    groups: dict[str, tuple[str, list[Any]]] = {}
    for item in as_list(items):
        name = key_of(item)
        groups.setdefault(folded_key(name), (name, []))[1].append(value_of(item))
    return dict(groups.values())


def to_object(items: Any, key: Any, value: Any = _ITSELF) -> dict[str, Any]:
    groups = group_by(items, key, value)
    if len(groups) < len(items):
        raise Failure("two items have the same key")
    return {name: values[0] for name, values in groups.items()}


def map_values(holder: Any, function: Any) -> dict[str, Any]:
    each = _callable(function, 1)
    return {key: each(value) for key, value in as_dict(holder).items()}
