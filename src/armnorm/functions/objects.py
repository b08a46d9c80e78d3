"""Objects, and `union` and `intersection`, which take arrays too."""

from collections.abc import Callable
from typing import Any

from armnorm.functions.characters import folded_key
from armnorm.functions.equality import Comparer, without_repeats
from armnorm.functions.sequences import flatten
from armnorm.functions.values import MAX_PARTS, Failure, Undecided, Unknown, as_dict, as_list, expect, known, type_name


def create_object(*args: Any) -> dict[str, Any]:
    if len(args) % 2:
        raise Failure("a key has no value")
    result = {expect(key, str): value for key, value in zip(args[::2], args[1::2], strict=True)}
    if 2 * len(result) < len(args):
        raise Failure("a key is given twice")
    return result


def object_keys(holder: Any) -> list[str]:
    """By code point, in upper case."""
    return sorted(holder, key=folded_key) if len(as_dict(holder)) > 1 else list(holder)


def items(holder: Any) -> list[dict[str, Any]]:
    return [{"key": key, "value": holder[key]} for key in object_keys(holder)]


def shallow_merge(objects: Any) -> dict[str, Any]:
    """A key keeps its first place and spelling, and takes its last value."""
    if sum(len(as_dict(holder)) for holder in as_list(objects)) > MAX_PARTS:
        raise Undecided
    spelling: dict[str, str] = {}
    return {spelling.setdefault(folded_key(key), key): value for holder in objects for key, value in holder.items()}


def _undecided(old: Any, new: Any) -> Any:
    raise Undecided


def deep_merge(objects: list[Any], merge_unknown: Callable[[Any, Any], Any] = _undecided) -> dict[str, Any]:
    """`union`. A key keeps its first place, and takes its last spelling and its last value that is not null.

    `merge_unknown` gives the value of a key that has two, of which one is `Unknown` and neither null.
    """
    budget = MAX_PARTS

    def merge_objects(holders: list[dict[str, Any]]) -> dict[str, Any]:
        nonlocal budget
        entries: dict[str, tuple[str, Any]] = {}
        for holder in holders:
            spelling = {folded_key(key): key for key in holder}
            # Keys of one object that differ only in case are shuffled by the way .NET reuses a dictionary's slots.
            if (budget := budget - len(holder) - 1) < 0 or len(spelling) < len(holder):
                raise Undecided
            for name, key in spelling.items():
                entries[name] = key, merge(entries[name][1], holder[key]) if name in entries else holder[key]
        return dict(entries.values())

    def merge(old: Any, new: Any) -> Any:
        if old is None or new is None:
            return new if old is None else old
        if isinstance(old, Unknown) or isinstance(new, Unknown):
            return merge_unknown(old, new)
        if (isinstance(old, list | dict) or isinstance(new, list | dict)) and type_name(old) != type_name(new):
            raise Failure(f"a member of type {type_name(old)} cannot be merged with one of type {type_name(new)}")
        return merge_objects([old, new]) if isinstance(old, dict) else new

    return merge_objects([as_dict(holder) for holder in objects])


def union(*values: Any) -> Any:
    if isinstance(expect(values[0], list, dict), dict):
        return deep_merge(list(values))
    return without_repeats(flatten(list(values)))


def intersection(first: Any, *rest: Any) -> Any:
    """Keys are compared with their case, and the order of keys counts within a value."""
    if sum(len(expect(value, list, dict)) for value in (first, *rest)) > MAX_PARTS:
        raise Undecided
    strict, loose = Comparer(key_order_counts=True), Comparer()
    if isinstance(expect(first, list, dict), dict):
        for other in [as_dict(other) for other in rest]:
            shared = {known(key) for key in first} & {known(key) for key in other}
            first = {key: value for key, value in first.items() if key in shared and strict.equal(value, other[key])}
        return first
    kept = without_repeats(first)
    for array in [as_list(other) for other in rest]:
        kept = [item for item in kept if loose.is_among(array, item)]
        if not all(strict.is_among(array, item) for item in kept):  # For arrays, that has not been seen.
            raise Undecided
    return kept
