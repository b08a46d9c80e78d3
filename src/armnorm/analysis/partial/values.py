"""A partly known value is plain JSON with an `Open` or an `Either` wherever deployment decides."""

from collections.abc import Iterable
from functools import cache, lru_cache
from types import NoneType
from typing import Any, TypeAlias

from armnorm.analysis.types import Type
from armnorm.functions import Undecided, Unknown

Kinds: TypeAlias = frozenset[type]

ALL_KINDS: Kinds = frozenset({NoneType, bool, int, float, str, list, dict})
ONLY: dict[type, Kinds] = {kind: frozenset({kind}) for kind in ALL_KINDS}
KIND_OF_TYPE: dict[str | None, type] = {
    "string": str,
    "securestring": str,
    "int": int,
    "bool": bool,
    "object": dict,
    "secureObject": dict,
    "array": list,
}
MAX_OPTIONS = 64
_MAX_PARTS = 5_000
_PLAIN_SCALARS = ALL_KINDS - {list, dict}


class Open(Unknown):
    """Any value of these kinds.

    It may be known to fit `declared`, to have these `members` among others, or to hold only items like `item`.
    """

    __slots__ = ("declared", "item", "kinds", "members")

    def __init__(
        self, kinds: Kinds, declared: Type | None = None, item: Any = ..., members: dict[str, Any] | None = None
    ) -> None:
        self.kinds, self.declared, self.item, self.members = kinds, declared, item, members

    def equals(self, other: Any) -> bool:
        if self.kinds.isdisjoint(kinds_of(other)):
            return False
        raise Undecided

    def among(self, kinds: Kinds) -> Any:
        if (kinds := self.kinds & kinds) == ONLY[NoneType]:
            return None
        if self is REPORTED or kinds == self.kinds:
            return self
        return any_of(kinds) if self is any_of(self.kinds) else Open(kinds, self.declared, self.item, self.members)


class Either(Unknown):
    """One of several values, none of which is an `Either`."""

    __slots__ = ("options",)

    def __init__(self, options: tuple[Any, ...]) -> None:
        self.options = options


@cache
def any_of(kinds: Kinds) -> Open:
    return Open(kinds)


ANYTHING = any_of(ALL_KINDS)
# What a provider says of a resource. Only in an output that nothing reads is it taken to have the expected shape.
REPORTED = Open(ALL_KINDS)
BOOL, INT, STRING, ARRAY, OBJECT = (any_of(ONLY[kind]) for kind in (bool, int, str, list, dict))


@lru_cache(maxsize=1024)  # Each read of a parameter, or of a member, asks again.
def of_type(declared: Type | None) -> Open:
    if declared is None or declared.kind is None or declared.first_fault():
        return ANYTHING
    kinds = ONLY[KIND_OF_TYPE[declared.kind]]
    kinds = kinds | ONLY[NoneType] if declared.is_nullable else kinds
    return Open(kinds, declared) if declared.rules.is_constrained else any_of(kinds)


def options_of(value: Any) -> tuple[Any, ...]:
    return value.options if type(value) is Either else (value,)


def kinds_of(value: Any) -> Kinds:
    if type(value) is Either:
        return frozenset().union(*map(kinds_of, value.options))
    return value.kinds if type(value) is Open else ONLY.get(type(value), ALL_KINDS)


def is_among(value: Any, kinds: Kinds) -> bool:
    if type(value) is Either:
        return all(is_among(option, kinds) for option in value.options)
    return value is REPORTED or kinds_of(value) <= kinds


def either(values: Iterable[Any]) -> Any:
    distinct: dict[object, Any] = {}
    for value in values:
        for option in value.options if type(value) is Either else (value,):
            if type(option) is list or type(option) is dict:  # Comparing these would cost more than it saves.
                distinct[len(distinct) if option else type(option)] = option
            else:
                distinct[type(option), option] = option
    options = tuple(distinct.values())
    if len(options) > MAX_OPTIONS:
        return any_of(kinds_of(Either(options)))
    return options[0] if len(options) == 1 else Either(options) if options else ANYTHING


def unless_null(value: Any) -> list[Any]:
    """The options that are not null."""
    return [
        option.among(ALL_KINDS - ONLY[NoneType]) if type(option) is Open else option
        for option in options_of(value)
        if option is not None
    ]


def items_of(value: Any) -> list[Any]:
    """What the items may be, if it is an array."""
    items: list[Any] = []
    for option in options_of(value):
        if type(option) is list:
            items += option
        elif option is REPORTED:
            items.append(option)
        elif type(option) is Open and list in option.kinds:
            declared = option.declared
            typed = of_type(declared.items if declared and not declared.prefix_items else None)
            items.append(typed if option.item is ... else option.item)
    return items


def member_of(holder: Open, key: str) -> Any:
    """Null stands for a member that is absent, too."""
    if holder is REPORTED:
        return holder
    if holder.members:
        return holder.members.get(key.lower(), ANYTHING)
    properties = holder.declared.properties if holder.declared else {}
    return of_type(
        properties.get(key) or next((properties[at] for at in properties if at.lower() == key.lower()), None)
    )


def carried(value: Any, *, reported: Open = ANYTHING) -> Any:
    """`value` as a variable or another level may hold it. Values share parts, so a huge one is forgotten."""
    if type(value) in _PLAIN_SCALARS:
        return value
    budget = _MAX_PARTS

    def copied(part: Any) -> Any:
        nonlocal budget
        if type(part) is dict or type(part) is list:
            if (budget := budget - len(part)) < 0:
                raise Undecided
            if type(part) is dict:
                return {key: each if type(each) in _PLAIN_SCALARS else copied(each) for key, each in part.items()}
            return [item if type(item) in _PLAIN_SCALARS else copied(item) for item in part]
        if type(part) is Either:
            return Either(tuple(copied(list(part.options))))
        if type(part) is Open and (part.members or part.item is not ...):
            return Open(part.kinds, part.declared, *copied([part.item]))
        return reported if part is REPORTED else part

    try:
        return copied(value)
    except Undecided:
        return any_of(kinds_of(value))


def fingerprint(value: Any) -> object:
    """Equal for two carried values of which the same is known."""
    if type(value) is str or value is None:
        return value
    if type(value) is dict:
        return dict, len(value), *value, *map(fingerprint, value.values())
    if type(value) is list:
        return list, *map(fingerprint, value)
    if type(value) is Either:
        return Either, *map(fingerprint, value.options)
    if type(value) is not Open:
        return type(value), value
    if value.declared and (rules := value.declared.rules).kind in ("string", "int", "bool"):
        return value.kinds, repr(rules.allowed), rules.magnitude, rules.length, rules.validators and value.declared
    return value.kinds, value.declared, fingerprint(value.item)
