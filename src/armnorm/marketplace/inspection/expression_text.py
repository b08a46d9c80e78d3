"""arm-ttk does not parse expressions. These give its answers, which go by the text."""

import re
from collections.abc import Iterator
from typing import Any

from armnorm.marketplace.inspection.powershell import Crash, member, searched_texts, truthy

SECURE_TYPES = ("securestring", "secureobject")

_NAMED = re.compile(r"(parameters|variables)\s*\(\s*'(.+?)'\s*\)", re.IGNORECASE)
_CALL = re.compile(r"(?<=[\[(,])\s*+(\w++)\s*+\(")
_PLAIN_STEPS = r"(?:\[\d+\])?(?:\.[^\s.\[\]]++(?:\[\d+\])?)*+"


def names_in(value: Any, function: str) -> list[str]:
    """The name in each `parameters('name')`, or the like, in `value`."""
    return [name for text in searched_texts(value) for _, name in _named(text, function)]


def _named(text: str, function: str) -> Iterator[tuple[int, str]]:
    return ((found.start(), found[2]) for found in _NAMED.finditer(text) if found[1].lower() == function)


def calls_in(text: str) -> list[str]:
    """The functions that `text` seems to call, in lower case."""
    return [name.lower() for name in _CALL.findall(text)]


def calls_list(json_text: str) -> bool:
    """Whether a string in `json_text` has a `list*` call after a bracket."""
    return any(
        found[1].lower().startswith("list") and _follows_bracket(json_text, found.start())
        for found in _CALL.finditer(json_text)
    )


def first_list_call_is_nested(json_text: str) -> bool:
    """As `calls_list`, but for the first call alone, and not if that opens its expression."""
    first = next((found for found in _CALL.finditer(json_text) if found[1].lower().startswith("list")), None)
    return first is not None and _follows_bracket(json_text, first.start() - 1)


def secure_parameters_in(json_text: str, template: Any) -> list[str]:
    """Only the first mention of each name is looked at."""
    first: dict[str, tuple[int, str]] = {}
    for start, name in _named(json_text, "parameters"):
        first.setdefault(name.lower(), (start, name))
    return [name for start, name in first.values() if is_secure(template, name) and _follows_bracket(json_text, start)]


def is_secure(template: Any, parameter: str) -> bool:
    return str(member(template, "parameters", parameter, "type")).lower() in SECURE_TYPES


def _follows_bracket(json_text: str, offset: int) -> bool:
    bracket = json_text.rfind("[", 0, offset)
    return bracket >= 0 and '"' not in json_text[bracket:offset].replace('\\"', "")


def looks_computed(value: Any) -> bool:
    """Whether `value` holds, between brackets, a call that only `.name` and `[0]` steps follow."""
    return any(next(_bracketed_calls(text), None) for text in searched_texts(value))


def _bracketed_calls(text: str) -> Iterator[tuple[str, str, str]]:
    """Each as its name, its arguments and its steps, from the last to end."""
    opened: list[int] = []
    pairs = []
    for mark in re.finditer("[()]", text):
        if mark[0] == "(":
            opened.append(mark.start())
        elif opened:
            pairs.append((opened.pop(), mark.end()))
    steps_then_end = re.compile(rf"({_PLAIN_STEPS})\]")
    for start, end in reversed(pairs):
        if steps := steps_then_end.match(text, end):
            word = re.split(r"\s", text[:start])[-1]
            if name := word.partition("[")[2]:
                yield name, text[start + 1 : end - 1], steps[1]


def followed(text: str, template: Any) -> Any:
    """One step through `[variables('name').key[0]]`. Any other text stays as it is."""
    function, arguments, steps = next(_bracketed_calls(text), ("", "", ""))
    name = re.match(r"\s*'([^']+)'", arguments)
    if not name or not truthy(section := member(template, function)):
        return text
    value = member(section, name[1])
    for index, key in re.findall(r"\[(\d+)\]|\.([^.\[]+)", steps):
        if key:
            value = member(value, key)
        elif type(value) is list:
            value = value[int(index)] if int(index) < len(value) else None
    if not truthy(value):
        raise Crash
    return value
