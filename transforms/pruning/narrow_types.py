"""Leaves of each parameter's type only what its argument may still break.

"lock": {"$ref": "#/definitions/lockType", "nullable": true}   ->   "lock": {"type": "object"}, for a valid constant

A secure member stays wherever the argument may have it, because it hides the whole value from deployment history.
"""

from collections import defaultdict
from types import NoneType
from typing import Any

from armnorm.analysis.level import Level
from armnorm.analysis.partial.fitting import fits, is_plain_holder, typed_parts
from armnorm.analysis.partial.values import kinds_of, options_of
from armnorm.analysis.types import BOUNDS, MEMBER_CHECKS, Schema, Type
from armnorm.rewriting.specializing import Specialization

_OF_THE_WHOLE = ("allowedValues", *BOUNDS)
_NOT_OF_THE_TYPE = ("defaultValue", "metadata")
_BARE = frozenset({"type", *_NOT_OF_THE_TYPE})


def narrow_types(level: Level, known: Specialization) -> Level:
    narrowed = {}
    for name, entry in level.template.get("parameters", {}).items():
        if entry.keys() <= _BARE:
            continue
        value, _, declared = known.given(name.lower())
        if (schema := _left_to_check([value], declared)) is not declared.written:
            narrowed[name] = schema | {key: entry[key] for key in _NOT_OF_THE_TYPE if key in entry}
            if "defaultValue" in declared.schema and "defaultValue" not in entry:
                del narrowed[name]
    return level.with_entries("parameters", narrowed)


def _left_to_check(values: list[Any], declared: Type) -> Schema:
    options = [option for value in values for option in options_of(value)]
    if declared.kind is None or declared.rules.validators:
        return declared.written
    schema: Schema = {"type": declared.schema["type"]}
    if declared.is_nullable and any(NoneType in kinds_of(option) for option in options):
        schema["nullable"] = True
    if all(_is_settled(option, declared) for option in options):
        return schema
    schema |= {key: declared.schema[key] for key in _OF_THE_WHOLE if key in declared.schema}
    holders = [option for option in options if option is not None]
    if declared.first_fault() or not all(is_plain_holder(option, declared) for option in holders):
        return declared.written if declared.first_fault() or declared.schema.keys() & MEMBER_CHECKS else schema
    parts: dict[Type, list[Any]] = defaultdict(list)
    for option in holders:
        for _, part, kind in typed_parts(option, declared):
            parts[kind].append(part)
    unsettled = {
        kind: _left_to_check(each, kind)
        for kind, each in parts.items()
        if not all(_is_settled(part, kind) for part in each)
    }
    if declared.items in unsettled:
        return schema | {"items": unsettled[declared.items]}
    properties = {name: unsettled[kind] for name, kind in declared.properties.items() if kind in unsettled}
    return schema | {"properties": properties} if properties else schema


def _is_settled(value: Any, declared: Type) -> bool:
    return (value is None or not declared.holds_secret) and fits(value, declared)
