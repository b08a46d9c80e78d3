"""Arrays and objects, and the functions that treat a string like an array."""

from itertools import pairwise
from typing import Any

from armnorm.evaluation.errors import Failure, Undecided
from armnorm.evaluation.functions.formatting import concatenated
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.terms import (
    equal,
    equals,
    in_each_branch,
    is_never_empty,
    is_op,
    may_have_key,
    member,
    parts_of,
)
from armnorm.evaluation.values import (
    MISSING,
    Symbolic,
    UnknownKey,
    as_key,
    bounded,
    canonical,
    carrying_secrets_of,
    expect,
    is_concrete,
    is_integer,
    key_value,
    lookup,
)

_MAX_RANGE = 10_000


def _part_of(whole: Any, part: Any) -> Any:
    return carrying_secrets_of(whole, part) if isinstance(whole, str) else part


def _index_in(items: list[Any], wanted: Any) -> int:
    return next((position for position, item in enumerate(items) if equal(item, wanted)), -1)


builtin("createArray")(lambda *items: list(items))
builtin("array")(lambda value: value if isinstance(expect(value, object), list) else [value])
builtin("objectKeys")(lambda value: [key_value(key) for key in _sorted_keys(value)])
builtin("items")(lambda value: [{"key": key_value(key), "value": value[key]} for key in _sorted_keys(value)])


def _sorted_keys(holder: Any) -> list[str]:
    """By code point, in upper case. A symbolic key sorts by its literal start, if that settles it."""
    starts = {
        key: start.upper() if isinstance(start := parts_of(key_value(key))[0], str) else ""
        for key in expect(holder, dict)
    }
    keys = sorted(holder, key=starts.__getitem__)
    if any(
        isinstance(key, UnknownKey) and starts[following].startswith(starts[key]) for key, following in pairwise(keys)
    ):
        raise Undecided
    return keys


@builtin("createObject")
def create_object(*args: Any) -> dict[str, Any]:
    keys = [as_key(key) for key in args[::2]]
    if len(set(keys)) < len(keys):
        raise Failure("a key is given twice")
    return dict(zip(keys, args[1::2], strict=True))


@builtin("concat")
def _concat(first: Any, *rest: Any) -> Any:
    args = (first, *rest)
    if any(isinstance(arg, list) for arg in args):
        return bounded([item for arg in args for item in expect(arg, list)])
    if all(isinstance(arg, Symbolic) and arg.op != "text" for arg in args):
        raise Undecided
    return bounded(concatenated(args))


@builtin("length")
def _length(value: Any) -> Any:
    if is_op(value, "if"):
        return in_each_branch(
            value, lambda branch: Symbolic("length", branch) if isinstance(branch, Symbolic) else _length(branch)
        )
    if is_op(value, "map") or (is_op(value, "range") and isinstance(value.args[1], Symbolic)):
        return value.args[1] if value.op == "range" else Symbolic("length", value.args[0])
    return (
        len(value.encode("utf-16-le", "surrogatepass")) // 2
        if isinstance(value, str)
        else len(expect(value, list, dict, str))
    )


@builtin("empty")
def empty(value: Any) -> Any:
    if is_op(value, "if"):
        return in_each_branch(value, empty)
    if isinstance(value, Symbolic):
        return False if is_never_empty(value) or value.known else Symbolic("empty", value)
    return value is None or not expect(value, str, list, dict)


@builtin("contains")
def _contains(container: Any, item: Any) -> bool:
    if isinstance(container, Symbolic) and isinstance(item, str) and lookup(container.known, item) is not MISSING:
        return True
    if isinstance(expect(container, str, list, dict), list):
        return any(equals(other, item) is True for other in container) or _index_in(container, item) >= 0
    if isinstance(container, str):
        return expect(item, str) in container
    if lookup(container, as_key(item)) is not MISSING:
        return True
    if container and may_have_key(container, expect(item, str)):
        raise Undecided
    return False


@builtin("first")
def _first(value: Any) -> Any:
    return _part_of(value, value[:1]) if isinstance(expect(value, str, list), str) else value[0] if value else None


@builtin("last")
def _last(value: Any) -> Any:
    return _part_of(value, value[-1:]) if isinstance(expect(value, str, list), str) else value[-1] if value else None


