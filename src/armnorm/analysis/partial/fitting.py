"""A partly known value against a declared type."""

from collections.abc import Iterator
from types import NoneType
from typing import Any

from armnorm.analysis import fitting, known_values
from armnorm.analysis.partial.values import ONLY, REPORTED, Either, Open, either, items_of, of_type
from armnorm.analysis.types import SECURE_TYPES, Type


def fits(value: Any, declared: Type) -> bool:
    """False only means that it is not proven."""
    return not declared.first_fault() and fitting.fits(_as_known(value), declared)


def _as_known(value: Any) -> known_values.Known:
    if type(value) is dict:
        return {key: _as_known(member) for key, member in value.items()}
    if type(value) is list:
        return list(map(_as_known, value))
    if type(value) is Either:
        return known_values.one_of(map(_as_known, value.options))
    if type(value) is not Open:
        return value
    return known_values.NOTHING if value is REPORTED else known_values.OneOf([_of_kind(value, k) for k in value.kinds])


def _of_kind(value: Open, kind: type) -> known_values.Known:
    if kind is NoneType:
        return None
    if kind is list and value.item is not ...:
        return known_values.ListOf(_as_known(value.item))
    if value.declared:
        return known_values.OfType(value.declared)
    return known_values.SOME.get(known_values.KINDS[kind], known_values.NOT_NULL)


def is_plain_holder(value: Any, declared: Type) -> bool:
    """Each of its parts is known on its own, and has one type whatever the others are."""
    rules = declared.rules
    if rules.tag or rules.first_items or rules.other_members not in (None, True) or rules.other_items is False:
        return False
    if type(value) is Open:
        return rules.kind == "array" and value.kinds <= {list, NoneType} and value.item is not ...
    return known_values.KINDS.get(type(value)) == rules.kind and rules.kind in ("object", "array")


def typed_parts(value: Any, declared: Type) -> Iterator[tuple[Any, Any, Type]]:
    """Each member or item of a plain holder that has a type, after its key. An absent member is null."""
    if type(value) is dict:
        spelled = {key.lower(): key for key in value}
        for name, (_, kind) in declared.rules.members.items():
            yield (key := spelled.get(name)), value.get(key), kind
    elif item_type := declared.items:
        yield from ((position, item, item_type) for position, item in enumerate(items_of(value)))


def as_declared(value: Any, declared: Type) -> Any:
    """What is known of a parameter once ARM has accepted `value` for it. Of a secret, only whether it is empty."""
    if type(value) is Either:
        return either(as_declared(option, declared) for option in value.options)
    if value is None or value is (typed := of_type(declared)):
        return value
    if type(value) is Open:
        if is_plain_holder(value, declared) and declared.items:
            return Open(value.kinds, declared, as_declared(value.item, declared.items))
        is_more_exact = value.declared and not declared.holds_secret and fits(value, declared)
        return value if is_more_exact else typed.among(value.kinds) if typed.kinds & value.kinds else typed
    if type(value) not in typed.kinds:
        return typed
    is_holder = is_plain_holder(value, declared)
    if declared.kind in SECURE_TYPES or (not is_holder and declared.holds_secret):
        return typed.among(ONLY[type(value)]) if value else value
    if not is_holder:
        return value
    known = value.copy()
    for key, part, kind in typed_parts(value, declared):
        if part is not None:
            known[key] = as_declared(part, kind)
    return known
