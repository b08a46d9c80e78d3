"""Where the shape of a deployment hangs on a symbolic value, the evaluator assumes an answer and says so."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from armnorm.evaluation.errors import Inconclusive, NeedsParameter
from armnorm.evaluation.terms import choice, empty, parts_of
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, expect, is_concrete, is_op, root_of

_Result = TypeVar("_Result")
_MAX_ROUNDS = 20
_NAMED = re.compile("(?i)/providers/[^/]+/[^/]+/")
_LIKELY_FALSE = ("equals", "empty", "contains", "startswith", "endswith")


class Assumptions:
    """By default each answer is the likely one: a run-time value is there, and is no particular constant.

    `contrary` takes the other answers, and `flipped` is a single test that gets its other answer. `eager` takes those
    with which conditions hold and loops have two items. `guess_counts` assumes the length of a loop, which `expand`
    must not.
    """

    def __init__(
        self,
        *,
        contrary: bool = False,
        eager: bool = False,
        guess_counts: bool = False,
        flipped: Symbolic | None = None,
    ) -> None:
        self.asked: dict[Symbolic, None] = {}  # the tests and counts that the deployment's shape has hung on
        self.curbing: set[Symbolic] = set()  # the conditions that were taken to be false, and the guessed counts
        self._flipped = flipped
        self.made: dict[Symbolic, Any] = {}
        self._limits: dict[Symbolic, dict[str, Callable[[Any], bool]]] = {}
        self._compared: set[Symbolic] = set()
        self._late_limits = 0  # those that would have settled an earlier comparison
        self._is_contrary, self._is_eager, self._guess_counts = contrary, eager, guess_counts

    @property
    def may_contradict_types(self) -> bool:
        return self._is_contrary or self._is_eager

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

    def condition(self, test: Any) -> bool:
        """That of a resource or an output."""
        holds = self.truth(test, "a condition", True if self._is_eager else None)
        if not holds and isinstance(test, Symbolic):
            self.curbing.add(test)
        return holds

    def truth(self, test: Any, needed_by: str = "", wanted: bool | None = None) -> bool:
        """If `needed_by` is given, an omitted parameter is asked for rather than assumed."""
        test = self.settled(test)
        if not isinstance(test, Symbolic):
            return bool(expect(test, bool))
        self.asked[test] = None
        if test.op == "not":
            return not self.truth(test.args[0], needed_by, None if wanted is None else not wanted)
        if test.op in ("and", "or"):
            return (all if test.op == "and" else any)(self.truth(arg, needed_by, wanted) for arg in test.args)
        if test.op == "if":
            outer, then, otherwise = test.args
            branch = None if wanted is None else otherwise is not wanted and then is not (not wanted)
            return self.truth(then if self.truth(outer, needed_by, branch) else otherwise, needed_by, wanted)
        if needed_by:
            ask_for_parameters(test, needed_by)
        is_likely = test.op not in _LIKELY_FALSE or "AzureCloud" in test.args or test.args[-1] is True
        answer = is_likely != (self._is_contrary or test == self._flipped) if wanted is None else wanted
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
            self.made[count] = 0 if self._is_contrary else 2 if self._is_eager or count == self._flipped else 1
            self.curbing.add(count)
        return self.settled(count)

    def run_until_settled(self, *runs: Callable[[], _Result]) -> list[_Result]:
        """A new assumption changes values that were computed before it, so each run repeats until none follows it."""
        results: dict[int, tuple[int, _Result]] = {}
        for _ in range(_MAX_ROUNDS):
            for number, run in enumerate(runs):
                if number not in results or results[number][0] != self._size():
                    results[number] = self._size(), run()
            if all(size == self._size() for size, _ in results.values()):
                return [result for _, result in results.values()]
        raise Inconclusive("too many conditions depend on run-time values")


def _compares_ids(test: Symbolic) -> bool:
    """Two ids that are spelled differently name two resources everywhere else, so no answer may say otherwise."""
    texts = (part for arg in test.args for part in parts_of(arg) if isinstance(part, str))
    return test.op in ("equals", "startswith", "endswith") and (
        all(isinstance(arg, Symbolic) for arg in test.args) or any(_NAMED.search(text) for text in texts)
    )


def ask_for_parameters(value: Symbolic, needed_by: str) -> None:
    names = dict.fromkeys(f"'{root.args[0]}'" for root in map(root_of, value.sources) if root.op == "parameter")
    if names:
        raise NeedsParameter(f"{needed_by} needs the value of the parameter {' and '.join(names)}")
