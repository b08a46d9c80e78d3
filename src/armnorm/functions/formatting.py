"""Values as text: `string`, `format` and `join`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from armnorm.functions.characters import MAX_TEXT, as_text, check_size, size
from armnorm.functions.values import (
    MAX_DIGITS,
    Failure,
    Undecided,
    Unknown,
    as_int,
    as_list,
    expect,
    is_integer,
    known,
    parts,
)

_FORMAT_ITEM = r"(?s)\{\{|\}\}|\{([0-9]+) *(?:, *(-?[0-9]+) *)?(?::([^{}]*))?\}|[^{}]+|."
_ALSO_ESCAPED = {0x85: r"\u0085", 0x2028: r"\u2028", 0x2029: r"\u2029"}


def scalar_text(value: Any) -> str:
    if isinstance(expect(value, str, int, bool), str):
        return as_text(value)
    if abs(value) >= 10**MAX_DIGITS:
        raise Undecided
    return str(value) if isinstance(value, bool) else int.__repr__(value)


def _float_text(number: float) -> str:
    """Only short decimals, which every .NET writes as Python does."""
    if not re.fullmatch(r"(?=.{,15}$)-?[0-9]+\.[0-9]+", text := float.__repr__(number)):
        raise Undecided
    return text


def to_string(value: Any) -> str:
    if not isinstance(expect(value, str, int, bool, list, dict), list | dict):
        return scalar_text(value)
    length = 0
    for part in parts(value):
        if isinstance(known(part), str | int | float):
            length += len(_float_text(part) if isinstance(part, float) else scalar_text(part))
        if length > MAX_TEXT:
            raise Undecided
    return as_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")).translate(_ALSO_ESCAPED))


def joined(pieces: Iterable[Any]) -> str:
    """Stops at the first piece that passes the limit."""
    kept, length = [], 0
    for piece in pieces:
        kept.append(text := scalar_text(piece))
        check_size(length := length + size(text))
    return "".join(kept)


def join(items: Any, separator: Any) -> str:
    """Unlike `concat` and `format`, it is not known to have a limit."""
    between, kept, length = as_text(separator), [], 0
    for item in as_list(items):
        kept.append(text := scalar_text(item))
        if (length := length + len(between) + len(text)) > MAX_TEXT + len(between):
            raise Undecided
    return as_text(between.join(kept))


def format_text(pattern: Any, *args: Any) -> str:
    return joined(format_pieces(pattern, args))


def format_pieces(pattern: Any, args: Sequence[Any]) -> Iterator[Any]:
    """The strings that `format` joins. An `Unknown` that has no width or style is passed on as it is."""
    for item in re.finditer(_FORMAT_ITEM, as_text(pattern)):
        index, width, style = item.groups("")
        if len(index) > 6 or len(width) > 6:
            raise Undecided
        if index:
            if int(index) >= len(args):
                raise Failure("the format names an argument that is not given")
            if style and pattern.startswith("}", item.end()):  # .NET's versions differ on whose brace that is.
                raise Undecided
            yield _formatted(args[int(index)], int(width or 0), style)
        elif item[0] in ("{", "}"):
            raise Failure("the format has a stray brace")
        else:
            yield item[0][0] if item[0] in ("{{", "}}") else item[0]


def _formatted(value: Any, width: int, style: str) -> Any:
    if isinstance(value, Unknown) and not width and not style:
        return value
    if style and is_integer(value):
        text = _styled(as_int(value), style)
    elif style and isinstance(value, float | list | dict):
        raise Undecided
    elif isinstance(value, list | dict):
        text = to_string(value).replace('"', "'")
    elif isinstance(value, float):
        text = _float_text(value).removesuffix(".0")
    else:
        text = "" if value is None else scalar_text(value)
    check_size(abs(width))
    padding = " " * (abs(width) - size(text))
    return padding + text if width > 0 else text + padding


def _styled(number: int, style: str) -> str:
    """Digits, hexadecimal and leading zeros. The other styles depend on the host's culture, or are rare."""
    if set(style) == {"0"}:
        style = f"D{len(style)}"
    if not re.fullmatch("[DdXx][0-9]{,3}", style):
        raise Undecided
    digits = int(style[1:] or 0)
    if style[0] in "Dd":
        return "-" * (number < 0) + str(abs(number)).zfill(digits)
    return format(number % 2**64, style[0]).zfill(digits)
