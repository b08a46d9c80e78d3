"""Where a file has what plain JSON does not: arm-ttk reads comments as text, and stumbles on trailing commas."""

import json
import re
from typing import NamedTuple

from armnorm.diagnostics import Path

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PLAIN_JSON = rf'(?:[^"/,]++|{_STRING}|,(?!\s*+[\]}}]))*+'
_TOKEN = rf"{_STRING}|(?:(?://[^\r\n]*+|/\*.*?\*/)\s*+)++|[^\s:]"


class Aside(NamedTuple):
    """A run of comments, or a trailing comma, in the object or array at `holder`. `before` is the key it precedes."""

    holder: Path
    text: str
    line: int
    before: str | None = None


def asides_in(text: str) -> list[Aside]:
    """`text` must be JSON that ARM reads."""
    if re.fullmatch(_PLAIN_JSON, text, re.DOTALL):
        return []
    asides: list[Aside] = []
    keys: list[str | int] = []
    previous, follows_comment, line, counted = "", False, 1, 0
    for token in re.finditer(_TOKEN, text, re.DOTALL):
        mark = token[0][0]
        if mark == "/" or (mark in "]}" and previous == ","):
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            asides.append(Aside(tuple(keys[:-1]), token[0].rstrip() if mark == "/" else ",", line))
        if mark in "[{":
            keys.append(0 if mark == "[" else "")
        elif mark in "]}":
            keys.pop()
        elif mark == "," and isinstance(keys[-1], int):
            keys[-1] += 1
        elif mark == '"' and keys and previous in ("{", ",") and isinstance(keys[-1], str):
            keys[-1] = key = json.loads(token[0], strict=False)
            if follows_comment:
                asides[-1] = asides[-1]._replace(before=key)
        if not (follows_comment := mark == "/"):
            previous = mark
    return asides
