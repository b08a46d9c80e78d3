"""How .NET sees a string: as UTF-16 units, and through a culture, which is only followed within ASCII."""

import re
from typing import Any

from armnorm.functions.values import Failure, Undecided, expect

MAX_TEXT = 131_072
_MAX_KEY = 1_000
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_BEFORE_DIGITS = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_RANKS = str.maketrans(_BEFORE_DIGITS, "".join(map(chr, range(len(_BEFORE_DIGITS)))))


def as_text(value: Any) -> str:
    """A string that has no half of a surrogate pair, and is within the length that every function accepts."""
    text: str = expect(value, str)
    if len(text) > MAX_TEXT or (not text.isascii() and (re.search("[\ud800-\udfff]", text) or size(text) > MAX_TEXT)):
        raise Undecided
    return text


def _units(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def size(text: str) -> int:
    return len(text) if text.isascii() else len(_units(text)) // 2


def cut(text: str, start: int, end: int) -> str:
    try:
        return _units(text)[2 * start : 2 * end].decode("utf-16-le")
    except UnicodeDecodeError:
        raise Undecided from None


def check_size(length: int) -> None:
    """For the functions that are known to enforce the limit."""
    if length > MAX_TEXT:
        raise Failure(f"the text has more than {MAX_TEXT:,} characters")


def folded(value: Any) -> str:
    """Equal for strings that differ only in case. A culture also ignores control characters, and joins CR to LF."""
    text: str = expect(value, str)
    if not text.isascii() or not (text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable()):
        raise Undecided
    return text.upper()


def folded_key(key: Any) -> str:
    """One key can be met a million times, so a long one is too much work."""
    if len(expect(key, str)) > _MAX_KEY:
        raise Undecided
    return folded(key)


def collated(text: str) -> tuple[str, str]:
    """Sorts as the invariant culture does: punctuation, digits, letters, and lower case first among equals."""
    if not text.isprintable():
        raise Undecided
    return folded(text).translate(_RANKS), text.swapcase()
