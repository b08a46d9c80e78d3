"""What arm-ttk cannot locate in a file's text. It counts braces with no regard for strings or comments."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from armnorm.diagnostics import Path
from armnorm.marketplace.inspection.documents import Document, Finding, Part, children
from armnorm.marketplace.inspection.powershell import key_of
from armnorm.reading.source import dump

_ASIDE_HINT = "remove it, or pack with --compact"
_BALANCE_HINT = "balance it within the string"


class Locator:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._obstacles: dict[Path, Finding | None] = {}
        self._swallowed: dict[Path, dict[str, str]] = {}

    def obstacle(self, keys: Path, start: Path = ()) -> Finding | None:
        """What keeps arm-ttk from finding the value at `keys`, when it sets out from `start`."""
        holder = self._document.value
        for end, key in enumerate(keys, 1):
            if end > len(start) and isinstance(key, str):
                if (place := keys[:end]) not in self._obstacles:
                    self._obstacles[place] = self._before(place, holder) or self._within(place, holder[key])
                if found := self._obstacles[place]:
                    return found
            holder = holder[key]
        return None

    def parameters(self, part: Part) -> tuple[set[Path], Finding | None]:
        """As much of the `parameters` section as arm-ttk sees, and what hides the rest."""
        if (key := key_of(part.value, "parameters")) is None:
            return set(), None
        keys, section = (*part.keys, key), part.value[key]
        if found := self._before(keys, part.value):
            return set(), found
        if (surplus := _surplus(section)) in (0, 1):  # One brace too many only makes the section longer.
            return {keys}, None
        ends_early = surplus < 0 and isinstance(section, dict)
        seen = takewhile(lambda name: not _surplus(section[name]), section if ends_early else ())
        return {(*keys, name) for name in seen}, self._within(keys, section)

    def _before(self, keys: Path, holder: dict[str, Any]) -> Finding | None:
        name, key = self._document.name, str(keys[-1])
        if type(holder[key]) is list and not keys[1:] and _is_first_array(key, holder):
            return None  # For an array that it cannot find, arm-ttk takes the first in the file.
        if not re.fullmatch(r"\w+", key):
            return Finding(name, keys, "a key with punctuation", "rename it")
        for aside in self._document.asides:
            # A member that is commented out whole reads like any other.
            if (*aside.holder, aside.before) == keys and not (":" in aside.text and aside.text.endswith(",")):
                return Finding(name, keys, "a comment", _ASIDE_HINT, line=aside.line)
        if type(holder[key]) is list and _bracket_surplus(holder[key]) > 0:
            return Finding(name, _cause(holder[key], keys, _bracket_surplus), "an unmatched bracket", _BALANCE_HINT)
        if keys[:-1] not in self._swallowed:
            self._swallowed[keys[:-1]] = _swallowed_members(holder)
        earlier = self._swallowed[keys[:-1]].get(key)
        return None if earlier is None else self._unbalanced((*keys[:-1], earlier), holder[earlier])

    def _within(self, keys: Path, value: Any) -> Finding | None:
        if type(value) is not list:
            return self._unbalanced(keys, value)
        for aside in self._document.asides:
            if aside.holder == keys:
                what = "a trailing comma" if aside.text == "," else "a comment"
                return Finding(self._document.name, keys, what, _ASIDE_HINT, line=aside.line)
        return next(filter(None, (self._unbalanced((*keys, at), item) for at, item in enumerate(value))), None)

    def _unbalanced(self, keys: Path, value: Any) -> Finding | None:
        if isinstance(value, dict) and _surplus(value):
            return Finding(self._document.name, _cause(value, keys), "an unmatched brace", _BALANCE_HINT)
        return None


def _is_first_array(key: str, holder: dict[str, Any]) -> bool:
    earlier = {other: holder[other] for other in takewhile(key.__ne__, holder)}
    return not re.search(rb'":\[[^\]]|\[\d+\]', dump(earlier))


def _swallowed_members(holder: dict[str, Any]) -> dict[str, str]:
    """The keys that follow an object with one opening brace too many, each with the key of that object."""
    names = list(holder)
    for position, name in enumerate(names[:-1]):
        if isinstance(holder[name], dict) and _surplus(holder[name]) == 1:
            return dict.fromkeys(names[position + 1 :], name)
    return {}


def _surplus(value: Any) -> int:
    text = dump(value)
    return text.count(b"{") - text.count(b"}")


def _bracket_surplus(value: Any) -> int:
    """arm-ttk takes a run of opening brackets for ARM's escape, and counts it as one."""
    text = dump(value, indent=True)
    return text.count(b"[") - len(re.findall(rb"\[(?=\[)", text)) - text.count(b"]")


def _cause(value: Any, keys: Path, surplus: Callable[[Any], int] = _surplus) -> Path:
    return next((_cause(child, (*keys, key), surplus) for key, child in children(value) if surplus(child)), keys)
