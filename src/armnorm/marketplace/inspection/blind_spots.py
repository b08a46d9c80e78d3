"""What arm-ttk cannot locate in a file's text. It counts brackets with no regard for strings or comments."""

import re
from typing import Any

from armnorm.diagnostics import Path
from armnorm.marketplace.inspection.documents import Document, Finding, Part, children, section_of
from armnorm.reading.source import dump

_ASIDE_HINT = "remove it, or pack with --compact"
_BALANCE_HINT = "balance it within the string"


class Locator:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._obstacles: dict[Path, Finding | None] = {}

    def obstacle(self, keys: Path, start: Path = ()) -> Finding | None:
        """What keeps arm-ttk from finding the value at `keys`, when it sets out from `start`."""
        value = self._document.value
        for end, key in enumerate(keys, 1):
            value = value[key]
            if end > len(start) and isinstance(key, str):
                if keys[:end] not in self._obstacles:
                    self._obstacles[keys[:end]] = self._at_member(keys[:end], value)
                if found := self._obstacles[keys[:end]]:
                    return found
        return None

    def section(self, part: Part, name: str) -> set[Path]:
        """The section's path, if there is one and arm-ttk finds it."""
        keys = section_of(part, name)
        return {keys} if keys and not self.obstacle(keys, part.keys) else set()

    def _at_member(self, keys: Path, value: Any) -> Finding | None:
        name = self._document.name
        if not re.fullmatch(r"\w+", str(keys[-1])):
            return Finding(name, keys, "a key with punctuation", "rename it")
        for aside in self._document.asides:
            # A member that is commented out whole reads like any other.
            hides_key = (*aside.holder, aside.before) == keys and not (":" in aside.text and aside.text.endswith(","))
            if hides_key or (type(value) is list and aside.holder == keys):
                what = "a trailing comma" if aside.text == "," else "a comment"
                return Finding(name, keys, what, _ASIDE_HINT, line=aside.line)
        if type(value) is list and _surplus(value, b"[]") > 0:
            return Finding(name, _cause(value, keys, b"[]"), "an unmatched bracket", _BALANCE_HINT)
        for place, each in (
            [((*keys, at), item) for at, item in enumerate(value)] if type(value) is list else [(keys, value)]
        ):
            if isinstance(each, dict) and _surplus(each, b"{}"):
                return Finding(name, _cause(each, place, b"{}"), "an unmatched brace", _BALANCE_HINT)
        return None


def _surplus(value: Any, pair: bytes) -> int:
    text = dump(value, indent=True)
    # arm-ttk takes a run of opening brackets for ARM's escape, and counts it as one.
    opened = len(re.findall(rb"\[+", text)) if pair == b"[]" else text.count(b"{")
    return opened - text.count(pair[1:])


def _cause(value: Any, keys: Path, pair: bytes) -> Path:
    return next((_cause(child, (*keys, key), pair) for key, child in children(value) if _surplus(child, pair)), keys)
