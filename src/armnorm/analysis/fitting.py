"""Whether a value certainly fits a type. "No" always means "not proven"."""

from typing import Any, Literal, NamedTuple

from armnorm.analysis.known_values import (
    Known,
    OfType,
    admits_null_item,
    is_subset_test,
    item_of,
    kind_of,
    member_in,
    member_of,
    not_null,
    options_of,
    other_members_of,
    variants_of,
)
from armnorm.analysis.types import UNBOUNDED, Bounds, Rules, Type

_INT_LIMIT = 2**63
_MAX_STEPS, _MAX_DEPTH = 100_000, 100


class Outer(NamedTuple):
    """What the tagged unions around a variant say about the object's members."""

    named: frozenset[str] = frozenset()
    unions: tuple[Rules, ...] = ()

    def within(self, union: Rules) -> "Outer":
        return Outer(self.named.union(union.members), (*self.unions, union))

    def rests(self, variant: Rules) -> list[tuple[frozenset[str], Type | Literal[False]]]:
        """Each demand on the members that have none of some names. A union's own demand spares its tag."""
        demands = []
        for rules in (variant, *self.unions):
            if (rest := rules.other_members) is not None and rest is not True:
                tags = () if rules is variant else [str(union.tag).lower() for union in self.unions]
                demands.append((self.named.union(variant.members, tags), rest))
        return demands


NO_UNION = Outer()


def fits(known: Known, declared: Type, null_fits: bool | None = None) -> bool:
    """`known` is evaluated JSON, of which parts may be unknown. Null fits a nullable type, unless told otherwise."""
    return _Proof().fits(known, declared, declared.is_nullable if null_fits is None else null_fits)


def skips_null_item(declared: Type) -> bool:
    """A validator is not given a null member, but it is given a null item."""
    return admits_null_item(declared) and not declared.rules.validators


def has_kind(option: Known, kind: str | None) -> bool:
    if type(option) in (int, float) and not -_INT_LIMIT <= option < _INT_LIMIT:
        return False
    return kind is None or kind == kind_of(option)


def has_magnitude(option: Known, bounds: Bounds) -> bool:
    if bounds == UNBOUNDED or kind_of(option) not in ("int", "float", None):
        return True
    if type(option) is not OfType:
        return _is_within((option, option), bounds)
    rules = option.type.rules
    return _is_within(rules.magnitude, bounds) or _holds_for_allowed(rules, has_magnitude, bounds)


def has_length(option: Known, bounds: Bounds) -> bool:
    if bounds == UNBOUNDED or kind_of(option) not in ("string", "array", None):
        return True
    if type(option) is str or type(option) is list:
        length = len(option.encode("utf-16-le", "surrogatepass")) // 2 if type(option) is str else len(option)
        return _is_within((length, length), bounds)
    if type(option) is not OfType:
        return _is_within((0, None), bounds)
    rules = option.type.rules
    shortest = max(rules.length[0] or 0, len(rules.first_items) if rules.kind == "array" else 0)
    return _is_within((shortest, rules.length[1]), bounds) or _holds_for_allowed(rules, has_length, bounds)


def is_allowed(option: Known, allowed: list[Any]) -> bool:
    if kind_of(option) == "array" and is_subset_test(allowed):
        return all(_is_among(item, allowed) for item in options_of(item_of(option)))
    return _is_among(option, allowed)


def length_bounds(rules: Rules) -> Bounds:
    """An array has to have each of its first items, even a nullable one."""
    return (max(rules.length[0] or 0, len(rules.first_items)), rules.length[1]) if rules.first_items else rules.length


def tags_of(option: Known, tag: str) -> list[str] | None:
    """The lower-case values that a member can have, if those are known strings."""
    found = [each for value in options_of(member_of(option, tag)) for each in _values_of(value) or [None]]
    return [each.lower() for each in found] if all(type(each) is str and each.isascii() for each in found) else None


def _values_of(option: Known) -> list[Any] | None:
    if type(option) is not OfType:
        return [option]
    rules = option.type.rules
    return (
        rules.allowed
        if rules.allowed and not (rules.kind in ("array", None) and is_subset_test(rules.allowed))
        else None
    )


