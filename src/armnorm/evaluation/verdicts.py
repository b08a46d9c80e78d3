"""Whether two templates deploy the same, for given or for generated parameters."""

from collections.abc import Callable
from typing import NamedTuple

from armnorm.diagnostics import jmespath_of
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.evaluation.arguments import Arguments
from armnorm.evaluation.blueprints import OBJECT_WITHOUT_VERSION, Blueprint, Program
from armnorm.evaluation.coverage import TOO_THIN, Coverage, Reach, is_too_thin
from armnorm.evaluation.errors import Failure, Rejection, Stop
from armnorm.evaluation.exploration import Exploration
from armnorm.evaluation.flaws import new_flaws
from armnorm.evaluation.interface import Probe, in_interface, probes
from armnorm.evaluation.pairs import Outcome, Pair
from armnorm.evaluation.parameter_sets import ParameterSets, Values, as_arguments
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.trials import Judge, Trial, Verdict
from armnorm.evaluation.unreached import contradicted, unexplained
from armnorm.evaluation.values import is_concrete

_STEPS_FOR_PROBES = 400_000
_DECLARATIONS = "the declarations"
_FAILS_WITH_DEFAULTS = "the original fails with its own defaults"
_SAME = "the two are the same JSON"


class Verification(NamedTuple):
    """`reason` and `path` are those of the first trial with this verdict, or of the failure with the defaults."""

    verdict: Verdict
    reason: str
    path: str | None
    trials: list[Trial]
    coverage: Coverage

    @property
    def fails_with_defaults(self) -> bool:
        return self.reason.startswith(_FAILS_WITH_DEFAULTS)


class _Settled(Exception):
    """A difference is found, and nothing that follows could change the verdict."""


@deep_input_allowed()
def compare(
    before: Program,
    after: Program,
    given: list[tuple[str, Arguments]],
    target: Target,
    *,
    checks_may_be_lost: bool = False,
    is_own_conversion: bool = False,
    on_progress: Callable[[int], object] | None = None,
) -> Verification:
    """`given` holds named sets of arguments. If it is empty, sets are generated.

    With `is_own_conversion`, a linked template that no set reaches counts as any other part that is not reached.
    """
    pair = Pair(before, after, target, on_progress)
    run = _Run(Judge(pair, checks_may_be_lost=checks_may_be_lost), is_own_conversion=is_own_conversion)
    try:
        run.compare_declarations()
        for name, arguments in given:
            run.given(name, arguments)
        if not given:
            run.generated()
        run.compare_unreached(is_generated=not given)
    except _Settled:
        pass
    except Stop as stop:
        run.trials.append(Trial(_DECLARATIONS, "inconclusive", stop.message, stop.path))
    return run.verification(is_generated=not given)


def _fault_of(root: Blueprint) -> Stop | None:
    try:
        root.doubts  # noqa: B018 - it raises where ARM refuses the level
    except Stop as stop:
        return stop
    return None


