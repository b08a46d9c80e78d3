"""Functions on strings alone."""

import re
from collections.abc import Callable
from typing import Any

from armnorm.functions.characters import MAX_TEXT, WHITE_SPACE, as_text, cut, folded, size
from armnorm.functions.formatting import scalar_text
from armnorm.functions.values import INT32, Failure, Undecided, as_int, expect

_MAX_PADDED = 16
_MAX_STEPS = 50_000_000


def recasing(change: Callable[[str], str]) -> Callable[[Any], str]:
    def recase(value: Any) -> str:
        if not (text := as_text(value)).isascii():
            others = re.sub("[\0-\x7f]+", "", text)
            if not (others.isprintable() and f"a{others}".islower() and f"A{others}".isupper()):
                raise Undecided  # Outside ASCII, only characters that have no case are safe.
        return change(text)

    return recase


def trim(value: Any) -> str:
    return as_text(value).strip(WHITE_SPACE)


def without_case(*values: Any) -> list[str]:
    texts = [as_text(value) for value in values]
    return [folded(text) for text in texts]


def starts_with(value: Any, start: Any) -> bool:
    text, wanted = without_case(value, start)
    return text.startswith(wanted)


def ends_with(value: Any, end: Any) -> bool:
    text, wanted = without_case(value, end)
    return text.endswith(wanted)


def like(value: Any, pattern: Any) -> bool:
    """`*` is the only wildcard, and cannot be escaped."""
    text, wanted = without_case(value, pattern)
    if text.endswith("\n"):  # A regular expression's `$` would match before it.
        raise Undecided
    if "*" not in wanted:
        return text == wanted
    first, *middle, last = wanted.split("*")
    position = len(first)
    for word in middle:
        if (position := text.find(word, position)) < 0:
            return False
        position += len(word)
    return text.startswith(first) and text[position:].endswith(last)


def replace(value: Any, old: Any, new: Any) -> str:
    text, old, new = as_text(value), as_text(old), as_text(new)
    if not old:
        raise Failure("the text to replace is empty")
    if size(text) + text.count(old) * size(new) >= MAX_TEXT:
        raise Undecided
    return text.replace(old, new)


def split(value: Any, separators: Any) -> list[str]:
    """Where several separators match, the first one given counts. An empty array means white space."""
    text = as_text(value)
    given = separators if isinstance(separators, list) else [separators]
    if sum(len(expect(each, str)) + 1 for each in given) * max(len(text), 1000) > _MAX_STEPS:
        raise Undecided
    choices = [each for each in given or WHITE_SPACE if as_text(each)]
    if len(choices) == 1:
        return text.split(choices[0])
    return re.split("|".join(map(re.escape, choices)), text) if choices else [text]


def substring(value: Any, start: Any, *length: Any) -> str:
    whole = size(text := as_text(value))
    end = as_int(start, INT32) + as_int(length[0], INT32) if length else whole
    if not 0 <= as_int(start, INT32) <= end <= whole:
        raise Failure("the index and length must lie within the string")
    return cut(text, start, end)


def pad_left(value: Any, width: Any, padding: Any = " ") -> str:
    text = scalar_text(expect(value, str, int))
    if not 0 < as_int(width) <= _MAX_PADDED or size(as_text(padding)) != 1:
        raise Failure(f"the width must be from 1 to {_MAX_PADDED}, and the padding one character")
    return str(padding * (width - size(text)) + text)
