"""Runs two templates on one parameter set, and says how that came out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, NamedTuple

from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.blueprints import OBJECT_WITHOUT_VERSION, Program
from armnorm.evaluation.comparison import differences
from armnorm.evaluation.deployment import outcome_of
from armnorm.evaluation.differences import Difference, doubt
from armnorm.evaluation.display import spelled
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Rejection, Stop, Unaddressable
from armnorm.evaluation.risks import Risks
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import Symbolic
from armnorm.reading.source import dump

Verdict = Literal["equivalent", "different", "inconclusive"]
Arguments = dict[str, Any]
_STEPS_FOR_FLIPS = 100_000


class Trial(NamedTuple):
    """One parameter set. "rejected" is for a set that neither template accepts."""

    parameters: str
    verdict: Literal[Verdict, "rejected"]
    reason: str = ""
    path: str | None = None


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


class Judge:
    """Turns outcomes into trials. With `checks_may_be_lost`, the result may accept what a type rejected."""

    def __init__(self, pair: Pair, *, checks_may_be_lost: bool) -> None:
        self.pair, self.checks_may_be_lost = pair, checks_may_be_lost
        self._risks = Risks(checks_may_be_lost=checks_may_be_lost)

    def trial(self, name: str, arguments: Arguments) -> tuple[Trial, list[Outcome]]:
        """The first outcome is the one under the likely assumptions."""
        trial = self._judged(name, likely := self.pair.run(arguments, arguments))
        outcomes = [likely]
        for course, outcome in (
            self.pair.other_courses(arguments, arguments, likely) if trial.verdict == "equivalent" else ()
        ):
            if isinstance(outcome.before, Trace):
                outcomes.append(outcome)
                if (other := self._judged(name, outcome)).verdict != "equivalent":
                    return Trial(name, "inconclusive", f"{course}: {other.reason}", other.path), outcomes
        return trial, outcomes

    def _judged(self, name: str, outcome: Outcome) -> Trial:
        before, after, assumptions, _ = outcome
        for side, stop in (("the original", before), ("the result", after)):
            if isinstance(stop, Inconclusive):
                return Trial(name, "inconclusive", f"in {side}, {stop.message}", stop.path)
        if isinstance(before, Stop):
            return self._on_failure(name, before, after)
        if isinstance(after, Stop):
            return Trial(name, "different", f"only the result fails: {after.message}", after.path)
        try:
            found = list(differences(before, after)) or [
                *_doubts(before, after),
                *self._risks.differences(before, after, assumptions),
            ]
        except (Stop, RecursionError):
            return Trial(name, "inconclusive", "a value is too large or too deep to compare")
        if first := next((each for each in found if each.is_certain), found[0] if found else None):
            return Trial(name, "different" if first.is_certain else "inconclusive", first.message, first.path)
        return Trial(name, "equivalent")

    def _on_failure(self, name: str, before: Stop, after: Trace | Stop) -> Trial:
        if isinstance(after, Failure):
            return Trial(name, "rejected", before.message, before.path)
        if isinstance(before, Rejection) and self.checks_may_be_lost:
            return Trial(name, "rejected", f"by the original alone, as allowed: {before.message}", before.path)
        if isinstance(before, Unaddressable):
            return Trial(name, "rejected", f"by the original alone: {before.message}", before.path)
        if isinstance(before, Malformed):
            return Trial(name, "inconclusive", f"the original is invalid: {before.message}", before.path)
        return Trial(name, "different", f"only the result accepts it: {before.message}", before.path)


def _doubts(before: Trace, after: Trace) -> list[Difference]:
    """ARM's schema forbids the object, so it is doubtful in the result even if the original has it too."""
    accepted = (before.doubts.keys() | {request.key for request in before.requests}) - {OBJECT_WITHOUT_VERSION}
    new = (message for key, message in after.doubts.items() if key not in accepted)
    return [doubt(f"in the result, {message}") for message in new]
