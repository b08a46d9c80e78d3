"""Arrays, and the functions that treat a string or an object like one."""

from typing import Any

from armnorm.functions.characters import as_text, cut, size
from armnorm.functions.equality import Comparer, without_repeats
from armnorm.functions.formatting import joined
from armnorm.functions.members import spelling_in
from armnorm.functions.strings import without_case
from armnorm.functions.values import INT32, MAX_PARTS, Undecided, as_int, as_list, expect, known


def array(value: Any) -> list[Any]:
    return value if isinstance(known(value), list) else [value]


def flatten(arrays: Any) -> list[Any]:
    if sum(len(as_list(items)) for items in as_list(arrays)) > MAX_PARTS:
        raise Undecided
    return [item for items in arrays for item in items]


def concat(*values: Any) -> Any:
    return flatten(list(values)) if any(isinstance(value, list) for value in values) else joined(values)


def distinct(items: Any) -> list[Any]:
    return without_repeats(as_list(items))


def length(value: Any) -> int:
    return size(value) if isinstance(expect(value, str, list, dict), str) else len(value)


def empty(value: Any) -> bool:
    return value is None or not expect(value, str, list, dict)


def contains(container: Any, item: Any) -> bool:
    if isinstance(expect(container, str, list, dict), list):
        return Comparer().is_among(container, item)
    if isinstance(container, dict):
        return spelling_in(container, expect(item, str)) is not None
    return as_text(item) in as_text(container)


def first(value: Any) -> Any:
    if isinstance(expect(value, str, list), str):
        return cut(as_text(value), 0, 1)
    return value[0] if value else None


def last(value: Any) -> Any:
    if isinstance(expect(value, str, list), str):
        return cut(as_text(value), max(0, size(value) - 1), INT32)
    return value[-1] if value else None


def _slice(value: Any, start: int, end: int) -> Any:
    return cut(as_text(value), start, end) if isinstance(expect(value, str, list), str) else value[start:end]


def take(value: Any, count: Any) -> Any:
    return _slice(value, 0, max(0, as_int(count, INT32)))


def skip(value: Any, count: Any) -> Any:
    return _slice(value, max(0, as_int(count, INT32)), INT32)


def index_of(container: Any, item: Any) -> int:
    if isinstance(expect(container, str, list), list):
        return Comparer().position(container, item)
    text, wanted = without_case(container, item)
    return text.find(wanted)


def last_index_of(container: Any, item: Any) -> int:
    if isinstance(expect(container, str, list), list):
        from_end = Comparer().position(container[::-1], item)
        return len(container) - 1 - from_end if from_end >= 0 else -1
    text, wanted = without_case(container, item)
    if not wanted:
        return max(0, len(text) - 1)
    from_end = text[::-1].find(wanted[::-1])  # `rfind` can take quadratic time.
    return len(text) - len(wanted) - from_end if from_end >= 0 else -1
