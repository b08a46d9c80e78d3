"""Leads a path in a pruned template back to the user's own."""

from typing import Any

from armnorm.conversion.pruning import Pruned
from armnorm.diagnostics import Path
from armnorm.template.modules import BODY
from armnorm.template.structure import Template, lower_keys


def path_before(path: Path, pruned: Pruned, document: Template) -> Path:
    """Where a place in the pruned template was. The path ends at any other array that has changed."""
    keys: list[Any] = list(path)
    origin, depth = pruned.origin, 0
    while origin and keys[depth : depth + 1] == ["resources"] and keys[depth + 1 :]:
        keys[depth + 1], inner = origin.get(keys[depth + 1], (keys[depth + 1], None))
        origin, depth = inner if tuple(keys[depth + 2 : depth + 4]) == BODY else None, depth + 4
    old: Any = document
    new: Any = pruned.template
    for depth, (old_key, key) in enumerate(zip(keys, path, strict=True)):
        if type(old) is list and type(new) is list and path[depth - 1] != "resources" and type(key) is int:
            if key < len(new) and new[key] in old:
                keys[depth] = old_key = old.index(new[key])
            elif len(old) != len(new) or path[depth - 1] == "dependsOn":
                return tuple(keys[:depth])
        old, new = _below(old, old_key), _below(new, key)
    return tuple(keys)


def _below(holder: Any, key: Any) -> Any:
    if type(holder) is list:
        return holder[key] if type(key) is int and key < len(holder) else None
    return holder[key] if type(holder) is dict and key in holder else lower_keys(holder).get(str(key).lower())
