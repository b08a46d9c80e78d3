"""Runs two templates on one parameter set, and says how that came out."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.blueprints import OBJECT_WITHOUT_VERSION, Program
from armnorm.evaluation.comparison import differences
from armnorm.evaluation.deployment import trace_of
from armnorm.evaluation.differences import Difference
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Rejection, Stop, Unaddressable
from armnorm.evaluation.risks import Risks
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Trace
from armnorm.reading.source import dump

Verdict = Literal["equivalent", "different", "inconclusive"]
Arguments = dict[str, Any]
_Evaluate = Callable[[Program, Arguments, Target, Assumptions], Trace]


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
        self._is_one_template = not before.read_file and dump(before.document) == dump(after.document)

    def evaluated(
        self, side: int, arguments: Arguments, assumptions: Assumptions, evaluate: _Evaluate = trace_of
    ) -> Trace | Stop:
        outcome: Trace | Stop
        try:
            # What either template calls secure stays masked in both.
            marked = self.programs[1].marked(self.programs[0].marked(arguments))
            outcome = evaluate(self.programs[side], marked, self.target, assumptions)
        except Stop as stop:
            outcome = stop
        self.steps += outcome.steps
        if self._on_progress:
            self._on_progress(self._sets)
        return outcome

    def run(self, old: Arguments, new: Arguments, *, contrary: bool = False) -> Outcome:
        assumptions = Assumptions(contrary=contrary, guess_counts=True)
        self._sets += not contrary

        def both() -> Outcome:
            before = self.evaluated(0, old, assumptions)
            is_repeat = self._is_one_template and old == new
            return Outcome(before, before if is_repeat else self.evaluated(1, new, assumptions), assumptions)

        try:
            return assumptions.run_until_settled(both)
        except Stop as stop:
            return Outcome(stop, stop, assumptions)

    @property
    def are_identical(self) -> bool:
        """The same JSON, also in each linked file that an evaluation has asked for."""
        before, after = self.programs
        names = sorted(before.files | after.files)
        pairs = [(before.document, after.document), *((before.file(name), after.file(name)) for name in names)]
        return all(dump(old) == dump(new) for old, new in pairs)


class Judge:
    """Turns outcomes into trials. With `checks_may_be_lost`, the result may accept what a type rejected."""

    def __init__(self, pair: Pair, *, checks_may_be_lost: bool) -> None:
        self.pair, self.checks_may_be_lost = pair, checks_may_be_lost
        self._risks = Risks(checks_may_be_lost=checks_may_be_lost)

    def trial(self, name: str, arguments: Arguments) -> tuple[Trial, list[Outcome]]:
        """The first outcome is the one under the likely assumptions."""
        trial = self._judged(name, likely := self.pair.run(arguments, arguments))
        if trial.verdict != "equivalent" or not likely.assumptions.made:
            return trial, [likely]
        # The other answers may contradict each other, so a difference under them is not certain.
        contrary = self.pair.run(arguments, arguments, contrary=True)
        if isinstance(contrary.before, Stop):
            return trial, [likely]
        if (other := self._judged(name, contrary)).verdict != "equivalent":
            trial = Trial(name, "inconclusive", f"if run-time values are empty or false: {other.reason}", other.path)
        return trial, [likely, contrary]

    def _judged(self, name: str, outcome: Outcome) -> Trial:
        before, after, assumptions = outcome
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
    return [Difference("", "", f"in the result, {message}", is_certain=False) for message in new]
