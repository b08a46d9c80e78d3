"""`.name`, `[index]`, and the functions that do the same."""

from typing import Any

from armnorm.functions.characters import folded_key
from armnorm.functions.values import (
    INT32,
    Failure,
    Undecided,
    as_int,
    as_list,
    expect,
    is_integer,
    known,
    type_name,
)


def spelling_in(holder: dict[str, Any], key: str) -> str | None:
    """The key as it is given or, failing that, the first that differs only in case."""
    if key in holder:
        return key
    if not holder:
        return None
    wanted = folded_key(key)
    matches = [name for name in holder if folded_key(name) == wanted]
    return matches[0] if matches else None


def member(base: Any, key: Any) -> Any:
    """`base[key]` and `base.key`."""
    known(key)
    if isinstance(base, dict) and isinstance(key, str):
        if (name := spelling_in(base, key)) is None:
            raise Failure(f"the property '{key}' does not exist" if type(key) is str else "the property does not exist")
        return base[name]
    if isinstance(base, list) and is_integer(key):
        if not 0 <= as_int(key) < len(base):
            raise Failure(f"the index {key} does not exist" if type(key) is int else "the index does not exist")
        return base[key]
    raise Failure(f"a value of type {type_name(base)} cannot be indexed by one of type {type_name(key)}")


def _is_position(key: Any) -> bool:
    """Bicep writes the `[^1]` of `x.?a[^1]` as `{"value": 1, "fromEnd": true}`, and a plain index without `fromEnd`."""
    if not isinstance(key, dict):
        return False
    if key.keys() - {"fromEnd"} != {"value"} or not is_integer(key["value"]):
        raise Undecided
    if not isinstance(key.get("fromEnd", False), bool):
        raise Undecided
    return True


def _step(value: Any, key: Any) -> Any:
    if not _is_position(key):
        return member(value, key)
    try:
        return (index_from_end if key.get("fromEnd") else member)(value, key["value"])
    except Failure:  # Whether it forgives this has not been seen.
        raise Undecided from None


def _followed(value: Any, keys: tuple[Any, ...]) -> Any:
    """Only the first key of `tryGet` is forgiven. If it finds nothing or null, the others are not tried."""
    if value is None:
        if not all(isinstance(known(key), str) or is_integer(key) or _is_position(key) for key in keys):
            raise Undecided
        return None
    for key in keys:
        value = _step(value, key)
    return value


def try_get(base: Any, key: Any, *further: Any) -> Any:
    if isinstance(key, dict):
        raise Undecided
    value = None
    if isinstance(expect(key, str, int), str):
        if isinstance(known(base), dict) and (name := spelling_in(base, key)) is not None:
            value = base[name]
    elif isinstance(known(base), list) and 0 <= key < len(base):
        value = base[key]
    return _followed(value, further)


def index_from_end(items: Any, count: Any) -> Any:
    if not 0 < as_int(count) <= len(as_list(items)):
        raise Failure("the index does not exist")
    return items[-count]


def try_index_from_end(items: Any, count: Any, *further: Any) -> Any:
    is_array = isinstance(known(items), list)
    if not (-INT32 <= count < INT32 if is_integer(count) else is_array and isinstance(known(count), str | None)):
        raise Undecided
    is_found = is_array and is_integer(count) and 0 < count <= len(items)
    try:
        return _followed(items[-count] if is_found else None, further)
    except Failure:  # Whether it forgives a later key has not been seen.
        raise Undecided from None
