"""What ARM's functions do to possible values. A function that is not listed passes on the package's URLs."""

import json
import re
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from armnorm.marketplace.contents.values import (
    HOLE,
    NULL,
    OWN_NAME,
    ROOT,
    UNKNOWN,
    Doubt,
    Text,
    Value,
    doubted,
    either,
    guarded,
    items_of,
    joined,
    resolved,
    shuffled,
    text,
    texts_of,
    texts_within,
    without_null,
)

_WITHOUT_TEXT = frozenset(
    "and contains empty endswith equals guid indexof lastindexof length not or startswith uniquestring".split()  # noqa: SIM905
)


def result_of(name: str, args: list[Value]) -> Value:
    if name in _WITHOUT_TEXT:
        return UNKNOWN
    least, apply = _FUNCTIONS.get(name, (0, _passed_on))
    return apply(*args) if len(args) >= least else UNKNOWN


def literal(data: Any) -> Value:
    if type(data) is dict:
        return ({key.lower(): literal(inner) for key, inner in data.items()},)
    if type(data) is list:
        return ([literal(item) for item in data],)
    return NULL if data is None else text(str(data))


def _passed_on(*args: Value) -> Value:
    return either((each,) for arg in args for each in texts_within(arg) if ROOT in each.pattern) or UNKNOWN


def _part_of(whole: Value, *_: Value) -> Value:
    """A template's own URL is cut to find its folder. What is left of another URL cannot be told."""

    def part(each: Text) -> Value:
        if ROOT not in each.pattern:
            return UNKNOWN
        folder = text(each.pattern.rpartition("/")[0] + "/", Doubt.GUESS)
        return (each,) if each.pattern.endswith(OWN_NAME) else doubted((each, *folder), Doubt.GUESS)

    return either(part(each) if type(each) is Text else shuffled((each,)) for each in whole)


def _split(whole: Value, separator: Value, *_: Value) -> Value:
    if (mark := _constant(separator)) and not any(
        HOLE in each.pattern or ROOT in each.pattern for each in texts_of(whole)
    ):
        return either(([text(part, each.doubt) for part in each.pattern.split(mark)],) for each in texts_of(whole))
    return _part_of(whole)


def _concat(*args: Value) -> Value:
    return shuffled(*args) if any(map(_is_array, args)) else joined(args)


def _is_array(value: Value) -> bool:
    return any(type(option) is list for option in value)


def _format(form: Value, *args: Value) -> Value:
    def piece(token: str) -> Value:
        if not (place := re.fullmatch(r"\{(\d{1,4})([,:].*)?\}", token)):
            return text(token[0] if token in ("{{", "}}") else token)
        return args[int(place[1])] if int(place[1]) < len(args) and not place[2] else UNKNOWN

    forms = texts_of(form)
    filled = (joined(map(piece, re.split(r"(\{\{|\}\}|\{\d[^{}]*\})", each.pattern))) for each in forms)
    return either([*filled, *([_passed_on(*args)] if any(HOLE in each.pattern for each in forms) else [])])


def _replace(whole: Value, old: Value, new: Value, *_: Value) -> Value:
    wanted = _constant(old)

    def replaced(each: Text) -> Value:
        pattern, mark = each.pattern, wanted
        if OWN_NAME in pattern and (mark is None or mark.lower().endswith(".json")):
            mark = OWN_NAME
        if not mark or (mark not in pattern and HOLE in pattern):
            return either([(each,) if ROOT in pattern else UNKNOWN, _passed_on(new)])
        first, *rest = pattern.split(mark)
        return joined([text(first, each.doubt), *(part for after in rest for part in (new, text(after)))])

    return either(map(replaced, texts_of(whole)))


def _in_case(change: Callable[[str], str]) -> Callable[..., Value]:
    return lambda whole, *_: tuple(each._replace(pattern=change(each.pattern)) for each in texts_of(whole))


def _join(items: Value, separator: Value, *_: Value) -> Value:
    """The items in their order, in case they spell a path, and each by itself, in case they are a list."""
    arrays = [option for option in items if type(option) is list]
    in_order = (joined([part for item in array for part in (separator, item)][1:]) for array in arrays)
    return either([*(doubted(each, Doubt.GUESS) for each in in_order), _passed_on(items)])


def _create_object(*args: Value) -> Value:
    pairs = zip(args[::2], args[1::2], strict=False)
    return either(({(_constant(key) or HOLE).lower(): inner},) for key, inner in pairs) or ({},)


def _items(value: Value, *_: Value) -> Value:
    entry: Value = ({"key": UNKNOWN, "value": items_of(value)},)
    return ([entry],)


def _json(source: Value, *_: Value) -> Value:
    with suppress(ValueError):
        return literal(json.loads(_constant(source) or ""))
    return _passed_on(source)


def _base64_to_string(source: Value, *_: Value) -> Value:
    with suppress(ValueError):
        if written := _constant(source):
            return text(b64decode(written).decode(errors="replace"))
    return _passed_on(source)


def _item_at(index: int) -> Callable[..., Value]:
    return lambda value, *_: either(
        each[index] if type(each) is list and each else _passed_on((each,)) for each in value
    )


def _constant(value: Value) -> str | None:
    first, *others = texts_of(value)
    return None if others or HOLE in first.pattern or ROOT in first.pattern else first.pattern


def _any_of(*args: Value) -> Value:
    return either(args)


_FUNCTIONS: dict[str, tuple[int, Callable[..., Value]]] = {
    "array": (1, lambda value, *_: value if _is_array(value) else ([value],)),
    "base64": (1, _any_of),
    "base64tostring": (1, _base64_to_string),
    "coalesce": (1, lambda *args: either([*map(without_null, args[:-1]), args[-1]])),
    "concat": (1, _concat),
    "createarray": (0, lambda *items: (list(items),)),
    "createobject": (0, _create_object),
    "distinct": (1, shuffled),
    "filter": (1, lambda array, *_: shuffled(array)),
    "first": (1, _item_at(0)),
    "flatten": (1, lambda arrays, *_: shuffled(items_of(arrays))),
    "format": (1, _format),
    "if": (3, lambda _, *branches: guarded(either(branches))),
    "items": (1, _items),
    "join": (2, _join),
    "json": (1, _json),
    "last": (1, _item_at(-1)),
    "null": (0, lambda *_: NULL),
    "replace": (3, _replace),
    "shallowmerge": (1, lambda objects, *_: items_of(objects)),
    "skip": (1, _part_of),
    "sort": (1, lambda array, *_: shuffled(array)),
    "split": (2, _split),
    "string": (1, lambda value, *_: either((each,) if type(each) is Text else _passed_on((each,)) for each in value)),
    "substring": (1, _part_of),
    "take": (1, _part_of),
    "tolower": (1, _in_case(str.lower)),
    "toupper": (1, _in_case(str.upper)),
    "trim": (1, _in_case(str.strip)),
    "union": (1, _any_of),
    "uri": (2, lambda base, relative, *_: resolved(base, relative)),
    "uricomponent": (1, _any_of),
}
