"""Runs two templates on one parameter set, under each course that what is open may take."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from armnorm.evaluation.arguments import Arguments
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.deployment import outcome_of
from armnorm.evaluation.display import spelled
from armnorm.evaluation.errors import Inconclusive, Stop
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import Symbolic
from armnorm.reading.source import dump

_STEPS_FOR_FLIPS = 100_000


class Outcome(NamedTuple):
    before: Trace | Stop
    after: Trace | Stop
    assumptions: Assumptions
    one_sided: tuple[Symbolic, ...] = ()  # what is assumed for only one of the two

    @property
    def is_undecided(self) -> bool:
        return isinstance(self.before, Inconclusive) or isinstance(self.after, Inconclusive)


class Pair:
    """`steps` counts the work so far, and `on_progress` is told the number of sets after each evaluation."""

    def __init__(
        self, before: Program, after: Program, target: Target, on_progress: Callable[[int], object] | None = None
    ) -> None:
        self.programs, self.target, self.steps = (before, after), target, 0
        self._on_progress, self._sets = on_progress, 0
        self._flipped: set[Symbolic] = set()
        self._lifted: set[Symbolic] = set()
        self._steps_of_flips = 0
        self._is_one_template = not before.read_file and dump(before.document) == dump(after.document)

    def evaluated(
        self, side: int, arguments: Arguments, assumptions: Assumptions | None = None, *, only_start: bool = False
    ) -> Trace | Stop:
        """By default under the likely assumptions."""
        assumptions = assumptions or Assumptions(guess_counts=True)
        outcome: Trace | Stop
        try:
            # What either template calls secure stays masked in both.
            marked = self.programs[1].marked(self.programs[0].marked(arguments))
            outcome = outcome_of(self.programs[side], marked, self.target, assumptions, only_start=only_start)
        except Stop as stop:
            outcome = stop
        self.steps += outcome.steps
        if self._on_progress:
            self._on_progress(self._sets)
        return outcome

    @contextmanager
    def deploying_to(self, target: Target) -> Iterator[None]:
        usual, self.target = self.target, target
        try:
            yield
        finally:
            self.target = usual

    def run(self, old: Arguments, new: Arguments) -> Outcome:
        """Under the likely assumptions."""
        self._sets += 1
        return self._run(old, new, Assumptions(guess_counts=True))

    def other_courses(self, old: Arguments, new: Arguments, likely: Outcome) -> Iterator[tuple[str, Outcome]]:
        """Under other assumptions, and what they are. These may contradict each other, so no difference is certain."""
        if likely.assumptions.made:
            contrary = Assumptions(contrary=True, guess_counts=True)
            yield "if run-time values are empty or false", self._run(old, new, contrary)
        if not likely.assumptions.curbing <= self._lifted:
            self._lifted |= likely.assumptions.curbing
            eager = Assumptions(eager=True, guess_counts=True)
            yield "if open conditions hold and open loops have two items", self._run(old, new, eager)
        # Two different tests get the same answer in each of those runs.
        for test in likely.one_sided:
            if test not in self._flipped and self._steps_of_flips < _STEPS_FOR_FLIPS:
                self._flipped.add(test)
                start, outcome = self.steps, self._run(old, new, Assumptions(guess_counts=True, flipped=test))
                self._steps_of_flips += self.steps - start
                yield f"depending on {spelled(test)}", outcome

    def _run(self, old: Arguments, new: Arguments, assumptions: Assumptions) -> Outcome:
        asked: dict[int, dict[Symbolic, None]] = {}

        def evaluate(side: int, arguments: Arguments) -> Trace | Stop:
            assumptions.asked = asked[side] = {}
            return self.evaluated(side, arguments, assumptions)

        sides = [old] if self._is_one_template and old == new else [old, new]
        try:
            outcomes = assumptions.run_until_settled(*(partial(evaluate, *each) for each in enumerate(sides)))
        except Stop as stop:
            return Outcome(stop, stop, assumptions)
        one_sided = tuple(test for test in assumptions.made if len({test in each for each in asked.values()}) > 1)
        return Outcome(outcomes[0], outcomes[-1], assumptions, one_sided)

    @property
    def are_identical(self) -> bool:
        """The same JSON, also in each file that a link may lead to."""
        before, after = self.programs
        names = sorted(before.files | after.files)
        pairs = [(before.document, after.document), *((before.file(name), after.file(name)) for name in names)]
        return all(dump(old) == dump(new) for old, new in pairs) and not self.unseen_changes()

    def unseen_changes(self) -> list[str]:
        """The templates that differ between two offers, and that no evaluation has followed a link to."""
        before, after = self.programs
        seen = {name.lower() for program in self.programs for name in program.files}
        old, new = before.templates, after.templates
        return sorted(name for name in (old.keys() & new.keys()) - seen if dump(old[name]) != dump(new[name]))
