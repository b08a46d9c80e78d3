"""Drops the types that no declaration leads to.

"definitions": {"lockType": {..}}   ->   gone, once no `$ref` names it
"""

from collections.abc import Iterator
from typing import Any

from armnorm.analysis.graphs import reachable
from armnorm.analysis.level import Level
from armnorm.template.pointers import pointer_keys
from armnorm.template.structure import Template, lower_keys


def drop_unused_types(level: Level) -> Level:
    template = level.template
    if not (definitions := template.get("definitions")):
        return level
    by_name = lower_keys(definitions)
    declarations = [template.get(section) for section in ("parameters", "outputs", "functions")]
    used = reachable(_types_named_in(declarations), lambda name: _types_named_in(by_name.get(name)))
    kept = {name: schema for name, schema in definitions.items() if name.lower() in used}
    return level.with_remaining("definitions", kept)


def points_into_interface(template: Template) -> bool:
    """A `$ref` may lead to the type of a parameter or an output, as well as to a definition."""
    declarations = [template.get(section) for section in ("definitions", "parameters", "outputs", "functions")]
    return any(pointer[:1] != ["definitions"] for pointer in _pointers_in(declarations))


def _types_named_in(declarations: Any) -> Iterator[str]:
    return (name for pointer in _pointers_in(declarations) for name in pointer[1:2])


def _pointers_in(declarations: Any) -> Iterator[list[str]]:
    """The keys of each `$ref`, in lower case."""
    pending = [declarations]
    while pending:
        if type(holder := pending.pop()) is list:
            pending += holder
        elif type(holder) is dict:
            for key, member in holder.items():
                if type(member) is not str:
                    pending.append(member)
                elif key[:1] == "$" and key.lower() == "$ref":
                    yield [each.lower() for each in pointer_keys(member)]
