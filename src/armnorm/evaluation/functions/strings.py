"""Functions on strings."""

import re
from collections.abc import Callable
from typing import Any

from armnorm.evaluation.errors import Inconclusive, Undecided
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.terms import in_each_branch, is_marker, is_op, parts_of, text
from armnorm.evaluation.values import MAX_TEXT, Symbolic, expect

_WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def _recasing(name: str, change: Callable[[str], str]) -> Callable[[Any], Any]:
    def recase(value: Any) -> Any:
        if is_op(value, "text"):
            return text(recase(part) if isinstance(part, str) else Symbolic(name, part) for part in value.args)
        # .NET maps one character to one, so it leaves alone what would grow.
        return "".join(changed if len(changed := change(old)) == 1 else old for old in expect(value, str))

    return recase


builtin("toLower", derives=True)(_recasing("tolower", str.lower))
builtin("toUpper", derives=True)(_recasing("toupper", str.upper))
builtin("trim", derives=True)(lambda value: expect(value, str).strip(_WHITE_SPACE))
builtin("endsWith")(lambda value, end: expect(value, str).lower().endswith(expect(end, str).lower()))


@builtin("startsWith")
def _starts_with(value: Any, start: Any) -> Any:
    if is_op(value, "if") and isinstance(start, str):
        return in_each_branch(value, lambda branch: _starts_with(branch, start))
    known = parts_of(value)[0]
    if isinstance(value, Symbolic) and not (isinstance(known, str) and len(known) >= len(expect(start, str))):
        return False if is_marker(start) else Symbolic("startswith", value, start)
    return expect(known, str).lower().startswith(expect(start, str).lower())


@builtin("replace", derives=True)
def _replace(value: Any, old: Any, new: Any) -> str:
    if not expect(old, str):
        raise ValueError
    if expect(value, str).count(old) * len(expect(new, str)) > MAX_TEXT:
        raise Inconclusive(f"a string has more than {MAX_TEXT:,} characters")
    return str(value.replace(old, new))


@builtin("split", derives=True)
def _split(value: Any, separators: Any) -> list[str]:
    choices = [expect(each, str) for each in (separators if isinstance(separators, list) else [separators])]
    if not any(choices):
        return [expect(value, str)]
    return re.split("|".join(re.escape(each) for each in choices if each), expect(value, str))


@builtin("substring", derives=True)
def _substring(value: Any, start: Any = 0, length: Any = None) -> str:
    size = len(expect(value, str))
    end = size if length is None else expect(start, int) + expect(length, int)
    if not 0 <= expect(start, int) <= end <= size:
        raise IndexError
    return str(value[start:end])


@builtin("padLeft", derives=True)
def _pad_left(value: Any, width: Any, padding: Any = " ") -> str:
    if expect(width, int) > 1_000_000:
        raise Undecided
    if width < 0:
        raise ValueError
    return str(expect(value, str, int)).rjust(width, expect(padding, str))
