"""Says how two templates came out on one parameter set."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from armnorm.evaluation.arguments import Arguments
from armnorm.evaluation.blueprints import OBJECT_WITHOUT_VERSION
from armnorm.evaluation.checks import Checks
from armnorm.evaluation.comparison import differences
from armnorm.evaluation.differences import Difference, doubt
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Rejection, Stop, Unaddressable
from armnorm.evaluation.pairs import Outcome, Pair
from armnorm.evaluation.risks import Risks
from armnorm.evaluation.trace import Trace

Verdict = Literal["equivalent", "different", "inconclusive"]


class Trial(NamedTuple):
    """One parameter set. "rejected" is for a set that neither template accepts."""

    parameters: str
    verdict: Literal[Verdict, "rejected"]
    reason: str = ""
    path: str | None = None


class Judge:
    """Turns outcomes into trials. With `checks_may_be_lost`, the result may accept what a type rejected."""

    def __init__(self, pair: Pair, *, checks_may_be_lost: bool) -> None:
        self.pair, self.checks_may_be_lost = pair, checks_may_be_lost
        self._checks = Checks()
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
                *(() if assumptions.may_contradict_types else self.in_checks(before, after)),
            ]
        except (Stop, RecursionError):
            return Trial(name, "inconclusive", "a value is too large or too deep to compare")
        if first := next((each for each in found if each.is_certain), found[0] if found else None):
            return Trial(name, "different" if first.is_certain else "inconclusive", first.message, first.path)
        return Trial(name, "equivalent")

    def in_checks(self, before: Trace, after: Trace) -> Iterator[Difference]:
        for part, is_stricter in self._checks.disputes(before, after):
            if is_stricter or not self.checks_may_be_lost:
                yield doubt(f"only the {'result' if is_stricter else 'original'} turns down some values of {part}")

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
