"""Values that one deployment turns down and the other lets through, though no declaration shows it.

A converted template tests with `fail()` what a type said. Each test is tried with values in the very part that it is
about, against what the other deployment says of that part, in a type or in tests of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from armnorm.evaluation.declarations import Type
from armnorm.evaluation.errors import Failure
from armnorm.evaluation.examples import Examples
from armnorm.evaluation.instances import instantiated
from armnorm.evaluation.parts import INPUTS, Part, part_of, subject_of, type_at, with_part
from armnorm.evaluation.trace import Guard, Risk, Trace
from armnorm.evaluation.values import Symbolic, canonical, constants_in, terms_in
from armnorm.functions import Undecided

_NAMING = ("get", "variable", *INPUTS)
_MAX_CONSTANTS = 12
_MAX_LENGTH = 2_000
_OF_EACH_KIND: tuple[Any, ...] = ("other", "", 1, True, [], {})


class Dispute(NamedTuple):
    """If not `is_stricter`, it is the first deployment that turns a value down."""

    part: Part
    is_stricter: bool


class Checks:
    """Remembers what it has tried, since most parameter sets meet the same checks."""

    def __init__(self) -> None:
        self.tried: set[Part] = set()
        self._known: dict[object, set[Dispute]] = {}

    def disputes(self, before: Trace, after: Trace) -> list[Dispute]:
        old, new = _Demands(before), _Demands(after)
        found: dict[Dispute, None] = {}
        for part in old.risks | new.risks:
            first, second = ({_form(risk): risk for risk in side.risks.get(part, ())} for side in (old, new))
            if first.keys() != second.keys():
                key = (part, frozenset(first), frozenset(second), old.limits(part), new.limits(part))
                if key not in self._known:
                    self._known[key] = self._tried(part, old, new, [*(first | second).values()])
                found |= dict.fromkeys(sorted(self._known[key], key=lambda each: not each.is_stricter))
        return list(found)

    def _tried(self, part: Part, old: "_Demands", new: "_Demands", risks: list[Risk]) -> set[Dispute]:
        terms = terms_in([[risk.term, *map(list, risk.guards)] for risk in risks])
        if any(term in old.derived or term in new.derived for term in terms):
            return set()  # A type says something of a value that is made from this part.
        self.tried.add(part)
        return set(_disputes(part, old, new, risks))


def _form(risk: Risk) -> object:
    return risk.term, risk.truth, repr(risk.guards)


class _Demands:
    """What one deployment asks of each part of its inputs."""

    def __init__(self, trace: Trace) -> None:
        self.derived: set[Symbolic] = set()  # the values with a type that are no part of an input
        self._types: dict[Symbolic, list[tuple[Part, Type]]] = defaultdict(list)
        for term, types in trace.held.items():
            if part := part_of(term):
                self._types[part.root] += ((part, declared) for declared in types)
            else:
                self.derived.add(term)
        self.risks: dict[Part, list[Risk]] = {}
        for risk in (risk for risks in trace.risks.values() for risk in risks if risk.is_intended):
            if subject := subject_of(risk.term, risk.guards):
                self.risks.setdefault(subject, []).append(risk)

    def _declared(self, part: Part) -> Iterator[tuple[Part, Type]]:
        return ((holder, declared) for holder, declared in self._types[part.root] if holder.holds(part))

    def limits(self, part: Part) -> frozenset[Type]:
        return frozenset(declared for _, declared in self._declared(part))

    def types_at(self, part: Part, whole: Any) -> list[Type | bool | None]:
        return [type_at(declared, whole, part.steps, len(holder.steps)) for holder, declared in self._declared(part)]

    def accepts(self, part: Part, context: Any, value: Any) -> bool | None:
        """None if that hangs on more than this input, or on a `validate`."""
        whole = with_part(context, part.steps, value)
        if any(t is False or (isinstance(t, Type) and not t.admits(value)) for t in self.types_at(part, whole)):
            return False
        answers = [_fires(risk, part, whole) for risk in self.risks.get(part, ())]
        answers += (None for _, declared in self._declared(part) if declared.may_validate)
        return False if True in answers else None if None in answers else True

    def blames(self, part: Part, context: Any, value: Any) -> bool:
        """A type also rejects an array or an object for what is in it, and that has tests of its own."""
        whole = with_part(context, part.steps, value)
        return not isinstance(value, list | dict) or any(_fires(risk, part, whole) for risk in self.risks.get(part, ()))


def _fires(risk: Risk, part: Part, whole: Any, *, on_error: bool = True) -> bool | None:
    """A test that cannot be worked out for a value fails the deployment too."""
    try:
        return _holds((*risk.guards, Guard(risk.term, risk.truth)), {part.root: whole})
    except Failure:
        return on_error
    except Undecided:
        return None


def _holds(guards: tuple[Guard, ...], values: dict[Symbolic, Any]) -> bool:
    if not guards:
        return True
    (term, wanted), rest = guards[0], guards[1:]
    if isinstance(known := instantiated(wanted if term.op == "variable" else term, values), Symbolic):
        raise Undecided
    if term.op != "variable":
        return bool(known == wanted) and _holds(rest, values)
    items = known.values() if isinstance(known, dict) else known if isinstance(known, list) else ()
    return any(_holds(rest, values | {term: item}) for item in items)


def _disputes(part: Part, old: _Demands, new: _Demands, risks: list[Risk]) -> Iterator[Dispute]:
    for context in {canonical(each): each for each in (_context(risk, part) for risk in risks)}.values():
        for value in _candidates(part, context, (old, new)):
            first, second = old.accepts(part, context, value), new.accepts(part, context, value)
            if {first, second} == {True, False} and (new if first else old).blames(part, context, value):
                yield Dispute(part, bool(first))


def _context(risk: Risk, part: Part) -> Any:
    """An input whose other parts, such as the tag of a union, let the deployment get to the test."""
    whole = None
    for at, guard in enumerate(risk.guards):
        other = None if guard.term.op == "variable" else subject_of(guard.term, risk.guards)
        if other and other.root == part.root and not other.holds(part) and not part.holds(other):
            tries = (with_part(whole, other.steps, value) for value in _constants_of(guard.term))
            leading = Risk(guard.term, guard.value, tuple(g for g in risk.guards[:at] if g.term.op == "variable"))
            whole = next((each for each in tries if _fires(leading, part, each, on_error=False)), whole)
    return whole


def _constants_of(test: Symbolic) -> list[Any]:
    """But for the keys and names that say what is tested."""
    terms = terms_in(test, lambda term: term.op in _NAMING)
    return list(constants_in([list(term.args) for term in terms if term.op not in _NAMING]))


def _candidates(part: Part, context: Any, sides: tuple[_Demands, _Demands]) -> list[Any]:
    empty, examples = with_part(context, part.steps, {}), Examples()
    types = [[each for each in side.types_at(part, empty) if isinstance(each, Type)] for side in sides]
    old, new = (
        dict.fromkeys(
            constants_in([[_constants_of(risk.term) for risk in side.risks.get(part, ())], [t.allowed for t in own]])
        )
        for side, own in zip(sides, types, strict=True)
    )
    # A list of allowed values may be long. What only one side names tells the most.
    named = [constant for constant in old | new if (constant in old) != (constant in new)]
    constants = [*named[:_MAX_CONSTANTS], *named[-_MAX_CONSTANTS:], *islice(old, _MAX_CONSTANTS)]
    values = [*constants, *_OF_EACH_KIND]
    for declared in (*types[0], *types[1]):
        values.append(examples.concrete(examples.of(declared, "v")))
        values += (value for _, value in islice(examples.limit_edges(declared, "v"), _MAX_CONSTANTS))
    for side in sides:  # The object that has just what this side requires.
        required = [risk for risk in side.risks.get(part, ()) if _fires(risk, part, empty)]
        values.append({key: "x" for risk in required for key in _constants_of(risk.term) if isinstance(key, str)})
    numbers = [number + step for number in constants if type(number) is int for step in (-1, 0, 1)]
    item = next((value[:1] for value in values if isinstance(value, list) and value), ["x"])
    values += [*numbers, *(each * n for n in numbers if 0 < n <= _MAX_LENGTH for each in ("x", item))]
    values += [value | {"unknownMember": "x"} for value in values if isinstance(value, dict)]
    return list({canonical(value): value for value in values if value is not None}.values())
