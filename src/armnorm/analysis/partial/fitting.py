"""A partly known value against a declared type. "No" always means "not proven"."""

from collections.abc import Iterator
from types import NoneType
from typing import Any

from armnorm.analysis.partial.values import (
    KIND_OF_TYPE,
    ONLY,
    REPORTED,
    Either,
    Open,
    either,
    items_of,
    kinds_of,
    member_of,
    of_type,
    options_of,
    unless_null,
)
from armnorm.analysis.types import SECURE_TYPES, Schema, Type, Types
from armnorm.template.normalizing import DECLARATION
from armnorm.template.structure import lower_keys

BOUNDS = ("minValue", "maxValue", "minLength", "maxLength")
_UNDERSTOOD = DECLARATION.types.keys() - {"validate"}
_MAX_DEPTH = 12


def fits(value: Any, declared: Type, seen: frozenset[tuple[Type | None, Type]] = frozenset()) -> bool:
    if type(value) is Either:
        return all(fits(option, declared, seen) for option in value.options)
    if value is REPORTED:
        return True
    if not has_shape(value, declared):
        return False
    if value is None or kinds_of(value).isdisjoint((list, dict)):
        return True
    if type(value) is Open and value.declared:
        if (value.declared, declared) in seen or len(seen) > _MAX_DEPTH:  # Recursive types meet again.
            return (value.declared, declared) in seen
        seen |= {(value.declared, declared)}
    elif type(value) is Open and value.item is ... and not value.members:
        return not (declared.properties or declared.items)
    if (variant := variant_of(value, declared)) and not fits(value, variant, seen):
        return False
    return all(fits(part, kind, seen) for _, part, kind in typed_parts(value, declared))


def has_shape(value: Any, declared: Type) -> bool:
    """All that `fits` asks of a value which is no `Either`, but for the types of its parts."""
    schema, kinds = declared.schema, kinds_of(value)
    if not schema.keys() <= _UNDERSTOOD or declared.first_fault() or (NoneType in kinds and not declared.is_nullable):
        return False
    if value is None:
        return True
    if declared.kind and not kinds <= {KIND_OF_TYPE[declared.kind], NoneType}:
        return False
    if schema.get("allowedValues") and not _is_allowed(value, schema["allowedValues"]):
        return False
    if not all(_is_within(value, bound, schema[bound]) for bound in BOUNDS if bound in schema):
        return False
    is_sealed = schema.get("additionalProperties") is False or schema.get("sealed")
    if is_sealed or declared.additional or "discriminator" in schema:
        if type(value) is not dict or ("discriminator" in schema and not variant_of(value, declared)):
            return False
        named = lower_keys(declared.properties)
        return not is_sealed or all(key.lower() in named or member is None for key, member in value.items())
    if "prefixItems" in schema or schema.get("items") is False:
        extra = len(value) - len(declared.prefix_items) if type(value) is list else -1
        return extra == 0 or (extra > 0 and schema.get("items") is not False)
    return True


def variant_of(value: Any, declared: Type) -> Type | None:
    if type(value) is not dict or "discriminator" not in declared.schema:
        return None
    tag = value.get(str(lower_keys(declared.schema["discriminator"]).get("propertyname")))
    variant = declared.variants.get(tag) if type(tag) is str else None
    return variant if variant and not variant.variants else None


def typed_parts(value: Any, declared: Type) -> Iterator[tuple[str | int | None, Any, Type]]:
    """Each member or item that has a type, with its key if that is known. An absent member is null."""
    if type(value) is dict:
        spelled = {key.lower(): key for key in value}
        for name, kind in declared.properties.items():
            key = spelled.pop(name.lower(), None)
            yield name if key is None else key, None if key is None else value[key], kind
        if additional := declared.additional:
            yield from ((key, value[key], additional) for key in spelled.values() if value[key] is not None)
    elif type(value) is list:
        prefix, rest = declared.prefix_items, declared.items
        for position, item in enumerate(value):
            if item_kind := prefix[position] if position < len(prefix) else rest:
                yield position, item, item_kind
    elif type(value) is Open:
        yield from ((name, member_of(value, name), kind) for name, kind in declared.properties.items())
        if rest := declared.items:
            yield from ((None, item, rest) for item in items_of(value))


def as_declared(value: Any, declared: Type, types: Types) -> Any:
    """What is known of a parameter once ARM has accepted `value` for it. Of a secret, only whether it is empty."""
    if type(value) is Either:
        return either(as_declared(option, declared, types) for option in value.options)
    if value is None or (not types.holds_secret(declared) and fits(value, declared)):
        return value
    typed = of_type(declared)
    if type(value) is Open:
        kinds = typed.kinds & value.kinds
        if value.item is not ... and list in kinds and declared.items and not declared.prefix_items:
            return Open(kinds, declared, as_declared(value.item, declared.items, types))
        return typed.among(kinds) if kinds and declared.kind else typed
    if type(value) not in typed.kinds:
        return typed
    if declared.kind in SECURE_TYPES or (declared.variants and types.holds_secret(declared)):
        return typed.among(ONLY[type(value)]) if value else value
    if type(value) is not dict and type(value) is not list:
        return value
    known: Any = value.copy()
    for key, part, kind in typed_parts(value, declared):
        if part is not None:
            known[key] = as_declared(part, kind, types)
    return known


def _is_allowed(value: Any, allowed: Any) -> bool:
    """For an array, each item has to be among them."""
    if type(allowed) is not list or any(type(each) is list for each in allowed):
        return False
    return all(_is_one_of(each, allowed) for each in (items_of(value) if list in kinds_of(value) else [value]))


def _is_one_of(value: Any, allowed: list[Any]) -> bool:
    if type(value) is Either:
        return all(_is_one_of(option, allowed) for option in value.options)
    if type(value) is Open:
        own = _own_schema(value).get("allowedValues")
        return type(own) is list and bool(own) and list not in value.kinds and _is_one_of(Either(tuple(own)), allowed)
    return type(value) in (str, int, bool) and any(type(each) is type(value) and each == value for each in allowed)


def _is_within(value: Any, bound: str, limit: Any) -> bool:
    if type(value) is Open:
        measure = _own_schema(value).get(bound)
    elif bound.endswith("Value"):
        measure = value
    else:
        measure = len(value) if type(value) is list or (type(value) is str and value.isascii()) else None
    if type(measure) is not int or type(limit) is not int:
        return False
    return measure >= limit if bound.startswith("min") else measure <= limit


def _own_schema(value: Open) -> Schema:
    return value.declared.schema if value.declared else {}


def with_default(argument: Any, default: Any) -> Any:
    """Null selects the default, as does an argument that is left out."""
    return either([*unless_null(argument), *options_of(default)])
