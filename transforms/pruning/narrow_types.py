"""Leaves of each parameter's type only what its argument may still break, and drops the types that nothing names.

"lock": {"$ref": "#/definitions/lockType", "nullable": true}   ->   "lock": {"type": "object"}, for a valid constant

A secure member stays wherever the argument may have it, because it hides the whole value from deployment history.
"""

from collections import defaultdict
from collections.abc import Iterator
from types import NoneType
from typing import Any
from urllib.parse import unquote

from armnorm.analysis.level import Level
from armnorm.analysis.partial.fitting import fits, has_shape, typed_parts
from armnorm.analysis.partial.values import Open, kinds_of, options_of
from armnorm.analysis.types import Schema, Type, Types
from armnorm.rewriting.specializing import Specialization
from armnorm.template.structure import lower_keys, without

_NOT_OF_THE_TYPE = ("defaultValue", "metadata")


def narrow_types(level: Level, known: Specialization, types: Types) -> Level:
    """`types` are those of the level before it was pruned."""
    narrowed = {}
    for name, entry in level.template.get("parameters", {}).items():
        value, _, declared = known.given(name.lower())
        if (schema := _left_to_check([value], declared, types)) is not declared.written:
            narrowed[name] = schema | {key: entry[key] for key in _NOT_OF_THE_TYPE if key in entry}
            if "defaultValue" in declared.schema and "defaultValue" not in entry:
                del narrowed[name]
    return level.with_entries("parameters", narrowed)


def _left_to_check(values: list[Any], declared: Type, types: Types) -> Schema:
    options = [option for value in values for option in options_of(value)]
    if declared.kind is None or not all(has_shape(option, declared) for option in options):
        return declared.written
    schema: Schema = {"type": declared.schema["type"]}
    if any(NoneType in kinds_of(option) for option in options):
        schema["nullable"] = True
    if all(_is_settled(option, declared, types) for option in options) or declared.kind in ("securestring", "string"):
        return schema
    is_opaque = any(type(option) is Open and option.item is ... for option in options)
    if declared.variants or declared.prefix_items or declared.additional or is_opaque:
        return declared.written
    unsettled: dict[Type, list[Any]] = defaultdict(list)
    for option in options:
        for _, part, kind in typed_parts(option, declared):
            unsettled[kind].append(part)
    parts = {
        kind: _left_to_check(parts, kind, types)
        for kind, parts in unsettled.items()
        if not all(_is_settled(part, kind, types) for part in parts)
    }
    if declared.items in parts:
        return schema | {"items": parts[declared.items]}
    properties = {name: parts[kind] for name, kind in declared.properties.items() if kind in parts}
    return schema | {"properties": properties} if properties else schema


def _is_settled(value: Any, declared: Type, types: Types) -> bool:
    return (value is None or not types.holds_secret(declared)) and fits(value, declared)


def drop_unused_types(level: Level) -> Level:
    template = level.template
    if not (definitions := template.get("definitions")):
        return level
    by_name, used = lower_keys(definitions), set()
    pending = [template.get(section) for section in ("parameters", "outputs", "functions")]
    while pending:
        for reference in references_in(pending.pop()):
            name = "".join(unquote(reference).split("/")[2:3]).replace("~1", "/").replace("~0", "~").lower()
            if name not in used:
                used.add(name)
                pending.append(by_name.get(name))
    kept = {name: schema for name, schema in definitions.items() if name.lower() in used}
    return level.with_section("definitions", kept) if kept else level.with_template(without(template, "definitions"))


def references_in(declarations: Any) -> Iterator[str]:
    pending = [declarations]
    while pending:
        if type(holder := pending.pop()) is list:
            pending += holder
        elif type(holder) is dict:
            for key, member in holder.items():
                if type(member) is not str:
                    pending.append(member)
                elif key[:1] == "$" and key.lower() == "$ref":
                    yield member
