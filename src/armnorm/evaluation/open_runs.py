"""Runs two templates with their input left open, to see what each computes from it that the other does not."""

from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics import Path
from armnorm.evaluation.arguments import Arguments
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.pairs import Pair
from armnorm.evaluation.risks import disputed_values
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import TESTS, Symbolic, is_op, leaves, terms_in
from armnorm.evaluation.witnesses import REGION, Witness


class OpenRuns:
    """`asked` has the tests and counts that decide what either template deploys."""

    def __init__(self, pair: Pair, arguments: tuple[Arguments, Arguments]) -> None:
        self.asked: dict[Symbolic, None] = {}
        self._terms: list[dict[Symbolic, None]] = []
        self._traces: list[Trace] = []
        with pair.deploying_to(pair.target.with_defaults_as(location=REGION)):
            for side, own in enumerate(arguments):
                outcome = pair.evaluated(side, own, assumptions := Assumptions(guess_counts=True))
                self._traces.append(trace := outcome if isinstance(outcome, Trace) else Trace())
                self._terms.append(assumptions.asked | dict.fromkeys(_terms_of(trace)))
                self.asked |= assumptions.asked

    def one_sided(self) -> list[Symbolic]:
        old, new = self._terms
        return [term for term in old | new if (term in old) != (term in new)]

    @property
    def reached(self) -> frozenset[Path]:
        return frozenset(self._traces[0].reached)

    def deciding(self) -> set[str]:
        """The parameters that a test or a count is made from."""
        return set(_inputs_of(list(self.asked)))

    def counted(self) -> list[str]:
        """The parameters that a loop's count is made from."""
        return _inputs_of([term for term in self.asked if term.op not in TESTS])

    def past_limits(self) -> Iterator[Witness]:
        """Values that a module of the second template turns down, and no module of the first."""
        old, new = (trace.held for trace in self._traces)
        for value in (value for value in new if is_op(value, "open") and value != REGION):
            yield from ({value: each} for each in list(disputed_values(list(new[value]), list(old.get(value, ()))))[:2])


def _inputs_of(terms: list[Symbolic]) -> list[str]:
    return [term.args[0] for term in terms_in(terms) if term.op == "open" and term != REGION]


def _terms_of(trace: Trace) -> Iterator[Symbolic]:
    values: list[Any] = [[request.id, request.body] for request in trace.requests]
    values += (trace.outputs if trace.deployments else None, [term for term, truth in trace.risks if truth is not None])
    return (leaf for value in values for leaf in leaves([value]) if isinstance(leaf, Symbolic))
