"""Chooses, within a budget of work, which generated parameter sets two templates are run on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product, repeat, takewhile
from typing import Any

from armnorm.diagnostics import Path
from armnorm.evaluation.arguments import Arguments
from armnorm.evaluation.coverage import Reach
from armnorm.evaluation.errors import Failure, Inconclusive, Stop
from armnorm.evaluation.instances import instantiated, with_values
from armnorm.evaluation.open_runs import OpenRuns
from armnorm.evaluation.pairs import Outcome, Pair
from armnorm.evaluation.parameter_sets import Option, ParameterSet, ParameterSets, Values, as_arguments, with_options
from armnorm.evaluation.places import id_key, segments_of
from armnorm.evaluation.risks import disputed_values
from armnorm.evaluation.terms import parts_of
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import Symbolic, canonical, is_concrete, is_op, leaves, terms_in
from armnorm.evaluation.witnesses import REGION, Witness, open_input, witnesses

# Each phase ends at this many sets or steps in all. Steps, unlike seconds, give the same verdict on every machine.
_FOR_EVERY_OPTION = (150, 3_000_000)
_FOR_LEADS = (200, 1_500_000)
_FOR_ONE_AT_A_TIME = (100, 250_000)
_FOR_WITNESSES = (30, 300_000)  # on top of the others, once for the likely course and once for the rest
_OTHER_COURSES = 8


class Exploration:
    """`attempt` is given a label and values. It returns their outcome if the first template deploys with them.

    `for_each_side` picks the arguments that each template declares.
    """

    def __init__(
        self,
        pair: Pair,
        sets: ParameterSets,
        reach: Reach,
        attempt: Callable[[str, Values], Outcome | None],
        for_each_side: Callable[[Arguments], tuple[Arguments, Arguments]] = lambda arguments: (arguments, arguments),
    ) -> None:
        self._pair, self._sets, self._attempt, self._for_each_side = pair, sets, attempt, for_each_side
        self._reach = reach
        self._tried: dict[object, bool] = {}
        self._leads: dict[object, tuple[str, Values]] = {}
        self._deployed: set[str] = set()
        self._by_reach: dict[frozenset[Path], Values] = {}  # the first set to deploy just these resources
        self._settled: set[str] = set()  # the options that have deployed, or have been tried alone

    def run(self) -> None:
        sets = self._sets
        if not self._deploys("optional parameters unset" if sets.optional else "required parameters only", []):
            if made := sets.find_base(self._progress_with):
                self._deploys(" and ".join(option.label for option in made), made)
            if not any(self._tried.values()):
                if not self._deploys(*(whole := next(sets.combined(), ParameterSet("", [])))):
                    return
                sets.base = with_options(sets.base, whole.changes)
        for each in sets.combined():
            self._try_in_parts(each)
        self._follow_leads()
        # A switch often does something only once the values that it needs are given.
        switches = [option for options in sets.switches for option in options]
        names = {option.name for option in switches}
        filled = [o[0] for name, o in sets.options.items() if o and name not in names and o[0].label in self._deployed]
        for label, changes in sets.mixed():
            if self._is_within(_FOR_LEADS):
                self._deploys(label, filled + changes)
        for option in switches:
            if self._is_within(_FOR_LEADS) and self._reach.unreached():
                self._deploys(f"{option.label}, with all values set", [*filled, option])
        for option in sets.each_option():
            if self._is_within(_FOR_ONE_AT_A_TIME):
                self._deploys(option.label, [option])
        self._follow_leads()
        first = [options[0] for options in sets.switches if options[0].label in self._deployed]
        bases = [with_options(sets.base, filled + first), sets.base]
        if not self._pair.are_identical:
            with self._pair.deploying_to(self._pair.target.elsewhere()):
                for base, given in zip(bases, (", with all values set", ""), strict=True):
                    self._tries(f"another group, region and deployment name{given}", base)
            # No function fails on a sample, and some that differ look alike on one.
            for base, given in zip(bases, (", with all values set", ""), strict=True):
                self._try_made_up(f"ordinary values{given}", sets.examples.concrete(base))
        if not self._pair.are_identical or self._reach.unreached():
            runs = self._open_runs(bases[0] | self._opened)
            self._try_witnesses(self._witnesses(runs, bases))
            if not self._pair.are_identical:
                self._try_witnesses(self._in_other_courses(runs, bases[0]))

    def _try_witnesses(self, found: Iterator[tuple[Witness, list[Values]]]) -> None:
        """Each is tried among the first of its values that deploy with it."""
        pair, target = self._pair, self._pair.target
        budget = (len(self._tried) + _FOR_WITNESSES[0], pair.steps + _FOR_WITNESSES[1])
        for witness, others in found:
            changes = {each.args[0]: value for each, value in witness.items() if each != REGION}
            label = " and ".join([*changes, *["the region"] * (REGION in witness)]) + " as an expression suggests"
            label = label if witness else "only what a condition needs"
            with pair.deploying_to(target._replace(location=witness.get(REGION, target.location))):
                any(self._try_made_up(label, base | changes) for base in others)
            if not self._is_within(budget):
                return

    def _try_made_up(self, label: str, values: Values) -> bool:
        """A made-up value that the first template stumbles over is no customer's input."""
        if deploys := isinstance(self._first_outcome(values), Trace):
            self._tries(label, values)
        return deploys

    @cached_property
    def _typical(self) -> dict[Symbolic, list[Any]]:
        typical = {open_input(name): values for name, values in self._sets.typical.items()}
        return typical | {REGION: [self._pair.target.location]}

    @cached_property
    def _opened(self) -> Values:
        return {each.args[0]: each for each in self._typical if each != REGION}

    def _witnesses(self, runs: OpenRuns, bases: list[Values]) -> Iterator[tuple[Witness, list[Values]]]:
        """Each with the values to try it among."""
        sets, typical = self._sets, self._typical
        if not self._pair.are_identical:
            long = self._long_loops(runs.counted())
            for found in (witnesses(runs.one_sided(), typical, sets.admits), runs.past_limits(), long):
                yield from zip(found, repeat(bases))
            if sets.optional:  # Only now are the defaults evaluated.
                by_default = self._open_runs({name: self._opened.get(name, value) for name, value in sets.base.items()})
                yield from zip(witnesses(by_default.one_sided(), typical, sets.admits), repeat([sets.base]))
        for each in takewhile(lambda _: self._reach.unreached(), witnesses(list(runs.asked), typical, sets.admits)):
            yield each, bases

    def _in_other_courses(self, runs: OpenRuns, filled: Values) -> Iterator[tuple[Witness, list[Values]]]:
        """Open input takes the likely course. For what that skips, a set that reaches it decides the conditions."""
        seen, deciding, known = runs.reached, runs.deciding(), set(runs.one_sided())
        for _ in range(_OTHER_COURSES):
            reached = max(self._by_reach, key=lambda each: len(each - seen), default=frozenset())
            if reached <= seen:
                return
            seen, values = seen | reached, self._by_reach[reached]
            decided = {name: value for name, value in values.items() if name in deciding}
            yield {}, [self._sets.base | decided]
            free = {name: value for name, value in (filled | self._opened).items() if name not in deciding}
            course = self._open_runs(self._sets.base | free | decided)
            new = [term for term in course.one_sided() if term not in known]
            known.update(new)
            long = self._long_loops(course.counted() + runs.counted())
            for found in (witnesses(new, self._typical, self._sets.admits), course.past_limits(), long):
                yield from zip(found, repeat([values]))

    def _long_loops(self, counted: list[str]) -> Iterator[Witness]:
        return ({open_input(name): value} for name in counted for value in self._sets.for_a_long_loop(name))

    def _open_runs(self, values: Values) -> OpenRuns:
        return OpenRuns(self._pair, self._for_each_side(as_arguments(values)))

    def _first_outcome(self, values: Values) -> Trace | Stop:
        return self._pair.evaluated(0, self._for_each_side(as_arguments(values))[0])

    @property
    def untried(self) -> list[Option]:
        return [option for option in self._sets.each_option() if option.label not in self._settled]

    def _is_within(self, budget: tuple[int, int]) -> bool:
        return len(self._tried) < budget[0] and self._pair.steps < budget[1]

    def _progress_with(self, values: Values) -> float:
        if not self._is_within(_FOR_LEADS):
            return 0
        outcome = self._first_outcome(values)
        return outcome.steps if isinstance(outcome, Stop) else float("inf")

    def _try_in_parts(self, each: ParameterSet, part: str = "") -> None:
        """Where the template rejects some changes together, it may take each half of them."""
        label, changes = each
        if not self._is_within(_FOR_EVERY_OPTION):
            return
        name = changes[0].label if len(changes) == 1 else f"{label}, part {part}" if part else label
        if not self._deploys(name, changes) and changes[1:]:
            for number, half in enumerate((changes[: len(changes) // 2], changes[len(changes) // 2 :]), 1):
                if any(option.label not in self._settled for option in half):
                    self._try_in_parts(ParameterSet(label, half), f"{part}.{number}".lstrip("."))

    def _deploys(self, label: str, changes: list[Option]) -> bool:
        if (deploys := self._tries(label, with_options(self._sets.base, changes))) or len(changes) == 1:
            self._settled.update(option.label for option in changes)
        self._deployed.update(option.label for option in changes if deploys)
        return deploys

    def _tries(self, label: str, values: Values) -> bool:
        if (key := (canonical(values), self._pair.target)) not in self._tried:
            outcome = self._attempt(label, values)
            self._tried[key] = outcome is not None
            if outcome and isinstance(outcome.before, Trace):
                self._by_reach.setdefault(frozenset(outcome.before.reached), values)
            for sample, what, value in self._leads_in(outcome) if outcome else ():
                is_of_samples = all(term.op in ("sample", "text") for term in terms_in(value))
                if is_of_samples and sample in leaves(values) and self._sets.examples.types[sample].admits(value):
                    changed = with_values(values, _replacing(sample, value))
                    self._leads.setdefault((sample, canonical(value)), (f"{sample.args[0]} {what}", changed))
        return self._tried[key]

    def _follow_leads(self) -> None:
        position = 0
        while position < len(self._leads) and self._is_within(_FOR_LEADS):
            self._tries(*list(self._leads.values())[position])
            position += 1

    def _leads_in(self, outcome: Outcome) -> Iterator[tuple[Symbolic, str, Any]]:
        """Values for a sample with which the deployment would take another course."""
        before, after, assumptions, _ = outcome
        if not isinstance(before, Trace) or not isinstance(after, Trace):
            return
        for test in (*assumptions.made, *(term for term, _ in before.risks.keys() ^ after.risks.keys())):
            samples = [term for term in terms_in(test) if term.op == "sample"]
            if len(samples) == 1 and test.op in _COMPARISONS:
                for constant in leaves([arg for arg in test.args if is_concrete(arg)]):
                    for value in (constant - 1, constant, constant + 1) if type(constant) is int else [constant]:
                        yield from [(samples[0], "as a value that the template tests for", value)] * (value is not None)
        for sample in (value for value in before.held | after.held if value.op == "sample"):
            old, new = (list(trace.held.get(sample, ())) for trace in (before, after))
            for some, others in ((old, new), (new, old)):
                disputed = (value for value in disputed_values(some, others) if all(t.admits(value) for t in others))
                yield from ((sample, "past a module's limit", value) for value in list(disputed)[:2])
        yield from self._aliases_in(before)

    def _aliases_in(self, trace: Trace) -> Iterator[tuple[Symbolic, str, Any]]:
        """An id that is given as a parameter may be that of an existing resource, whose reads have to wait."""
        waiting = [read for read in trace.requests if read.method == "GET" and read.source and read.after]
        for read, existing in product((read for read in trace.outside_reads if not read.source), waiting):
            if is_op(read.id, "sample"):
                with suppress(Failure, Inconclusive):
                    value = instantiated(existing.id, {read.id: self._sets.examples.concrete(read.id)})
                    yield read.id, "as the id of an existing resource", value
            elif len(ours := segments_of(read.id)) == len(theirs := segments_of(existing.id)):
                differing = [pair for pair in zip(ours, theirs, strict=True) if id_key(pair[0]) != id_key(pair[1])]
                for one, other in (differing[0], differing[0][::-1]) if len(differing) == 1 else ():
                    if len(parts := parts_of(one)) == 1 and is_op(parts[0], "sample"):
                        yield parts[0], "as the name of an existing resource", other


_COMPARISONS = ("equals", "contains", "startswith", "endswith", "less", "lessorequals", "greater", "greaterorequals")


def _replacing(sample: Symbolic, value: Any) -> Callable[[Symbolic], Any]:
    return lambda leaf: value if leaf == sample else leaf