@builtin("take")
def _take(value: Any, count: Any) -> Any:
    if is_op(value, "text") and isinstance(start := value.args[0], str) and is_integer(count) and count <= len(start):
        return carrying_secrets_of(value, start[: max(0, count)])
    return _part_of(value, expect(value, str, list)[: max(0, expect(count, int))])


@builtin("skip")
def _skip(value: Any, count: Any) -> Any:
    return _part_of(value, expect(value, str, list)[max(0, expect(count, int)) :])


@builtin("indexOf")
def _index_of(container: Any, item: Any) -> int:
    if isinstance(expect(container, str, list), list):
        return _index_in(container, item)
    return int(container.lower().find(expect(item, str).lower()))


@builtin("lastIndexOf")
def _last_index_of(container: Any, item: Any) -> int:
    if isinstance(expect(container, str, list), list):
        return len(container) - 1 - found if (found := _index_in(container[::-1], item)) >= 0 else -1
    return min(int(container.lower().rfind(expect(item, str).lower())), max(0, len(container) - 1))


@builtin("range", derives=True)
def _range(start: Any, count: Any) -> list[int]:
    if not 0 <= expect(count, int) <= _MAX_RANGE or expect(start, int) + count > 2**31:
        raise ValueError
    return list(range(start, start + count))


@builtin("flatten")
def _flatten(arrays: Any) -> Any:
    return bounded([item for array in expect(arrays, list) for item in expect(array, list)])


@builtin("distinct")
def _distinct(items: Any) -> list[Any]:
    if is_concrete(expect(items, list)):
        firsts: dict[Any, Any] = {}
        for item in items:
            firsts.setdefault(canonical(item), item)
        return list(firsts.values())
    result: list[Any] = []
    for item in items:
        if _index_in(result, item) < 0:
            result.append(item)
    return result


def _merged(objects: list[Any], *, deep: bool) -> dict[str, Any]:
    result: dict[str, Any] = {}
    spelling: dict[str, str] = {}
    for key, value in (pair for holder in objects for pair in expect(holder, dict).items()):
        known = spelling.get(key.lower(), key)
        old = result.get(known)
        if deep and value is None and known in result:  # To union(), null is no value.
            continue
        if deep and known != key:
            del result[known]
        spelling[key.lower()] = key = key if deep else known
        if deep and isinstance(old, dict | Symbolic) and isinstance(value, dict | Symbolic):
            both_known = isinstance(old, dict) and isinstance(value, dict)
            value = _merged([old, value], deep=True) if both_known else Symbolic("merge", old, value)
        result[key] = value
    if any(may_have_key(result, key) for key in result if not isinstance(key, UnknownKey)):
        raise Undecided
    return result


@builtin("union")
def _union(first: Any, second: Any, *rest: Any) -> Any:
    values = [first, second, *rest]
    if isinstance(expect(first, list, dict), dict):
        return _merged(values, deep=True)
    return _distinct(_flatten(values))


builtin("shallowMerge")(lambda objects: _merged(expect(objects, list), deep=False))


@builtin("intersection")
def _intersection(first: Any, second: Any, *rest: Any) -> Any:
    if isinstance(expect(first, list, dict), list):
        return [
            item
            for item in _distinct(first)
            if all(_index_in(expect(other, list), item) >= 0 for other in (second, *rest))
        ]
    others = [expect(other, dict) for other in (second, *rest)]
    return {
        key: value for key, value in first.items() if all(key in other and equal(other[key], value) for other in others)
    }


def try_get(base: Any, key: Any, *further: Any) -> Any:
    """Only the first key is forgiven. If it finds nothing, the others are not tried."""
    value = member(base, key, default=None)
    if further and is_op(value, "if"):
        return in_each_branch(value, lambda branch: try_get([branch], 0, *further))
    for key in further if value is not None else ():
        value = member(value, key)
    return value


builtin("tryGet")(try_get)


@builtin("indexFromEnd")
def _index_from_end(items: Any, count: Any) -> Any:
    return member(items, len(expect(items, list)) - expect(count, int))


@builtin("tryIndexFromEnd")
def _try_index_from_end(items: Any, count: Any, *further: Any) -> Any:
    return None if items is None else try_get(items, len(expect(items, list)) - expect(count, int), *further)
