"""Leads a path in a converted template back to the user's own."""

from typing import Any

from armnorm.diagnostics import Path
from armnorm.marketplace.inspection.documents import children
from armnorm.marketplace.inspection.powershell import key_of, member
from armnorm.reading.source import dump

# Pruning and conversion keep these, or most of them. The earlier ones tell resources apart better.
_MARKS = (("name",), ("copy", "name"), ("properties", "template", "metadata"), ("condition",), ("apiVersion",))


def traced(keys: Path, converted: Any, original: Any, text: str = "") -> Path:
    """As much of the path as `original` has. If the lower-case `text` is not there, the nearest place that has it."""
    path: list[str | int] = []
    values = [original]
    for key in keys:
        step: str | int | None
        if isinstance(key, str):
            step, converted = key_of(values[-1], key), member(converted, key)
        elif type(converted) is not list or key >= len(converted):
            step = None
        elif path and str(path[-1]).lower() == "resources":
            step, converted = _counterpart(converted, key, values[-1]), converted[key]
        else:
            step, converted = key if type(values[-1]) is list and key < len(values[-1]) else None, converted[key]
        if step is None:
            break
        path.append(step)
        values.append(values[-1][step])
    for end in reversed(range(len(values)) if text else ()):
        if (rest := _place_of(text, values[end])) is not None:
            return (*path[:end], *rest)
    return tuple(path)


def _counterpart(resources: list[Any], position: int, originals: Any) -> str | int | None:
    resource, kind = resources[position], member(resources[position], "type")
    rank = sum(member(each, "type") == kind for each in resources[:position])
    candidates = [
        (key, each)
        for key, each in children(originals)
        if member(each, "type") == kind and not member(each, "existing")
    ]

    def likeness(at: int) -> tuple[Any, ...]:
        return (*(member(candidates[at][1], *mark) == member(resource, *mark) for mark in _MARKS), -abs(at - rank))

    return candidates[max(range(len(candidates)), key=likeness)][0] if candidates else None


def _place_of(text: str, value: Any) -> Path | None:
    if text not in dump(value).decode().lower():
        return None
    # Inlining copies from functions, so they are the likeliest source.
    for key, child in sorted(children(value), key=lambda entry: entry[0] != "functions"):
        if key != "$schema" and (rest := _place_of(text, child)) is not None:
            return (key, *rest)
    return () if type(value) is str else None
