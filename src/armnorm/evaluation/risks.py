"""Where only one of two deployments can fail on a symbolic value.

A converted template spells out as an expression what a type said in the original. The two cannot be compared as they
stand, so the expression is tried on values that the original's types admit.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.declarations import Type
from armnorm.evaluation.differences import Difference, doubt
from armnorm.evaluation.display import spelled
from armnorm.evaluation.errors import Failure
from armnorm.evaluation.examples import Examples
from armnorm.evaluation.instances import Values, instantiated
from armnorm.evaluation.terms import is_null, member
from armnorm.evaluation.trace import Guard, Risk, Trace
from armnorm.evaluation.values import (
    MISSING,
    Symbolic,
    is_concrete,
    is_marker,
    is_op,
    leaves,
    lookup,
    may_be_null,
    terms_in,
)
from armnorm.functions import Undecided

_CACHED_TYPES = 1_000
_MAX_VALUES = 24
_GUID = "0a1b2c3d-0000-4000-8000-00000000abcd"
_LONG_TEXT = "x" * 300


def _may_fail(risk: Risk, guards: tuple[Guard, ...], values: Values) -> bool:
    if guards:
        (term, wanted), rest = guards[0], guards[1:]
        if term.op != "variable":
            answer = instantiated(term, values)
            return (isinstance(answer, Symbolic) or answer == wanted) and _may_fail(risk, rest, values)
        items = instantiated(wanted, values)
        items = list(items.values()) if isinstance(items, dict) else items
        if not isinstance(items, list):
            return items is not None  # Null has no item to fail on.
        return any(_may_fail(risk, rest, values | {term: item}) for item in items)
    if risk.truth is None:
        return not is_concrete(member(*instantiated(list(risk.term.args), values)))
    return isinstance(answer := instantiated(risk.term, values), Symbolic) or answer == risk.truth


def _admitted_values(types: tuple[Type, ...], constants: list[Any]) -> list[Any]:
    typical, edges = _examples_of(types)
    return [*typical, *_admitted(types, constants), *edges][:_MAX_VALUES]


@lru_cache(_CACHED_TYPES)
def _examples_of(types: tuple[Type, ...]) -> tuple[list[Any], list[Any]]:
    examples = Examples()
    typical = (examples.concrete(examples.of(t, "v", whole=True, variant=n)) for t in types for n in (0, 1))
    edges = (value for t in types for _, value in islice(examples.edges(t, "v"), 4 * _MAX_VALUES))
    return _admitted(types, typical), _admitted(types, chain(["", _LONG_TEXT], edges))


def _admitted(types: tuple[Type, ...], values: Iterable[Any]) -> list[Any]:
    return list(islice((v for v in values if not is_marker(v) and all(t.admits(v) for t in types)), _MAX_VALUES))


def _outermost(term: Symbolic, trace: Trace) -> Symbolic:
    """A member that is passed on to a looser type still has the type that its object declares for it."""
    if term.op == "get" and isinstance(key := term.args[1], str):
        types = trace.held.get(term.args[0], ())
        if any(declared.variants or lookup(declared.members, key) is not MISSING for declared in types):
            return _outermost(term.args[0], trace)
    return term


def _is_ruled_out(risk: Risk, other: Trace, assumed: Mapping[Symbolic, Any]) -> bool:
    """Whether it never comes true for a value that the types of the other deployment let through."""
    terms = terms_in([risk.term, [*map(list, risk.guards)]], lambda term: term in other.held)
    held = [term for term in terms if term in other.held]
    outermost = list(dict.fromkeys(_outermost(term, other) for term in held))
    return _passes(risk, held, other, assumed) or (outermost != held and _passes(risk, outermost, other, assumed))


def _passes(risk: Risk, held: list[Symbolic], other: Trace, assumed: Mapping[Symbolic, Any]) -> bool:
    own = list(terms_in(risk.term, lambda term: term in other.held))
    constants = [
        leaf for term in own if term not in other.held for leaf in leaves(list(term.args)) if is_concrete(leaf)
    ]
    choices = {term: _admitted_values(tuple(other.held[term]), constants) for term in held}
    for term, values in choices.items():
        if not may_be_null(term) or not all(t.is_nullable for t in other.held[term]):
            values[:] = [value for value in values if value is not None]
    if not choices or not all(choices.values()):
        return False
    parts = [guard.term for guard in risk.guards if guard.term.op == "variable"]
    parts += (term for term in own if term.op == "get" and term.args[0] in other.held)
    looks_inside = any(part not in other.held for part in parts)
    if risk.is_intended and looks_inside and all(t.leaves_parts_open for term in held for t in other.held[term]):
        return False  # No value that such a type suggests would get to the test.
    # Where a value was assumed to be there, the test for null that guards the check has left no trace.
    null_tests = (is_null(term) for term in terms_in([risk.term, [*map(list, risk.guards)]]) if term.op == "get")
    guards = (*(Guard(test, assumed[test]) for test in null_tests if test in assumed), *risk.guards)
    try:
        rounds = range(max(map(len, choices.values())))
        return not any(_may_fail(risk, guards, {t: v[n % len(v)] for t, v in choices.items()}) for n in rounds)
    except (Failure, Undecided):
        return False


class Risks:
    """Remembers its answers, since most parameter sets meet the same risks."""

    def __init__(self, *, checks_may_be_lost: bool) -> None:
        self._checks_may_be_lost = checks_may_be_lost
        self._ruled_out: set[object] = set()

    def differences(self, before: Trace, after: Trace, assumptions: Assumptions) -> Iterator[Difference]:
        assumed = assumptions.made
        for risk in self.only_in(after, before, assumed):
            if not (risk.is_intended and assumptions.may_contradict_types):  # A check would rightly notice that.
                yield doubt(f"only the result depends on {_described(risk)}")
        for risk in () if self._checks_may_be_lost else self.only_in(before, after, assumed, only_intended=True):
            yield doubt(f"only the original depends on {_described(risk)}")
        for value, types in after.held.items():
            if not is_op(value, "sample") and _is_narrower(value, list(types), list(before.held.get(value, ()))):
                yield doubt(f"only the result limits {spelled(value)}")

    def only_in(
        self, trace: Trace, other: Trace, assumed: Mapping[Symbolic, Any], *, only_intended: bool = False
    ) -> Iterator[Risk]:
        for key, risks in trace.risks.items():
            for risk in () if key in other.risks else risks:
                identity = (key, repr(risk.guards))
                if (risk.is_intended or not only_intended) and identity not in self._ruled_out:
                    if _is_ruled_out(risk, other, assumed):
                        self._ruled_out.add(identity)
                    else:
                        yield risk


def _is_narrower(value: Symbolic, new: list[Type], old: list[Type]) -> bool:
    if not any(declared.limits for declared in new) and not old:
        return False
    if guids := {term: _GUID for term in terms_in(value) if term.op == "newguid"}:
        with suppress(Failure):
            if is_concrete(known := instantiated(value, guids)):
                return all(t.admits(known) for t in old) and not all(t.admits(known) for t in new)
    if {t.kind for t in old} - {""} and {t.kind for t in new} - {t.kind for t in old} - {""}:
        return True
    return any(all(t.admits(edge) for t in old) for edge in disputed_values(new, old))


def disputed_values(some: list[Type], others: list[Type]) -> Iterator[Any]:
    """Values that break a bound or a list of allowed values which only `some` have."""
    examples, shared = Examples(), {declared.limits for declared in others}
    for declared in (declared for declared in some if declared.limits and declared.limits not in shared):
        edges = [value for each in (declared, *others) for _, value in examples.limit_edges(each, "v")]
        with suppress(Failure):
            yield from (value for value in edges if not is_marker(value) and declared.broken_limit(value))


def _described(risk: Risk) -> str:
    condition = "it has to exist" if risk.truth is None else f"it must not be {str(risk.truth).lower()}"
    return f"{spelled(risk.term)}: {condition}"
