"""Values as text: `string`, `format`, `join`, and `json` for the way back."""

import json
import re
from collections.abc import Sequence
from typing import Any

from armnorm.evaluation.errors import Undecided
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.terms import is_op, text
from armnorm.evaluation.values import (
    Symbolic,
    carrying_secrets_of,
    expect,
    is_concrete,
    is_integer,
)

_FORMAT_ITEM = re.compile(r"\{\{|\}\}|\{([0-9]+) *(?:, *(-?[0-9]{1,6}) *)?(?::([^{}]*))?\}|[^{}]+|.", re.DOTALL)
# What Json.NET reads beyond JSON: comments, trailing commas, single quotes and bare keys.
_LENIENT = re.compile(
    r""""(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'|(//[^\n]*|/\*.*?\*/|,(?=\s*[\]}]))|([A-Za-z_$][\w$]*)(?=\s*:)""",
    re.DOTALL,
)


def _scalar(value: Any) -> Any:
    if isinstance(value, str | Symbolic):
        return value
    if isinstance(value, float):
        if "e" in repr(value):
            raise Undecided
        return repr(value).removesuffix(".0")
    return str(expect(value, int, bool))


def concatenated(values: Sequence[Any]) -> Any:
    joined = text(map(_scalar, values))
    return carrying_secrets_of(list(values), joined)


@builtin("string", derives=True)
def _string(value: Any) -> Any:
    if is_op(value, "text") or is_op(value, "string"):
        return value
    if not is_concrete(value):
        raise Undecided
    if isinstance(expect(value, str, int, bool, list, dict), list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _scalar(value)


@builtin("json", derives=True)
def parse_json(source: Any) -> Any:
    def strict(match: re.Match[str]) -> str:
        if match[1] is not None:
            return '"' + re.sub(r"""\\.|\"""", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), match[1]) + '"'
        return "" if match[2] else f'"{match[3]}"' if match[3] else match[0]

    if is_op(source, "string") and isinstance(source.args[0], list | dict):
        return source.args[0]
    return json.loads(_LENIENT.sub(strict, expect(source, str)), strict=False)


@builtin("join", derives=True)
def _join(items: Any, separator: Any) -> Any:
    return text([piece for item in expect(items, list) for piece in (expect(separator, str), _scalar(item))][1:])


@builtin("format", derives=True)
def _format(pattern: Any, *args: Any) -> Any:
    pieces = []
    for item in _FORMAT_ITEM.finditer(expect(pattern, str)):
        if item[1]:
            pieces.append(_formatted(args[int(item[1])], int(item[2] or 0), item[3] or ""))
        elif item[0] in ("{", "}"):
            raise ValueError
        else:
            pieces.append(item[0][0] if item[0] in ("{{", "}}") else item[0])
    return text(pieces)


def _formatted(value: Any, width: int, style: str) -> Any:
    if isinstance(value, list | dict):
        value = _string(value).replace('"', "'")
    result = (
        _number(value, style)
        if style and (is_integer(value) or isinstance(value, float))
        else _scalar("" if value is None else value)
    )
    if isinstance(result, Symbolic) and (width or style):
        raise Undecided
    return result.rjust(width).ljust(-width) if width else result


def _number(number: Any, style: str) -> str:
    """The common .NET number styles, for integers."""
    letter, digits = style[0], style[1:]
    if is_integer(number) and set(style) == {"0"}:
        letter, digits = "D", str(len(style))
    if not is_integer(number) or letter.upper() not in "DXNF" or not re.fullmatch("[0-9]{0,2}", digits):
        raise Undecided
    if letter in "Dd":
        return f"{'-' * (number < 0)}{abs(number):0{digits or 1}}"
    if letter in "Xx":
        return f"{number % 2**64:0{digits or 1}{letter}}"
    places = int(digits or 2)
    return f"{number:{',' if letter in 'Nn' else ''}}{'.' * bool(places)}{'0' * places}"
