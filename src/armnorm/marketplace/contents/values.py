"""Every value that an expression may have, as far as it can spell the name of a file.

A text is a pattern. `ROOT` stands for the URL of the package's folder, `OWN_NAME` for the file name that ends a
template's own URL, and `HOLE` for whatever only the deployment knows.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from armnorm.diagnostics import Problem

HOLE, ROOT, OWN_NAME = "\0", "\1", "\2"
_NULL = "\5"
_MAX_CHOICES = 256
_MAX_TEXT_LENGTH = 16 * 2**20


class Doubt(IntEnum):
    """Why no deployment might ever ask for a text."""

    NONE = 0
    CHOICE = 1  # One of a parameter's values, so some customer will.
    GUARDED_CHOICE = 2  # A condition may rule this one out.
    GUESS = 3


class Text(NamedTuple):
    pattern: str
    doubt: Doubt = Doubt.NONE


Option: TypeAlias = "Text | dict[str, Value] | list[Value]"
Value: TypeAlias = tuple[Option, ...]

UNKNOWN: Value = (Text(HOLE),)
NULL: Value = (Text(_NULL),)


def text(pattern: str, doubt: Doubt = Doubt.NONE) -> Value:
    return (Text(pattern, doubt),)


def either(values: Iterable[Value]) -> Value:
    options = [option for value in values for option in value]
    if len(options) == 1:
        return (options[0],)
    texts = list(dict.fromkeys(option for option in options if type(option) is Text))
    objects = [option for option in options if type(option) is dict]
    arrays = [option for option in options if type(option) is list]
    if any(each is not objects[0] for each in objects):
        keys = dict.fromkeys(key for each in objects for key in each)
        objects = [{key: either(each[key] for each in objects if key in each) for key in keys}]
    if any(each is not arrays[0] for each in arrays):
        arrays = [[either(item for each in arrays for item in each)]]
    return (*(texts if len(texts) <= _MAX_CHOICES else _widened(texts)), *objects[:1], *arrays[:1])


def without_null(value: Value) -> Value:
    return tuple(option for option in value if not (type(option) is Text and option.pattern == _NULL))


def texts_of(value: Value) -> list[Text]:
    return [option for option in without_null(value) if type(option) is Text] or [Text(HOLE)]


def texts_within(value: Value, seen: set[int] | None = None) -> Iterator[Text]:
    """At any depth."""
    seen = set() if seen is None else seen
    for option in value:
        if isinstance(option, Text):
            yield option
        elif id(option) not in seen:  # Variables that hold each other twice would take exponential time.
            seen.add(id(option))
            for inner in _inside(option):
                yield from texts_within(inner, seen)


def is_located(value: Value) -> bool:
    return any(ROOT in each.pattern for each in texts_within(value))


def doubted(value: Value, doubt: Doubt) -> Value:
    return tuple(each._replace(doubt=max(each.doubt, doubt)) if type(each) is Text else each for each in value)


def guarded(value: Value) -> Value:
    return tuple(
        each._replace(doubt=Doubt.GUARDED_CHOICE) if type(each) is Text and each.doubt == Doubt.CHOICE else each
        for each in value
    )


def items_of(value: Value) -> Value:
    """Any one item of an array, or member of an object."""
    return either(inner for option in without_null(value) for inner in _inside(option))


def shuffled(*arrays: Value) -> Value:
    """An array of their items, in unknown places. One item stands for all."""
    return ([either(map(items_of, arrays))],)


def member(value: Value, key: Value) -> Value:
    keys = [each.pattern.lower() for each in texts_of(key)]
    if any(HOLE in each for each in keys):
        return doubted(items_of(value), Doubt.CHOICE) or UNKNOWN
    found: list[Value] = []
    for option in without_null(value):
        if isinstance(option, Text):
            found.append((option,) if ROOT in option.pattern else UNKNOWN)
        elif isinstance(option, dict):
            found += (option[each] for each in (*keys, HOLE) if each in option)
        elif option[1:]:
            found += (item for index, item in enumerate(option) if str(index) in keys)
        else:
            found += option
    return either(found) or UNKNOWN


def joined(parts: Iterable[Value]) -> Value:
    starts = [Text("")]
    for part in parts:
        ends = texts_of(part)
        if len(starts) * len(ends) > _MAX_CHOICES:
            starts, ends = (_widened(starts), ends) if is_located(part) else (starts, _widened(ends))
        # Two choices may be one and the same, so that not every pair can occur.
        least = Doubt.GUARDED_CHOICE if starts[1:] and ends[1:] else Doubt.NONE
        starts = [Text(a.pattern + b.pattern, max(a.doubt, b.doubt, least)) for a in starts for b in ends]
        if sum(len(each.pattern) for each in starts) > _MAX_TEXT_LENGTH:
            starts = _widened(starts)
            if len(starts[0].pattern) > _MAX_TEXT_LENGTH:
                raise Problem("ARM005", f"a text grows past {_MAX_TEXT_LENGTH // 2**20} MB")
    return either([tuple(starts)])


def resolved(base: Value, relative: Value) -> Value:
    """`uri()`. Marks that would end a URL in a command line are escaped."""
    found: list[Value] = []
    for end in texts_of(relative):
        if ROOT in end.pattern or re.match(r"[a-zA-Z][\w+.-]*:", end.pattern):
            found.append((end,))
            continue
        path = quote(end.pattern.strip().replace("\\", "/"), safe="/?#%" + HOLE)
        path += "/" if path.rpartition("/")[2] in (".", "..") else ""
        for start in texts_of(base):
            folder = start.pattern.partition("?")[0].rpartition("/")[0] + "/" if ROOT in start.pattern else HOLE
            way_up = "../" * folder.count("/") if path.startswith("/") else ""
            found.append(text(folder + way_up + path, max(start.doubt, end.doubt)))
    return either(found)


def _inside(option: Option) -> Iterable[Value]:
    return [(option,)] if isinstance(option, Text) else option.values() if isinstance(option, dict) else option


def _widened(texts: list[Text]) -> list[Text]:
    """One text that stands for many, and loses no URL of the package."""
    if not texts[1:]:
        return texts
    patterns = [each.pattern for each in texts]
    if located := [pattern for pattern in patterns if ROOT in pattern]:
        urls = dict.fromkeys(url for pattern in located for url in re.findall(rf"{ROOT}[^\s{ROOT}]*", pattern))
        return [Text(" ".join([*urls, located[0]]), max(Doubt.GUARDED_CHOICE, *(each.doubt for each in texts)))]
    start = _common_start(patterns)
    end = _common_start([pattern[len(start) :][::-1] for pattern in patterns])[::-1]
    return [Text(start + HOLE + end)]


def _common_start(patterns: list[str]) -> str:
    first, last = min(patterns), max(patterns)
    return first[: next((at for at, mark in enumerate(first) if mark != last[at]), len(first))]
