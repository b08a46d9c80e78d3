"""Whether two templates deploy the same, for given or for generated parameters."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from armnorm.diagnostics import jmespath_of
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.comparison import differences
from armnorm.evaluation.deployment import trace_of
from armnorm.evaluation.errors import Failure, Stop
from armnorm.evaluation.samples import ALL_SET, Samples
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Trace
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template

Verdict = Literal["equivalent", "different", "inconclusive"]


class Trial(NamedTuple):
    """One parameter set. "rejected" is for a generated set that the original does not accept."""

    parameters: str
    verdict: Literal[Verdict, "rejected"]
    reason: str = ""
    path: str | None = None


class Verification(NamedTuple):
    """`reason` and `path` are those of the first trial with this verdict."""

    verdict: Verdict
    reason: str
    path: str | None
    trials: list[Trial]


@deep_input_allowed()
def compare(before: Template, after: Template, given: list[tuple[str, dict[str, Any]]], target: Target) -> Verification:
    """`given` holds named sets of arguments. If it is empty, sets are generated."""
    pair = _Pair(before, after, target)
    trials = [pair.trial(name, arguments) for name, arguments in given] if given else list(pair.generated_trials())
    for verdict in ("different", "inconclusive"):
        if first := next((trial for trial in trials if trial.verdict == verdict), None):
            return Verification(verdict, first.reason, first.path, trials)
    if all(trial.verdict == "rejected" for trial in trials):
        return Verification(
            "inconclusive", f"no generated parameter set deploys: {trials[0].reason}", trials[0].path, trials
        )
    return Verification("equivalent", "", None, trials)


class _Pair:
    def __init__(self, before: Template, after: Template, target: Target) -> None:
        self._templates, self._target = (before, after), target

    def generated_trials(self) -> Iterator[Trial]:
        try:
            samples = Samples(normalized(self._templates[0]))
            for name, values in samples.sets():
                yield (trial := self._generated(name, values))
                if name == ALL_SET and trial.verdict == "rejected":
                    yield from (self._generated(*each) for each in samples.each_optional_alone())
        except Stop as stop:
            yield Trial("generated", "inconclusive", stop.message)

    def _generated(self, name: str, values: dict[str, Any]) -> Trial:
        return self.trial(name, {key: {"value": value} for key, value in values.items()}, is_generated=True)

    def trial(self, name: str, arguments: dict[str, Any], *, is_generated: bool = False) -> Trial:
        likely = Assumptions(guess_counts=True)
        trial = self._trial_under(likely, name, arguments, is_generated)
        if trial.verdict != "equivalent" or not likely.made:
            return trial
        # The other answers may contradict each other, so a difference under them is not certain.
        other = self._trial_under(Assumptions(contrary=True, guess_counts=True), name, arguments, True)
        if other.verdict in ("equivalent", "rejected"):
            return trial
        return Trial(name, "inconclusive", f"if run-time values are empty or false: {other.reason}", other.path)

    def _trial_under(self, assumptions: Assumptions, name: str, arguments: dict[str, Any], may_reject: bool) -> Trial:
        def outcome(template: Template) -> Trace | Stop:
            try:
                return trace_of(template, arguments, self._target, assumptions)
            except Stop as stop:
                return stop

        try:
            before, after = assumptions.run_until_settled(lambda: [outcome(template) for template in self._templates])
        except Stop as stop:
            return Trial(name, "inconclusive", stop.message)
        if isinstance(before, Failure) and may_reject:
            return Trial(name, "rejected", f"the original fails: {before.message}", jmespath_of(before.keys))
        stops = {
            side: found for side, found in (("the original", before), ("the result", after)) if isinstance(found, Stop)
        }
        for side, stop_reason in stops.items():
            if not isinstance(stop_reason, Failure):
                return Trial(name, "inconclusive", f"in {side}, {stop_reason.message}", jmespath_of(stop_reason.keys))
        if isinstance(before, Stop) or isinstance(after, Stop):
            side, failure = next(iter(stops.items()))
            if len(stops) == 2:
                return Trial(name, "inconclusive", f"both fail: {failure.message}", jmespath_of(failure.keys))
            return Trial(name, "different", f"only {side} fails: {failure.message}", jmespath_of(failure.keys))
        try:
            found = list(differences(before, after))
        except (Stop, RecursionError):
            return Trial(name, "inconclusive", "a value is too large or too deep to compare")
        if first := next((each for each in found if each.is_certain), found[0] if found else None):
            return Trial(name, "different" if first.is_certain else "inconclusive", first.message, first.path)
        return Trial(name, "equivalent")
