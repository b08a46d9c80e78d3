"""`json`. Of all that the engine reads beyond JSON, only single quotes are common in templates."""

import json
import re
from typing import Any

from armnorm.functions.characters import as_text
from armnorm.functions.numbers import finite
from armnorm.functions.values import MAX_DIGITS, Failure, Undecided

_MAX_DEPTH = 60
_NO_VALUE = r"[ \t\r\n]*(\Z|(?!true|false|null|undefined|new|NaN|Infinity)[A-Za-z])"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        raise Undecided
    return result


def _integer(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise Undecided
    return int(digits)


def _float(digits: str) -> float:
    return finite(float(digits))


def _check(value: Any, depth: int = 0) -> None:
    if isinstance(value, str):
        as_text(value)
    elif isinstance(value, list | dict):
        if depth > _MAX_DEPTH:
            raise Undecided
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth + 1)


def parse_json(source: Any) -> Any:
    if re.match(_NO_VALUE, text := as_text(source)):
        raise Failure("the text is not JSON")
    if '"' not in text and "\\" not in text:
        text = text.replace("'", '"')
    try:
        value = json.loads(
            text, strict=False, object_pairs_hook=_object, parse_int=_integer, parse_float=_float, parse_constant=_float
        )
    except ValueError:
        raise Undecided from None
    _check(value)
    return value