def _holds_for_allowed(rules: Rules, test: Any, bounds: Bounds) -> bool:
    return (
        rules.kind in ("string", "int")
        and bool(rules.allowed)
        and all(test(each, bounds) for each in rules.allowed or ())
    )


def _is_among(option: Known, allowed: list[Any]) -> bool:
    if type(option) is str:
        return option in allowed
    values = _values_of(option)
    return values is not None and all(
        value in allowed if type(value) is str else any(_is_same(value, each) for each in allowed) for value in values
    )


def _is_same(value: Any, constant: Any) -> bool:
    """Unlike `==`, it tells 1 from true and from 1.0."""
    if type(value) is not type(constant):
        return False
    if type(value) is list:
        return len(value) == len(constant) and all(map(_is_same, value, constant))
    if type(value) is dict:
        is_known = all(type(key) is str for key in value)
        return (
            is_known and value.keys() == constant.keys() and all(_is_same(value[key], constant[key]) for key in value)
        )
    return bool(value == constant)


def _is_within(inner: tuple[Any, Any], outer: Bounds) -> bool:
    return (outer[0] is None or (inner[0] is not None and inner[0] >= outer[0])) and (
        outer[1] is None or (inner[1] is not None and inner[1] <= outer[1])
    )


class _Proof:
    """One "no" settles the whole question, so a pair of types that comes up again may be taken to fit."""

    def __init__(self) -> None:
        self._assumed: set[tuple[Type, Type]] = set()
        self._steps = self._depth = 0

    def fits(self, known: Known, declared: Type, null_fits: bool) -> bool:
        for option in options_of(known):  # noqa: SIM110  # A generator would cost more than most of these tests do.
            if not (null_fits if option is None else self._option_fits(option, declared)):
                return False
        return True

    def _option_fits(self, option: Known, declared: Type) -> bool:
        if not (rules := declared.rules).is_constrained:
            return has_kind(option, rules.kind)
        if type(option) is OfType:
            if (pair := (option.type, declared)) in self._assumed or option.type.is_written_like(declared):
                return True
            self._assumed.add(pair)
        return self._obeys(option, rules, NO_UNION)

    def _obeys(self, option: Known, rules: Rules, outer: Outer) -> bool:
        self._steps += 1  # Values share their parts, so a small template can describe a huge one.
        self._depth += 1
        kind = kind_of(option)
        obeys = (
            self._steps < _MAX_STEPS
            and self._depth < _MAX_DEPTH
            and has_kind(option, rules.kind)
            and (not rules.validators or (type(option) is OfType and option.type.rules.validators is rules.validators))
            and (not rules.allowed or is_allowed(option, rules.allowed))
            and has_magnitude(option, rules.magnitude)
            and has_length(option, length_bounds(rules))
            and (kind not in ("array", None) or self._items_fit(option, rules))
            and (kind not in ("object", None) or self._members_fit(option, rules, outer))
        )
        self._depth -= 1
        return obeys

    def _items_fit(self, option: Known, rules: Rules) -> bool:
        for position, item in enumerate(rules.first_items):
            if not self.fits(item_of(option, position, only=True), item, skips_null_item(item)):
                return False
        if (rest := rules.other_items) is True:
            return True
        items = item_of(option, len(rules.first_items))
        return self.fits(items, rest, skips_null_item(rest)) if rest else not options_of(items)

    def _members_fit(self, option: Known, rules: Rules, outer: Outer) -> bool:
        if rules.tag and type(option) is OfType and option.type.rules.tag:
            return all(self._members_fit(each, rules, outer) for each in variants_of(option))
        for key, (name, member) in rules.members.items():
            # A variant does not see the members that its union has.
            if not self.fits(None if key in outer.named else member_in(option, name), member, member.is_nullable):
                return False
        if rules.tag:
            tags, inner = tags_of(option, rules.tag), outer.within(rules)
            return tags is not None and all(
                tag in rules.variants and self._obeys(option, rules.variants[tag].rules, inner) for tag in tags
            )
        for named, rest in outer.rests(rules):
            others = not_null(other_members_of(option, named))
            if others.options and not (rest and self.fits(others, rest, True)):
                return False
        return True
