"""Leads a path in a converted template back to the user's own."""

from typing import Any

from armnorm.diagnostics import Path
from armnorm.marketplace.inspection.documents import children
from armnorm.marketplace.inspection.powershell import key_of, member
from armnorm.reading.source import dump

# Pruning and conversion keep these, or most of them. The earlier ones tell resources apart better.
_MARKS = (("copy", "name"), ("properties", "template", "metadata"), ("condition",), ("apiVersion",))


class Tracer:
    def __init__(self, converted: Any, original: Any) -> None:
        self.converted, self._original = converted, original
        self._resources: dict[Path, _Resources] = {}

    def path(self, keys: Path, text: str = "") -> Path:
        """As much of the path as the original has. If the lower-case `text` is not there, the nearest place with it."""
        path, values = self._followed(keys)
        for end in reversed(range(len(values)) if text else ()):
            if (rest := _place_of(text, values[end])) is not None:
                return (*path[:end], *rest)
        return path

    def value(self, keys: Path) -> Any:
        """The original's value. None if it has no such place."""
        path, values = self._followed(keys)
        return values[-1] if len(path) == len(keys) else None

    def _followed(self, keys: Path) -> tuple[Path, list[Any]]:
        path: Path = ()
        values, converted = [self._original], self.converted
        for key in keys:
            step: str | int | None = None
            if isinstance(key, str):
                step, converted = key_of(values[-1], key), member(converted, key)
            elif type(converted) is list and key < len(converted):
                if path and str(path[-1]).lower() == "resources":
                    if path not in self._resources:
                        self._resources[path] = _Resources(values[-1])
                    step = self._resources[path].counterpart(converted, key)
                elif type(values[-1]) is list and key < len(values[-1]):
                    step = key
                converted = converted[key]
            if step is None:
                break
            path += (step,)
            values.append(values[-1][step])
        return path, values


class _Resources:
    """Those of the original. Conversion drops some, adds others, and takes their keys away."""

    def __init__(self, originals: Any) -> None:
        self._originals = originals
        self._alike: dict[tuple[str, ...], list[str | int]] = {}
        for key, resource in children(originals):
            for signature in () if member(resource, "existing") else _signatures(resource):
                self._alike.setdefault(signature, []).append(key)

    def counterpart(self, resources: list[Any], position: int) -> str | int | None:
        resource = resources[position]
        signature = next((each for each in _signatures(resource) if each in self._alike), None)
        candidates = self._alike[signature] if signature else []
        if len(candidates) < 2:
            return next(iter(candidates), None)
        rank = sum(signature in _signatures(each) for each in resources[:position])

        def likeness(at: int) -> tuple[Any, ...]:
            candidate = self._originals[candidates[at]]
            return (*(member(candidate, *mark) == member(resource, *mark) for mark in _MARKS), -abs(at - rank))

        return candidates[max(range(len(candidates)), key=likeness)]


def _signatures(resource: Any) -> tuple[tuple[str, ...], ...]:
    """The tracking deployment may have been added, so it is not taken for a module."""
    kind, name = str(member(resource, "type")), str(member(resource, "name"))
    return (kind, name), (kind, "pid-") if name.startswith("pid-") else (kind,)


def _place_of(text: str, value: Any) -> Path | None:
    if text not in dump(value).decode().lower():
        return None
    # Inlining copies from functions, so they are the likeliest source.
    for key, child in sorted(children(value), key=lambda entry: entry[0] != "functions"):
        if key != "$schema" and (rest := _place_of(text, child)) is not None:
            return (key, *rest)
    return () if type(value) is str else None
