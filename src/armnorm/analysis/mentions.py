"""Where resources are read or waited for, and under which conditions that happens."""

from collections.abc import Iterable
from typing import NamedTuple

from armnorm.analysis.facts import Facts, condition_of
from armnorm.analysis.reads import is_known_up_front
from armnorm.analysis.symbols import Target
from armnorm.diagnostics import Path
from armnorm.expressions.access import Use
from armnorm.expressions.bindings import Loop
from armnorm.expressions.nodes import FALSE, TRUE, Expr, all_in_turn, call, is_call
from armnorm.template.structure import Template
from armnorm.template.walk import loops_at


class Mention(NamedTuple):
    """A read, or (without `use`) a `dependsOn` entry. It happens for each item of `loops` that passes `tests`."""

    target: Target
    path: Path
    loops: tuple[Loop, ...]
    tests: tuple[Expr, ...]
    use: Use | None = None
    sure_tests: int | None = None  # how many of `tests` can be evaluated in turn without failing; None for all

    @property
    def owner(self) -> str | None:
        """The symbol of the mentioning resource. None for an output."""
        return str(self.path[1]) if self.path[0] == "resources" else None

    @property
    def varies_by_item(self) -> bool:
        parts = (*self.tests, self.target.item or 0)
        return any(loop.counts_in(part) for loop in self.loops for part in parts)


def read_mention(template: Template, facts: Facts, target: Target, use: Use, path: Path) -> Mention:
    condition = condition_of(template[str(path[0])][path[1]])
    tests, sure, is_past_unknown = [condition] * (condition != TRUE), None, False
    for test in use.tests:
        if not is_known_up_front(test):
            is_past_unknown = True
        elif test != TRUE:
            # A run-time test may be all that keeps a later one from failing.
            if is_past_unknown and sure is None and not facts.cannot_fail(test):
                sure = len(tests)
            tests.append(test)
    return Mention(target, path, tuple(loops_at(template, path)), tuple(tests), use, sure)


def happens(loops: Iterable[Loop], test: Expr) -> Expr:
    """Whether `test` holds for some item of the nested `loops`."""
    for loop in reversed(list(loops)):
        test = call("contains", loop.mapped(test), TRUE) if loop.counts_in(test) else all_in_turn(has_items(loop), test)
    return test


def has_items(loop: Loop) -> Expr:
    return (TRUE if loop.size > 0 else FALSE) if type(loop.size) is int else call("greater", loop.size, 0)


def conjuncts(*tests: Expr) -> set[Expr]:
    """The tests, with each `and` taken apart."""
    return {part for test in tests for part in (conjuncts(*test.args) if is_call(test, "and") else {test})} - {TRUE}
