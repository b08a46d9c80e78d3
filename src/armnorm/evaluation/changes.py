"""`diff`: everything that an update changes for a customer."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from armnorm.diagnostics import jmespath_of
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.evaluation.arguments import Arguments, ParameterFiles, named_sets
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.checks import Checks
from armnorm.evaluation.comparison import differences
from armnorm.evaluation.coverage import TOO_THIN, Coverage, Reach, is_too_thin
from armnorm.evaluation.differences import Difference
from armnorm.evaluation.display import spelled
from armnorm.evaluation.errors import Failure, Rejection, Stop
from armnorm.evaluation.exploration import Exploration
from armnorm.evaluation.interface import Probe, in_interface, probes
from armnorm.evaluation.pairs import Outcome, Pair
from armnorm.evaluation.parameter_sets import ParameterSets, Values, as_arguments
from armnorm.evaluation.parts import subject_of
from armnorm.evaluation.risks import Risks
from armnorm.evaluation.sources import Given, Source, programs_of
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.unreached import changed_where_unreached
from armnorm.evaluation.values import Symbolic, is_concrete
from armnorm.reading.compiling import compiling

_KINDS = {
    "template": "template",
    "parameters": "parameter",
    "resources": "resource",
    "required": "required resource",
    "outputs": "output",
    "deployments": "deployment",
}
_MAX_PROBES = 300


class Detail(NamedTuple):
    path: str | None
    message: str


class Change(NamedTuple):
    """`parameters` names the first parameter set that shows it, unless the declarations do."""

    kind: str
    name: str
    change: str
    details: list[Detail]
    parameters: str | None


class Diff(NamedTuple):
    """`undecided` holds the reasons why there may be more changes than these."""

    changes: list[Change]
    undecided: list[str]
    coverage: Coverage


def diff(old: Given, new: Given, parameters: ParameterFiles = None, *, no_restore: bool = False, **target: str) -> Diff:
    """What changes for a customer who gets `new` in place of `old`. Each is a dict or a path, as `expand` takes it.

    `parameters` is one parameter set or several. Without any, sets are generated.
    """
    with compiling(no_restore=no_restore):
        return changes_between(*programs_of(Source(old), Source(new)), named_sets(parameters), Target(**target))


@deep_input_allowed()
def changes_between(
    old: Program,
    new: Program,
    given: list[tuple[str, Arguments]],
    target: Target,
    on_progress: Callable[[int], object] | None = None,
) -> Diff:
    """`given` holds named sets of arguments. If it is empty, sets are generated."""
    pair = Pair(old, new, target, on_progress)
    update = _Update(pair)
    try:
        update.run(given)
    except Stop as stop:
        update.undecided[f"{stop.message} at {stop.path}"] = None
    return update.diff(is_generated=not given)


def _declaration_of(found: Difference) -> object:
    return found.section, found.source or found.subject.lower(), found.change


class _Update:
    def __init__(self, pair: Pair) -> None:
        self._pair, self._reach = pair, [Reach(program) for program in pair.programs]
        self._old, self._new = (program.root for program in pair.programs)
        self._changes: dict[object, Change] = {}
        self._first_seen: dict[object, tuple[str | None, object]] = {}
        self.undecided: dict[str, None] = {}
        self.compared = self._rejected = self._probed = 0
        self._first_failure = ""
        self._checks, self._risks = Checks(), Risks(checks_may_be_lost=True)
        self._doubts: dict[object, str] = {}

    def run(self, given: list[tuple[str, Arguments]]) -> None:
        parameters = self._new.parameters | self._old.parameters
        self._sets = ParameterSets(list(parameters.values()), self._pair.target)
        self._required = ParameterSets(list(self._new.parameters.values()), self._pair.target)
        self._sets.examples.types.update(self._required.examples.types | self._sets.examples.types)
        for found in (*in_interface(self._old, self._new), *self._narrowings()):
            if found.change != "widened":
                self._add(found, None)
        for key, new in self._new.parameters.items():
            if key in self._old.parameters and new.type.may_hide and not self._old.parameters[key].type.may_be_secret:
                self._add(Difference("parameters", new.name, "is now secure"), None)
        for name, arguments in given:
            self._compare_all(name, *self._for_each_side(arguments))
        if not given:
            self._sets.keep_to(self._new_admits)
            Exploration(self._pair, self._sets, self._reach[1], self._attempt, self._for_each_side).run()

    def _new_admits(self, name: str, value: Any) -> bool:
        declared = self._new.parameters.get(name.lower())
        return not declared or declared.type.admits(value)

    def _for_each_side(self, arguments: Arguments) -> tuple[Arguments, Arguments]:
        """Each template gets what it declares. The new one gets a value of its own where it now needs one."""
        old, new = (
            {name: entry for name, entry in arguments.items() if name.lower() in own or name.lower() not in other}
            for own, other in (
                (self._old.parameters, self._new.parameters),
                (self._new.parameters, self._old.parameters),
            )
        )
        given = {name.lower() for name in new}
        needed = {name: value for name, value in self._required.base.items() if name.lower() not in given}
        return old, as_arguments({n: v for n, v in needed.items() if self._is_newly_required(n.lower())}) | new

    def _is_newly_required(self, key: str) -> bool:
        return key not in self._old.parameters or self._old.parameters[key].is_optional

    def _narrowings(self) -> Iterator[Difference]:
        """By the declarations, and by the checks that a converted template makes in their place."""
        for probe in (probe for probe in probes(self._old, self._new) if probe.old_admits):
            if probe.new_admits and (self._probed >= _MAX_PROBES or not self._rejects(1, probe)):
                continue
            if not self._rejects(0, probe):
                yield Difference("parameters", probe.parameter, f"no longer accepts {probe.label}", "narrowed")

    def _rejects(self, side: int, probe: Probe) -> bool:
        self._probed += side
        values = (self._required if side else self._sets).base | {probe.parameter: probe.value}
        arguments = self._for_each_side(as_arguments(values))[side]
        return isinstance(self._pair.evaluated(side, arguments, only_start=True), Rejection)

    def _attempt(self, label: str, values: Values) -> Outcome | None:
        old, new = self._for_each_side(as_arguments(values))
        own = {name.lower(): value for name, value in self._required.base.items()}
        for name, value in values.items():
            if not self._new_admits(name, value):  # No value suits both, and that is listed already.
                new[name] = {"value": own.get(name.lower())}
        outcome = self._pair.run(old, new)
        if outcome.is_undecided and not is_concrete([old, new]):
            old, new = self._sets.examples.concrete([old, new])
            outcome = self._pair.run(old, new)
        return outcome if self._compare_all(label, old, new, outcome) else None

    def _compare_all(self, label: str, old: Arguments, new: Arguments, likely: Outcome | None = None) -> bool:
        """Also under other assumptions, where a difference is only a doubt."""
        if not self._compare(label, likely := likely or self._pair.run(old, new)):
            return False
        for course, (before, after, *_) in self._pair.other_courses(old, new, likely):
            if isinstance(before, Trace) and isinstance(after, Trace):
                self._reach[0].add(before)
                self._reach[1].add(after)
                for found in filter(self._matters, differences(before, after)):
                    doubt = f"{course}, at {found.path}: {found.message}"
                    self._doubts.setdefault(_declaration_of(found), doubt)
            elif isinstance(before, Trace) and isinstance(after, Stop):
                self._doubts.setdefault(
                    after.path, f"{course}, the new template stops at {after.path}: {after.message}"
                )
        return True

    def _compare(self, label: str, outcome: Outcome) -> bool:
        before, after, *_ = outcome
        for side, stop in (("the old", before), ("the new", after)):
            if isinstance(stop, Stop) and not isinstance(stop, Failure):
                self.undecided[f"in {side} template, {stop.message} at {stop.path}"] = None
                return False
        if isinstance(before, Trace) and isinstance(after, Trace):
            self.compared += 1
            for reach, trace in zip(self._reach, (before, after), strict=True):
                reach.add(trace)
            for found in filter(self._matters, differences(before, after)):
                self._add(found, label)
            self._compare_checks(before, after, outcome.assumptions.made)
            return True
        self._rejected += 1
        failure = before if isinstance(before, Stop) else after
        if isinstance(failure, Stop):
            self._first_failure = self._first_failure or f"{failure.message} at {failure.path}"
            if failure is not before and not self._is_listed(failure):
                self._add(Difference("template", failure.path, f"now fails: {failure.message}"), label)
        return False

    def _compare_checks(self, before: Trace, after: Trace, assumed: Mapping[Symbolic, Any]) -> None:
        for part, is_stricter in self._checks.disputes(before, after):
            if is_stricter and part.root.op == "sample":
                name = re.split(r"[.\[]", part.root.args[0])[0]
                self._add(Difference("parameters", name, f"has a stricter check of {part}", "narrowed"), None)
            elif is_stricter:
                self.undecided[f"the new template has a stricter check of {part}"] = None
        for risk in self._risks.only_in(after, before, assumed, only_intended=True):
            if subject_of(risk.term, risk.guards) not in self._checks.tried:
                self.undecided[f"only the new template can fail on {spelled(risk.term)}"] = None

    def _is_listed(self, failure: Stop) -> bool:
        is_of_parameter = failure.keys[:1] == ("parameters",) and not failure.file
        return is_of_parameter and ("parameters", str(failure.keys[1]).lower(), "narrowed") in self._changes

    def _matters(self, found: Difference) -> bool:
        """How the resources are spread over modules is the publisher's own affair."""
        if found.section == "outputs":  # One that is new or gone is listed already.
            return all(found.subject.lower() in side.outputs for side in (self._old, self._new))
        if found.section == "deployments":
            return found.change == "changed"
        return found.section != "required" or found.change != "removed"

    def _add(self, found: Difference, label: str | None) -> None:
        """A resource has another id under each parameter set, so a later set adds only the paths that are new."""
        key = (found.section, found.subject.lower(), found.change)
        first_label, first_key = self._first_seen.setdefault(_declaration_of(found), (label, key))
        name = self._name_of(found)
        change = self._changes.setdefault(
            key if first_label == label else first_key, Change(_KINDS[found.section], name, found.change, [], label)
        )
        detail = Detail(jmespath_of(found.keys) if found.keys else None, found.message)
        is_first_set = first_label == label
        if not any(other == detail if is_first_set else other.path == detail.path for other in change.details):
            change.details.append(detail)

    def _name_of(self, found: Difference) -> str:
        declared = self._old.parameters.get(found.subject) if found.section == "parameters" else None
        return declared.name if declared else found.subject

    def diff(self, *, is_generated: bool) -> Diff:
        coverage = self._reach[1].coverage(self.compared, self._rejected, self._probed)
        if not self.compared and not self.undecided:
            self.undecided[f"no parameter set deploys on both: {self._first_failure}"] = None
        elif is_generated and is_too_thin(coverage):
            self.undecided[TOO_THIN] = None
        self.undecided |= {doubt: None for key, doubt in self._doubts.items() if key not in self._first_seen}
        if is_generated:
            unseen = [*self._pair.unseen_changes(), *map(jmespath_of, changed_where_unreached(*self._reach))]
            self.undecided |= {f"{name} differs, and no parameter set reaches it": None for name in unseen}
        order = list(_KINDS.values())
        changes = sorted(self._changes.values(), key=lambda change: order.index(change.kind))
        return Diff(changes, [] if self._pair.are_identical else list(self.undecided), coverage)