class _Run:
    def __init__(self, judge: Judge, *, is_own_conversion: bool) -> None:
        self._is_own_conversion = is_own_conversion
        self._judge, self._pair = judge, judge.pair
        self._roots = [program.root for program in judge.pair.programs]
        self.trials: list[Trial] = []
        self._reach = [Reach(program) for program in judge.pair.programs]
        self._with_defaults: list[Trial] = []  # the generated sets that leave every optional parameter out
        self._rejects_on_purpose = True
        self._probed = self._untried = 0
        self._sets = ParameterSets([], judge.pair.target)

    def _record(self, trial: Trial, outcomes: list[Outcome]) -> None:
        self.trials.append(trial)
        if trial.verdict in ("equivalent", "different"):
            for outcome in outcomes:
                for reach, trace in zip(self._reach, outcome[:2], strict=True):
                    if isinstance(trace, Trace):
                        reach.add(trace)
        if trial.verdict == "different":
            raise _Settled

    def compare_declarations(self) -> None:
        before, after = self._roots
        if (fault := _fault_of(after)) and not _fault_of(before):
            self._record(Trial(_DECLARATIONS, "different", f"only the result fails: {fault.message}", fault.path), [])
        for found in in_interface(before, after):
            self._record(Trial(_DECLARATIONS, "different", found.message, found.path), [])
        self._sets = ParameterSets(list(before.parameters.values()), self._pair.target)
        self._probes = list(probes(before, after))
        for probe in self._probes:
            if probe.old_admits and not probe.new_admits and not self._rejects(0, probe):
                reason = f"only the original accepts {probe.label}"
                self._record(
                    Trial(_DECLARATIONS, "different", reason, jmespath_of(("parameters", probe.parameter))), []
                )

    def _rejects(self, side: int, probe: Probe) -> bool:
        """Whether a template turns the value down at its start, in so many words."""
        return isinstance(self._start(side, self._sets.base | {probe.parameter: probe.value}), Rejection)

    def _start(self, side: int, values: Values) -> Trace | Stop:
        return self._pair.evaluated(side, as_arguments(values), only_start=True)

    def given(self, name: str, arguments: Arguments) -> None:
        trial, outcomes = self._judge.trial(name, arguments)
        self._rejects_on_purpose &= isinstance(outcomes[0].before, Rejection)
        self._record(trial, outcomes)

    def generated(self) -> None:
        exploration = Exploration(self._pair, self._sets, self._reach[0], self._attempt)
        exploration.run()
        self._untried = len(exploration.untried)
        if not self._pair.are_identical:
            self._try_probes()
            self._compare_checks()

    def _compare_checks(self) -> None:
        """With each parameter left open as a whole, the root's checks show even where no typical value gets to them."""
        parameters = self._roots[0].parameters.values()
        values = {name: self._sets.examples.sample(kind, name) for name, _, kind in parameters}
        before, after = (self._start(side, values) for side in (0, 1))
        if isinstance(before, Trace) and isinstance(after, Trace):
            for found in self._judge.in_checks(before, after):
                self._record(Trial(_DECLARATIONS, "inconclusive", found.message, found.path), [])

    def _attempt(self, label: str, values: Values) -> Outcome | None:
        trial, outcomes = self._judge.trial(label, as_arguments(values))
        if trial.verdict == "inconclusive" and not is_concrete(values):
            # One value for each sample can show a difference, and can answer what the evaluator had to ask.
            second, more = self._judge.trial(label, as_arguments(self._sets.examples.concrete(values)))
            if second.verdict == "different" or outcomes[0].is_undecided:
                trial, outcomes = second, more
        if self._sets.optional and self._sets.optional.isdisjoint(values):
            self._with_defaults.append(trial)
        self._record(trial, outcomes)
        return None if isinstance(outcomes[0].before, Stop) else outcomes[0]

    def _try_probes(self) -> None:
        """A value is deployed in full only if the templates start differently on it."""
        budget, base = self._pair.steps + _STEPS_FOR_PROBES, self._sets.base
        invalid = [probe for probe in self._probes if not probe.old_admits and not self._judge.checks_may_be_lost]
        batches: list[list[Probe]] = []
        turns: dict[str, int] = {}
        for probe in (probe for probe in self._probes if probe.old_admits):  # Valid values are tried many at a time.
            turn = turns[probe.parameter] = turns.get(probe.parameter, -1) + 1
            batches += [[]] if turn == len(batches) else []
            batches[turn].append(probe)
        pending = [batch for pair in zip(batches, ([probe] for probe in invalid), strict=False) for batch in pair]
        pending += batches[len(invalid) :] + [[probe] for probe in invalid[len(batches) :]]
        for batch in pending:
            if self._pair.steps > budget:
                return
            self._probed += len(batch)
            values = base | {probe.parameter: probe.value for probe in batch}
            fails = isinstance(self._start(1, values), Failure)
            if fails and batch[1:]:
                self._probed -= len(batch)
                pending += ([probe] for probe in batch)
            elif fails == batch[0].old_admits and fails != isinstance(self._start(0, values), Failure):
                self._attempt(batch[0].label, values)

    def compare_unreached(self, *, is_generated: bool) -> None:
        lost = contradicted(*self._reach) if is_generated else ()  # A given set reaches little, and is all that counts.
        for found in (*new_flaws(*self._pair.programs), *unexplained(*self._reach), *lost):
            self._record(Trial(_DECLARATIONS, "inconclusive", found.message, found.path), [])

    def verification(self, *, is_generated: bool) -> Verification:
        sets = [trial.verdict for trial in self.trials if trial.parameters != _DECLARATIONS]
        compared = sets.count("equivalent") + sets.count("different")
        coverage = self._reach[0].coverage(compared, sets.count("rejected"), self._probed)
        coverage.unreached.extend(self._pair.unseen_changes())
        verdict: Verdict
        for verdict in ("different", "inconclusive"):
            if first := next((trial for trial in self.trials if trial.verdict == verdict), None):
                reason, path = first.reason, first.path
                break
        else:
            reason, path = self._weakness(coverage, is_generated=is_generated)
            verdict = "inconclusive" if reason else "equivalent"
        if verdict == "inconclusive" and OBJECT_WITHOUT_VERSION not in reason and self._pair.are_identical:
            verdict = "equivalent"
            reason, path = (f"{_SAME}, but {reason}", path) if not compared else (_SAME, None)
        with_defaults = self._with_defaults
        if verdict == "equivalent" and compared and {trial.verdict for trial in with_defaults} == {"rejected"}:
            reason, path = f"{_FAILS_WITH_DEFAULTS}: {with_defaults[0].reason}", with_defaults[0].path
        return Verification(verdict, reason, path, self.trials, coverage)

    def _weakness(self, coverage: Coverage, *, is_generated: bool) -> tuple[str, str | None]:
        """Why agreement on every set tried says too little, if it does."""
        if not coverage.compared and (is_generated or not self._rejects_on_purpose):
            return f"no parameter set deploys: {self.trials[0].reason}", self.trials[0].path
        if is_generated and is_too_thin(coverage):
            return TOO_THIN, None
        if is_generated and not self._is_own_conversion and (unseen := self._pair.unseen_changes()):
            return f"{unseen[0]} differs, and no parameter set follows a link to it", None
        if is_generated and self._untried:
            return f"{self._untried} values of parameters are left untried, for the work that it would take", None
        return "", None
