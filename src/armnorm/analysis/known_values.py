"""Values that are known in part: JSON in which, at any depth, one of these classes may stand for a value.

Any other object that is no JSON stands for a value of which nothing is known.
"""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple, TypeAlias

from armnorm.analysis.types import Type

Known: TypeAlias = Any


class OfType(NamedTuple):
    """Some value that fits a type, and is not null."""

    type: Type


class OneOf(NamedTuple):
    """With no options, there is no such value: its expression fails."""

    options: list[Known]


class ListOf(NamedTuple):
    """An array of any length."""

    item: Known


KINDS = {str: "string", int: "int", bool: "bool", dict: "object", list: "array", ListOf: "array", float: "float"}
SOME = {kind: OfType(Type({"type": kind})) for kind in ("string", "int", "bool", "object", "array")}
PLAIN_TEXT = OfType(Type({"type": "string"}))  # It does not start with a bracket.
NOT_NULL = OfType(Type({}))
ANYTHING = OneOf([NOT_NULL, None])
NOTHING = OneOf([])
_MAX_OPTIONS = 200


def options_of(known: Known) -> list[Known]:
    """None of them is a `OneOf`."""
    kind = type(known)
    if kind is OneOf:
        return known.options  # type: ignore[no-any-return]
    if kind is dict and not {str}.issuperset(map(type, known)):
        return [SOME["object"]]
    return [known] if kind in KINDS or kind is OfType or known is None else ANYTHING.options


def one_of(alternatives: Iterable[Known]) -> OneOf:
    options: list[Known] = []
    for known in alternatives:
        options += options_of(known)
    if len(options) > _MAX_OPTIONS:  # Variables can double them at each step.
        options = list({SOME.get(kind_of(each) or "", NOT_NULL) if each is not None else None for each in options})
    return OneOf(options)


def of_type(declared: Type, may_be_null: bool) -> Known:
    return OneOf([OfType(declared), None]) if may_be_null else OfType(declared)


def can_be_null(known: Known) -> bool:
    return None in options_of(known)


def not_null(known: Known) -> OneOf:
    return OneOf([option for option in options_of(known) if option is not None])


def kind_of(option: Known) -> str | None:
    return option.type.rules.kind if type(option) is OfType else KINDS.get(type(option))


def admits_null_item(declared: Type) -> bool:
    """That goes for an item, a function's argument or result, and an output. A member of type `any` is not null."""
    return declared.is_nullable or (declared.kind is None and None in (declared.rules.allowed or [None]))


def of_item_type(declared: Type) -> Known:
    return of_type(declared, admits_null_item(declared))


def member_of(known: Known, name: str) -> Known:
    """What `tryGet` gives."""
    found = [member_in(option, name) for option in options_of(known)]
    return found[0] if len(found) == 1 else one_of(found)


def member_in(option: Known, name: str) -> Known:
    """`member_of`, for one option."""
    if type(option) is dict:
        if name in option:
            return option[name]
        if not "".join([name, *option]).isascii():  # .NET has its own idea of case there.
            return ANYTHING
        name = name.lower()
        for key, value in option.items():
            if key.lower() == name:
                return value
        return None
    if type(option) is not OfType or (rules := option.type.rules).kind not in ("object", None):
        return None
    if rules.kind is None or not name.isascii():
        return ANYTHING
    if declared := rules.members.get(name.lower()):
        return of_type(declared[1], declared[1].is_nullable)
    return member_of(OneOf(variants_of(option)), name) if rules.tag else _rest(rules.other_members)


def other_members_of(known: Known, named: Container[str]) -> Known:
    """Any member whose lower-case name is not among `named`."""
    found: list[Known] = []
    for option in options_of(known):
        if type(option) is dict:
            found += (value for key, value in option.items() if key.lower() not in named or not key.isascii())
        elif type(option) is OfType and (rules := option.type.rules).kind in ("object", None):
            found += (OfType(member) for key, (_, member) in rules.members.items() if key not in named)
            found.append(
                other_members_of(OneOf(variants_of(option)), named) if rules.tag else _rest(rules.other_members)
            )
    return one_of(found)


def variants_of(union: OfType) -> list[Known]:
    """A variant answers for the whole object only if the union has no members of its own."""
    rules = union.type.rules
    if rules.members or any(variant.rules.tag for variant in rules.variants.values()):
        return [SOME["object"]]
    return [OfType(variant) for variant in rules.variants.values()]


def _rest(rest: Type | bool | None) -> Known:
    return of_type(rest, True) if type(rest) is Type else None if rest is False else ANYTHING


def item_of(known: Known, start: int = 0, only: bool = False) -> Known:
    """Any item from position `start` on, or `only` the one there."""
    found: list[Known] = []
    end = start + 1 if only else None
    for option in options_of(known):
        if type(option) is list:
            found += option[start:end]
        elif type(option) is ListOf:
            found.append(option.item)
        elif type(option) is OfType and (rules := option.type.rules).kind in ("array", None):
            if rules.allowed and is_subset_test(rules.allowed):
                found += rules.allowed
                continue
            found += map(of_item_type, rules.first_items[start:end])
            if (rest := rules.other_items) and not (only and start < len(rules.first_items)):
                found.append(of_item_type(rest) if type(rest) is Type else ANYTHING)
    return one_of(found)


def evaluated_again(known: Known, depth: int = 4) -> Known:
    """Text in brackets is then an expression, and may become any value. Past `depth`, only a kind is kept."""
    found: list[Known] = []
    for option in options_of(known):
        kind = kind_of(option)
        if option is None or option is PLAIN_TEXT or kind in ("int", "bool", "float"):
            found.append(option)
        elif kind == "string":
            texts = [option] if type(option) is str else option.type.rules.allowed or ["["]
            found.append(ANYTHING if any(str(each)[:1] == "[" for each in texts) else option)
        elif depth and type(option) is dict and not any(key[:1] == "[" for key in option):
            found.append({key: evaluated_again(member, depth - 1) for key, member in option.items()})
        elif depth and kind == "array":
            found.append(ListOf(evaluated_again(item_of(option), depth - 1)))
        else:
            found.append(SOME.get(kind or "", ANYTHING))
    return found[0] if len(found) == 1 else one_of(found)


def is_subset_test(allowed: list[Any]) -> bool:
    """An array's allowed values are those of its items, unless one of them is an array itself."""
    return list not in map(type, allowed)
