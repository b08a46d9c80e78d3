"""Where the shape of a deployment hangs on a symbolic value, the evaluator assumes an answer and says so."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from armnorm.evaluation.errors import Inconclusive, NeedsParameter, Stop
from armnorm.evaluation.terms import choice, empty, parts_of
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, expect, is_concrete, is_op

_Result = TypeVar("_Result")
_MAX_ROUNDS = 20
_NAMED = re.compile("(?i)/providers/[^/]+/[^/]+/")
_LIKELY_FALSE = ("equals", "empty", "contains", "startswith", "endswith")


class Assumptions:
    """By default each answer is the likely one: a run-time value is there, and is no particular constant.

    `contrary` takes the other answers, and `flipped` is a single test that gets its other answer.
    `guess_counts` also assumes the length of a loop, which `expand` must not.
    """

    def __init__(self, *, contrary: bool = False, guess_counts: bool = False, flipped: Symbolic | None = None) -> None:
        self.asked: dict[Symbolic, None] = {}  # the tests and counts that the deployment's shape has hung on
        self._flipped = flipped
        self.made: dict[Symbolic, Any] = {}
        self._limits: dict[Symbolic, dict[str, Callable[[Any], bool]]] = {}
        self._compared: set[Symbolic] = set()
        self._late_limits = 0  # those that would have settled an earlier comparison
        self.is_contrary, self._guess_counts = contrary, guess_counts

    def settled(self, value: Any) -> Any:
        if not isinstance(value, Symbolic):
            return value
        if value.op == "if" and (parts := list(map(self.settled, value.args))) != list(value.args):
            return carrying_secrets_of(value, choice(parts[0], lambda: parts[1], lambda: parts[2]))
        if value.op == "equals" and isinstance(unknown := value.args[0], Symbolic):
            self._compared.add(unknown)
            is_possible = not is_concrete(value.args[1]) or all(
                admits(value.args[1]) for admits in self._limits.get(unknown, {}).values()
            )
            if not is_possible:
                return False
        if value not in self.made:
            return value
        self.asked[value] = None
        return carrying_secrets_of(value, self.made[value])

    def limit(self, value: Symbolic, name: str, admits: Callable[[Any], bool]) -> None:
        """A deployment that succeeds gave `value` something that its declaration admits."""
        limits = self._limits.setdefault(value, {})
        self._late_limits += name not in limits and value in self._compared
        limits.setdefault(name, admits)

    def _size(self) -> int:
        return len(self.made) + self._late_limits

    def truth(self, test: Any, needed_by: str = "") -> bool:
        """If `needed_by` is given, an omitted parameter is asked for rather than assumed."""
        test = self.settled(test)
        if not isinstance(test, Symbolic):
            return bool(expect(test, bool))
        self.asked[test] = None
        if test.op == "not":
            return not self.truth(test.args[0], needed_by)
        if test.op in ("and", "or"):
            return (all if test.op == "and" else any)(self.truth(arg, needed_by) for arg in test.args)
        if test.op == "if":
            return self.truth(test.args[1 if self.truth(test.args[0], needed_by) else 2], needed_by)
        if needed_by:
            ask_for_parameters(test, needed_by)
        is_likely = test.op not in _LIKELY_FALSE or "AzureCloud" in test.args or test.args[-1] is True
        answer = is_likely != (self.is_contrary or test == self._flipped)
        self.made[test] = answer = answer and not _compares_ids(test)
        if answer and test.op == "equals" and is_concrete(test.args[1]) and isinstance(test.args[0], Symbolic):
            self.made[test.args[0]] = test.args[1]
        return answer

    def taken_as_given(self, place: Any) -> Any:
        """An empty group, subscription or scope means "here". A symbolic one is taken to be somewhere else."""
        if is_op(place, "if"):
            return self.taken_as_given(place.args[1 if self.truth(place.args[0]) else 2])
        if isinstance(test := empty(place), Symbolic) and self.made.setdefault(test, False):
            return ""
        return place

    def count(self, count: Any) -> Any:
        count = self.settled(count)
        if is_op(count, "if"):
            return self.count(count.args[1 if self.truth(count.args[0], "a loop's count") else 2])
        if isinstance(count, Symbolic):
            ask_for_parameters(count, "a loop's count")
            if not self._guess_counts:
                raise Inconclusive("a loop's count is known only at run time")
            self.made[count] = 0 if self.is_contrary else 2 if count == self._flipped else 1
        return self.settled(count)

    def run_until_settled(self, run: Callable[[], _Result]) -> _Result:
        """A new assumption changes values that were computed before it, so `run` repeats until it makes none."""
        for _ in range(_MAX_ROUNDS):
            known = self._size()
            try:
                result = run()
            except Stop:
                if self._size() == known:
                    raise
            else:
                if self._size() == known:
                    return result
        raise Inconclusive("too many conditions depend on run-time values")


def _compares_ids(test: Symbolic) -> bool:
    """Two ids that are spelled differently name two resources everywhere else, so no answer may say otherwise."""
    texts = (part for arg in test.args for part in parts_of(arg) if isinstance(part, str))
    return test.op in ("equals", "startswith", "endswith") and (
        all(isinstance(arg, Symbolic) for arg in test.args) or any(_NAMED.search(text) for text in texts)
    )


def ask_for_parameters(value: Symbolic, needed_by: str) -> None:
    names: dict[str, None] = {}
    for source in value.sources:
        while source.op == "get":
            source = source.args[0]
        if source.op == "parameter":
            names[f"'{source.args[0]}'"] = None
    if names:
        raise NeedsParameter(f"{needed_by} needs the value of the parameter {' and '.join(names)}")
