"""How PowerShell treats JSON values. arm-ttk's verdicts often turn on it."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

# A piped object is searched by the first of these members that it has, and only otherwise as a whole.
_SEARCHED_MEMBERS = ("input", "match", "inputobject", "text", "matches", "value")


class Crash(Exception):
    """The test itself would fail at this value, and arm-ttk counts that against the offer."""


def key_of(holder: Any, name: str) -> str | None:
    if not isinstance(holder, dict):
        return None
    if name in holder:
        return name
    name = name.lower()
    return next((key for key in holder if key.lower() == name), None)


def member(value: Any, *names: str) -> Any:
    """Ignores case, forgives what is missing, and reaches into each item of an array."""
    for name in names:
        if type(value) is list:
            found = [each for item in value for each in items(member(item, name))]
            value = found if found[1:] else next(iter(found), None)
        else:
            value = None if (key := key_of(value, name)) is None else value[key]
    return value


def members(value: Any, *names: str) -> Iterable[tuple[str, Any]]:
    return holder.items() if isinstance(holder := member(value, *names), dict) else ()


def items(value: Any) -> list[Any]:
    return value if type(value) is list else [] if value is None else [value]


def truthy(value: Any) -> bool:
    if type(value) is list and len(value) == 1:
        return truthy(value[0])
    return isinstance(value, dict) or bool(value)


def text_of(value: Any) -> str:
    """Only the first level of an object or an array shows in its text."""
    if isinstance(value, dict):
        return f"@{{{'; '.join(f'{key}={_flat_text(each)}' for key, each in value.items())}}}" if value else ""
    return " ".join(map(_flat_text, value)) if type(value) is list else _flat_text(value)


def _flat_text(value: Any) -> str:
    return "System.Object[]" if type(value) is list else "" if value is None or isinstance(value, dict) else str(value)


def is_one_of(value: Any, *lower_texts: str) -> bool:
    return type(value) is str and value.lower() in lower_texts


def equal(left: Any, right: Any) -> bool:
    """The right side is converted to the type of the left."""
    if type(left) is bool:
        return left == truthy(right)
    if isinstance(left, int | float) and type(right) is bool:
        return left == right
    return isinstance(left, str | int | float) and text_of(left).lower() == text_of(right).lower()


def like(value: Any, wildcard: str) -> bool:
    """Names and values enter arm-ttk's wildcards unescaped, so a bracket in one opens a set of characters."""
    for letters, end in re.findall(r"\[(.?[^\]]*)(\]?)", wildcard, re.DOTALL):
        if not end or any(low > high for low, high in re.findall("(.)-(.)", letters)):
            raise Crash
    return any(
        fnmatchcase(text_of(each).lower(), wildcard.lower()) for each in (value if type(value) is list else [value])
    )


def searched_texts(value: Any) -> list[str]:
    """What arm-ttk searches when it is handed `value`. It cannot take null or an empty text."""
    return [text for item in (value if type(value) is list else [value]) for text in _texts_of_item(item)]


def _texts_of_item(item: Any) -> list[str]:
    if key_of(item, "pattern") or key_of(item, "expression"):
        raise Crash
    if key := next(filter(None, (key_of(item, name) for name in _SEARCHED_MEMBERS)), None):
        texts = item[key] if type(item[key]) is list else [item[key]]
        if not texts or None in texts or "" in texts:
            raise Crash
        return [text for text in texts if type(text) is str]
    if not (text := text_of(item)):
        raise Crash
    return [text]
