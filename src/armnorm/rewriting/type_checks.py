"""Writes the 1.0 expressions that fail unless a value fits a type. What is proven about the value is not tested.

No test relies on that proof, so none can reject a value that fits. A value's kind is tested before anything that
could make the engine fail in its own words, which may quote the value.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, TypeAlias

from armnorm.analysis.fitting import (
    NO_UNION,
    Outer,
    fits,
    has_kind,
    has_length,
    has_magnitude,
    is_allowed,
    length_bounds,
    tags_of,
)
from armnorm.analysis.known_values import (
    Known,
    admits_null_item,
    can_be_null,
    is_subset_test,
    item_of,
    member_of,
    not_null,
    one_of,
    options_of,
    other_members_of,
)
from armnorm.analysis.types import Bounds, Rules, Type
from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import ARM_EXPRESSION_LENGTH, ARM_TEMPLATE_BYTES
from armnorm.expressions.checked import checked
from armnorm.expressions.nodes import Expr, is_call
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.expressions.values import unescape
from armnorm.reading.source import dump
from armnorm.rewriting.check_text import (
    Place,
    for_each,
    has_key,
    is_among,
    is_int,
    is_kind,
    literal,
    only_if,
    respelled,
    unless_null,
)
from armnorm.template.structure import without

_RECURSION_DEPTH, _MOST_REPEATED_TYPES = 5, 400
# Past these, no check stays within ARM's limits, so there is no use in writing on.
_DEEPEST, _MOST_TYPES = 32, 10_000
_ROOM_IN_AN_EXPRESSION = 70_000  # in characters. The check shares it with its value, which may still grow.
_KIND_NAMES = {"string": "a string", "int": "an integer", "bool": "a bool", "object": "an object", "array": "an array"}


# What becomes of null: it fits, it fails, or only the type's validators judge it.
Null: TypeAlias = Literal["fits", "fails", "is validated"]


class _TooLarge(Exception):
    pass


def tests_of(known: Known, declared: Type, place: Place, null: Null, *, is_public: bool = False) -> list[str]:
    """Expressions without their brackets. If the value `is_public`, a message may hold a key of it."""
    return _written(known, declared, place, null, is_public, ARM_TEMPLATE_BYTES)


def with_check(value: Expr, known: Known, declared: Type, name: str, null: Null | None = None) -> Expr:
    """`value`, failing unless it fits. `name` is fit for a message, and null is treated as an item is unless told."""
    return checked(value, tests) if (tests := tests_in_place(known, declared, name, null)) else value


def tests_in_place(known: Known, declared: Type, name: str, null: Null | None = None) -> list[Expr]:
    """The tests that `checked` puts around a value."""
    null = null or as_item(declared)
    tests = _written(known, declared, Place("lambdaVariables('checked')", name), null, False, _ROOM_IN_AN_EXPRESSION)
    return [parse(f"[{test}]") for test in tests]


def _written(known: Known, declared: Type, place: Place, null: Null, is_public: bool, room: int) -> list[str]:
    """Where the tests do not fit into `room`, a type that holds itself is unrolled less often. Nothing else gives."""
    if fits(known, declared, null_fits(declared, null)):
        return []
    for times in range(_RECURSION_DEPTH, 0, -1):
        writer = _Writer(times, is_public)
        with suppress(_TooLarge):
            tests = writer.tests(known, declared, place, null)
            sizes = [len(test) + 2 for test in tests]
            if sum(sizes) <= room and max(sizes, default=0) <= ARM_EXPRESSION_LENGTH:
                return tests
        if not writer.repeated:
            break
    raise Problem("ARM105", f"the type of {place.name} is too large to be checked within ARM's limits")


def as_member(declared: Type) -> Null:
    return "fits" if declared.is_nullable else "fails"


def as_item(declared: Type) -> Null:
    return "is validated" if admits_null_item(declared) else "fails"


def null_fits(declared: Type, null: Null) -> bool:
    return null == "fits" or (null == "is validated" and not declared.rules.validators)


class _Writer:
    def __init__(self, recursion_depth: int, is_public: bool) -> None:
        self._recursion_depth, self._is_public = recursion_depth, is_public
        self._open: list[Type] = []
        self._count = 0
        self.repeated = 0  # how many types were written within a second round of one that holds itself

    def _unless_proven(self, known: Known, declared: Type, place: Place, null: Null) -> list[str]:
        return [] if fits(known, declared, null_fits(declared, null)) else self.tests(known, declared, place, null)

    def tests(self, known: Known, declared: Type, place: Place, null: Null, outer: Outer = NO_UNION) -> list[str]:
        if not self._enter(declared):
            return []
        rules, is_variant, takes_null = declared.rules, outer is not NO_UNION, null != "fails"
        if rules.allowed and rules.kind in ("string", "int", "bool"):
            tests = [_one_of_few(rules, place, takes_null)]
        else:
            tests = [] if is_variant else _kind(known, rules.kind, place, takes_null, self._is_public)
            if rules.is_constrained or is_variant:
                present = not_null(known)
                inner = [*_own(present, rules, place), *self._parts(present, rules, place, outer)]
                tests += unless_null(place.value, inner) if takes_null else inner
        if rules.validators:
            validated = list(_validated(rules.validators, place))
            tests += unless_null(place.value, validated) if null == "fits" else validated
        self._open.pop()
        return tests

    def _enter(self, declared: Type) -> bool:
        definition = next((each for each in declared.chain() if each.parts), declared)  # what declares its members
        if self._open.count(definition) >= self._recursion_depth:
            return False
        self._open.append(definition)
        self._count += 1
        self.repeated += len(set(self._open)) < len(self._open)
        if len(self._open) > _DEEPEST or self._count > _MOST_TYPES or self.repeated > _MOST_REPEATED_TYPES:
            raise _TooLarge
        return True

    def _parts(self, known: Known, rules: Rules, place: Place, outer: Outer) -> list[str]:
        if rules.kind is None:
            return [
                *only_if(is_kind(place.value, "object"), self._members(known, rules, place, outer)),
                *only_if(is_kind(place.value, "array"), self._items(known, rules, place)),
            ]
        if rules.kind == "object":
            return self._members(known, rules, place, outer)
        return self._items(known, rules, place) if rules.kind == "array" else []

    def _items(self, known: Known, rules: Rules, place: Place) -> list[str]:
        tests = []
        for position, item in enumerate(rules.first_items):
            value = item_of(known, position, only=True)
            tests += self._unless_proven(value, item, place.item(position), as_item(item))
        count, rest = len(rules.first_items), rules.other_items
        if rest is False and options_of(item_of(known, count)):
            tests.append(place.demand(f"lessOrEquals(length({place.value}), {count})", " has too many items"))
        elif type(rest) is Type:
            variable, value = place.variable("item")
            each = self._unless_proven(item_of(known, count), rest, place.any_item(value), as_item(rest))
            tests += for_each(f"skip({place.value}, {count})" if count else place.value, variable, each)
        return tests

    def _members(self, known: Known, rules: Rules, place: Place, outer: Outer) -> list[str]:
        alike: dict[bytes, list[tuple[str, Type, Known]]] = {}
        tests = []
        for key, (name, member) in rules.members.items():
            if key in outer.named:
                tests += [] if member.is_nullable else [_given_twice(name, place)]
            elif not fits(value := member_of(known, name), member):
                alike.setdefault(dump(without(member.written, "metadata")), []).append((name, member, value))
        for group in alike.values():
            tests += self._alike(group, place)
        if rules.tag is not None:
            return tests + self._variants(known, rules, place, outer.within(rules))
        return tests + [test for each in outer.rests(rules) for test in self._other_members(known, *each, place)]

    def _alike(self, group: list[tuple[str, Type, Known]], place: Place) -> list[str]:
        """Members of one type share their tests."""
        names, member = [name for name, _, _ in group], group[0][1]
        variable, key = place.variable("name") if names[1:] else ("", literal(names[0]))
        each = place.any_member(f"tryGet({place.value}, {key})", key) if variable else place.member(names[0])
        known = one_of([known for _, _, known in group])
        tests = self.tests(known, member, each, as_member(member))
        if member.is_nullable:
            tests = only_if(has_key(place.value, key), tests)
        elif can_be_null(known):
            tests.insert(0, each.demand(has_key(place.value, key), " is required"))
        return for_each(f"createArray({', '.join(map(literal, names))})", variable, tests) if variable else tests

    def _variants(self, known: Known, rules: Rules, place: Place, outer: Outer) -> list[str]:
        tag = place.member(str(rules.tag))
        found = [tags_of(option, str(rules.tag)) for option in options_of(known)]
        possible = None if None in found else {each for tags in found for each in tags or ()}
        tests = []
        if possible is None or not possible <= rules.variants.keys():
            tests += [tag.demand(has_key(place.value, literal(rules.tag)), " is required")]
            tests += [tag.demand(is_kind(tag.value, "string"), " must be a string")]
            tests += [tag.demand(_is_named(tag.value, rules.variants), " is not an allowed value")]
        for name, variant in rules.variants.items():
            if possible is None or name in possible:
                its = one_of(
                    [each for each, tags in zip(options_of(known), found, strict=True) if tags is None or name in tags]
                )
                tests += only_if(_is_named(tag.value, [name]), self.tests(its, variant, place, "fails", outer))
        return tests

    def _other_members(self, known: Known, named: frozenset[str], rest: Type | bool, place: Place) -> list[str]:
        others = not_null(other_members_of(known, named))
        variable, entry = place.variable("member")
        each = place.any_member(f"{entry}.value", f"{entry}.key" if self._is_public else None)
        if type(rest) is Type:
            tests = self._unless_proven(others, rest, each, "fits")
        else:  # A null member counts as absent.
            is_absent = f"equals({each.value}, null())"
            tests = [each.demand(is_absent, " is not a member of its type")] if others.options else []
        if named:
            tests = only_if(f"not({_is_named(f'{entry}.key', sorted(named))})", tests)
        return for_each(f"items({place.value})", variable, tests)


def _is_named(text: str, names: Iterable[str]) -> str:
    """Looking a key up ignores case, as types do."""
    return f"contains(createObject({', '.join([f'{literal(name)}, 0' for name in names])}), {text})"


def _given_twice(name: str, place: Place) -> str:
    """A variant does not see a member that its union has, unless a second key differs from it in case."""
    variable, key = place.variable("name")
    keys = f"filter(objectKeys({place.value}), lambda({variable}, {_is_named(key, [name])}))"
    return place.member(name).demand(f"greater(length({keys}), 1)", " belongs to both a union and its variant")


def _one_of_few(rules: Rules, place: Place, takes_null: bool) -> str:
    allowed = [
        each
        for each in rules.allowed or ()
        if has_kind(each, rules.kind) and has_magnitude(each, rules.magnitude) and has_length(each, rules.length)
    ]
    return place.demand(is_among(place.value, [*allowed, None] if takes_null else allowed), " is not an allowed value")


def _kind(known: Known, kind: str | None, place: Place, takes_null: bool, is_public: bool) -> list[str]:
    lacks_value = not takes_null and can_be_null(known)
    if kind is None:
        return [place.demand(f"not(equals({place.value}, null()))", " is required")] if lacks_value else []
    if lacks_value or not all(has_kind(option, kind) for option in not_null(known).options):
        value = place.value
        test = is_int(value, takes_null, is_public) if kind == "int" else is_kind(value, kind, takes_null)
        return [place.demand(test, f" must be {_KIND_NAMES[kind]}")]
    return []


def _own(known: Known, rules: Rules, place: Place) -> Iterator[str]:
    """The rules that are not about one member or item. For `any`, each goes by the kind that the value has."""
    options, value, kind = options_of(known), place.value, rules.kind
    if kind in ("int", None) and not all(has_magnitude(each, rules.magnitude) for each in options):
        tests = [_within(value, rules.magnitude, place, " must be")]
        yield from tests if kind else only_if(is_kind(value, "int"), tests)
    for sized, bounds in (("string", rules.length), ("array", length_bounds(rules))):
        if kind in (sized, None) and not all(has_length(each, bounds) for each in options):
            tests = [_within(f"length({value})", bounds, place, " must have a length of")]
            yield from tests if kind else only_if(is_kind(value, sized), tests)
    if rules.allowed and not all(is_allowed(each, rules.allowed) for each in options):
        yield from _allowed(rules.allowed, kind, place)


def _allowed(allowed: list[Any], kind: str | None, place: Place) -> list[str]:
    whole = [place.demand(is_among(place.value, allowed), " is not an allowed value")]
    if kind == "object" or not is_subset_test(allowed):
        return whole
    variable, item = place.variable("item")
    test = place.any_item(item).demand(is_among(item, allowed), " is not an allowed value")
    by_item, is_array = for_each(place.value, variable, [test]), is_kind(place.value, "array")
    return by_item if kind else only_if(is_array, by_item) + only_if(f"not({is_array})", whole)


def _within(number: str, bounds: Bounds, place: Place, verb: str) -> str:
    lowest, highest = bounds
    at_least, at_most = f"greaterOrEquals({number}, {literal(lowest)})", f"lessOrEquals({number}, {literal(highest)})"
    if highest is None:
        return place.demand(at_least, f"{verb} at least {lowest}")
    if lowest is None:
        return place.demand(at_most, f"{verb} at most {highest}")
    return place.demand(f"and({at_least}, {at_most})", f"{verb} {lowest} to {highest}")


def _validated(validators: Any, place: Place) -> Iterator[str]:
    """`validate` lists lambdas, each followed by its message. A single one may go without."""
    entries = validators if type(validators) is list and all(type(each) is str for each in validators) else [""]
    for position in range(0, len(entries), 2):
        text = entries[position]
        if not is_expression(text) or not is_call(parse(text), "lambda", 2):
            raise Problem("ARM205", f"the `validate` of {place.name} is not a list of lambdas and their messages")
        message = place.message(" is not valid")
        if said := "".join(entries[position + 1 : position + 2]):
            message = f"concat({place.message(' is not valid: ')}, {literal(unescape(said))})"
        test = unparse(respelled(parse(text)))[1:-1]
        yield f"if(equals(map(createArray({place.value}), {test}), createArray(true())), 'ok', fail({message}))"
