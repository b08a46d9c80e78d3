"""The functions that take a lambda. It arrives as a Python callable."""

from collections.abc import Callable
from functools import cmp_to_key
from typing import Any, TypeAlias

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.functions.collections import create_object
from armnorm.evaluation.values import expect

Lambda: TypeAlias = Callable[..., Any]


def _map(items: Any, each: Lambda) -> list[Any]:
    return [each(item, index) for index, item in enumerate(expect(items, list))]


def _filter(items: Any, keep: Lambda) -> list[Any]:
    return [items[index] for index, kept in enumerate(_map(items, keep)) if expect(kept, bool)]


def _reduce(items: Any, value: Any, step: Lambda) -> Any:
    for index, item in enumerate(expect(items, list)):
        value = step(value, item, index)
    return value


def _sort(items: Any, precedes: Lambda) -> list[Any]:
    return sorted(
        expect(items, list), key=cmp_to_key(lambda a, b: expect(precedes(b, a), bool) - expect(precedes(a, b), bool))
    )


def _to_object(items: Any, key: Lambda, value: Lambda = lambda item: item) -> dict[str, Any]:
    pairs = [part for item in expect(items, list) for part in (key(item), value(item))]
    if len({str(name).lower() for name in pairs[::2]}) < len(items):
        raise Failure("two items have the same key")
    return create_object(*pairs)


def _group_by(items: Any, key: Lambda, value: Lambda = lambda item: item) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    spelling: dict[str, str] = {}
    for item in expect(items, list):
        name = expect(key(item), str)
        groups.setdefault(spelling.setdefault(name.lower(), name), []).append(value(item))
    return groups


def _map_values(holder: Any, each: Lambda) -> dict[str, Any]:
    return {key: each(value) for key, value in expect(holder, dict).items()}


LAMBDA_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "map": _map,
    "filter": _filter,
    "reduce": _reduce,
    "sort": _sort,
    "toobject": _to_object,
    "groupby": _group_by,
    "mapvalues": _map_values,
}
