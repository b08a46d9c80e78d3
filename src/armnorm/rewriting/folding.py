"""Folds one expression, given what is known of its level's parameters and variables.

Only null, booleans, `[]` and `{}` are ever written in the place of something. A string or a number decides tests, but
keeps its name. So no constant is copied, nothing needs escaping, and no secret can become a literal.
"""

from collections.abc import Callable, Mapping
from itertools import takewhile
from types import NoneType
from typing import Any, Protocol

from armnorm.analysis.facts import Facts
from armnorm.analysis.partial.outcomes import ACCESS, ASKS, RISKY, SAFE, Outcome, outcome
from armnorm.analysis.partial.values import (
    ANYTHING,
    BOOL,
    INT,
    MAX_OPTIONS,
    ONLY,
    REPORTED,
    Open,
    carried,
    either,
    is_among,
    items_of,
    kinds_of,
    options_of,
    unless_null,
)
from armnorm.expressions.bindings import Loop
from armnorm.expressions.names import COPY_INDEXES, LAMBDAS, LATE, READS, USER_DEFINED
from armnorm.expressions.nodes import FALSE, NULL, TRUE, Access, Call, Expr, call, calls_of, is_call, named_by
from armnorm.functions import FUNCTIONS, TAKE_LAMBDAS, Lambda

EMPTY_ARRAY, EMPTY_OBJECT = call("createArray"), call("createObject")
_BOUND = COPY_INDEXES | LAMBDAS
# ARM makes a read before it evaluates anything around it, unless an `if` that it can decide by then skips the read.
_LATE = LATE | LAMBDAS | USER_DEFINED
_LAMBDA_CALLS = 2_000
_SHORT_CONSTANTS = {  # by type and truth
    (NoneType, False): NULL,
    (bool, True): TRUE,
    (bool, False): FALSE,
    (list, False): EMPTY_ARRAY,
    (dict, False): EMPTY_OBJECT,
}


class Folded:
    """`value` is what `node` yields if it does not fail. Only a safe one can be left out."""

    __slots__ = ("node", "risk", "value")

    def __init__(self, node: Expr, value: Any, risk: int) -> None:
        self.node, self.value, self.risk = node, value, risk


class Surroundings(Protocol):
    def answer(self, node: Call, args: list[Any]) -> Outcome:
        """The outcome of a call that asks about the level or the deployment, such as `parameters('name')`."""


class Folder:
    """Folds inside these loops, each with its index, and these lambda variables."""

    def __init__(
        self,
        surroundings: Surroundings,
        outer: "Folder | None" = None,
        loops: tuple[tuple[Loop, Any], ...] = (),
        bound: Mapping[str, Any] | None = None,
    ) -> None:
        self._surroundings, self._loops, self._bound = surroundings, loops, bound or {}
        self._top: Folder = outer._top if outer else self
        self._known: dict[Expr, Folded] = {}
        self._lambda_calls = _LAMBDA_CALLS

    def inside(self, name: str, count: Folded, *, takes_bare_index: bool) -> "Folder":
        sizes = options_of(count.value)
        is_short = all(type(size) is int and size <= MAX_OPTIONS for size in sizes) and max(sizes) > 0
        loop = Loop(name, count.node, takes_bare_index), either(range(max(sizes))) if is_short else INT
        return Folder(self._surroundings, self, (*self._loops, loop))

    def fold(self, node: Expr) -> Folded:
        if not isinstance(node, tuple):
            return Folded(node, node, SAFE)
        known = self._known if node.calls & _BOUND else self._top._known
        if (folded := known.get(node)) is None:
            folded = self._call(node) if type(node) is Call else self._access(node)  # type: ignore[arg-type]
            if folded.risk == SAFE:  # What can fail stays, for ARM to fail on.
                if node.calls & READS and calls_of(folded.node) & READS:
                    folded = Folded(folded.node, folded.value, ASKS)
                elif constant := _SHORT_CONSTANTS.get((type(folded.value), bool(folded.value))):
                    folded = Folded(constant, folded.value, SAFE)
            known[node] = folded
        return folded

    def _access(self, node: Access) -> Folded:
        base, key = self.fold(node.base), self.fold(node.key)
        value, risk = outcome(ACCESS, (base.value, key.value))
        if risk and self._counts_items_of(key.node, base):
            risk = SAFE
        if isinstance(base.node, tuple) and (base.node, key.node) != (node.base, node.key):
            node = Access(base.node, key.node, node.dotted)
        elif not isinstance(base.node, tuple):  # A literal takes no accessor, so all of it stays.
            risk = RISKY
        return Folded(node, value, max(risk, base.risk, key.risk))

    def _counts_items_of(self, index: Expr, array: Folded) -> bool:
        if not calls_of(index) & COPY_INDEXES or kinds_of(array.value) != ONLY[list]:
            return False
        size = call("length", array.node)
        for loop, _ in reversed(self._loops):
            if type(index) is Call and loop.owns(index) and all(type(arg) is str for arg in index.args):
                return bool(loop.size == size)
            if loop.takes_bare_index and Facts.is_own_index(index, loop):
                return type(index) is Access and index.base == call("range", 0, size)
        return False

    def _call(self, node: Call) -> Folded:
        if special := _SPECIAL_FORMS.get(node.name):
            return special(self, node)
        name = node.name.lower()
        if name in TAKE_LAMBDAS:
            return self._with_lambdas(node)
        nodes, values, worst = [*node.args], [*node.args], SAFE
        for position, arg in enumerate(node.args):
            if isinstance(arg, tuple):
                folded = self.fold(arg)
                nodes[position], values[position], worst = folded.node, folded.value, max(worst, folded.risk)
        if (args := tuple(nodes)) != node.args:
            node = Call(node.name, args)
        if name in FUNCTIONS and not name.endswith("resourceid"):
            value, risk = outcome(name, values)
        else:
            value, risk = self._surroundings.answer(node, values)
        return Folded(node, value, max(risk, worst))

    def _copy_index(self, node: Call) -> Folded:
        args = [self.fold(arg) for arg in node.args]
        offset = [arg for arg in args if kinds_of(arg.value) != ONLY[str]]
        index = next((index for loop, index in reversed(self._loops) if loop.owns(node)), None)
        if index is None or len(offset) < sum(type(arg) is not str for arg in node.args):
            return Folded(node, INT, RISKY)
        if not offset:
            return Folded(node, index, SAFE)
        value, risk = outcome("add", (index, offset[0].value))
        if kinds_of(offset[0].value) != ONLY[int]:  # It may be the name of another loop.
            return Folded(node, INT, RISKY)
        return Folded(node, value, max(offset[0].risk, SAFE if type(offset[0].node) is int else risk))

    def _lambda_variable(self, node: Call) -> Folded:
        name = named_by(node, node.name) or ""
        return Folded(node, self._bound[name], SAFE) if name in self._bound else Folded(node, ANYTHING, RISKY)

    def _if(self, node: Call) -> Folded:
        if len(node.args) != 3:
            return Folded(node, ANYTHING, RISKY)
        test = self.fold(node.args[0])
        if type(test.value) is bool and test.risk == SAFE:
            taken, skipped = node.args[1:] if test.value else node.args[:0:-1]
            if not (calls_of(skipped) & READS and calls_of(node.args[0]) & _LATE and self._is_late(node.args[0])):
                return self.fold(taken)
            test = Folded(node.args[0], test.value, ASKS)
        branches = [self.fold(arg) for arg in node.args[1:]]
        possible = [branches[not test.value]] if type(test.value) is bool else branches
        risk = max(test.risk if is_among(test.value, ONLY[bool]) else RISKY, *(each.risk for each in possible))
        return Folded(_with_args(node, [test, *branches]), either(each.value for each in possible), risk)

    def _is_late(self, test: Expr) -> bool:
        """A lambda that the test holds as a whole is evaluated with it."""
        return bool(self._bound or calls_of(test) & _LATE & ~LAMBDAS)

    def _and_or(self, node: Call) -> Folded:
        if len(node.args) < 2:
            return Folded(node, BOOL, RISKY)
        settling = node.name == "or"
        needed, unneeded = self._needed(node, lambda value: value is settling, not settling)
        if not needed:
            return self.fold(FALSE if settling else TRUE)
        risk = max(arg.risk if is_among(arg.value, ONLY[bool]) else RISKY for arg in needed)
        is_neutral = all(arg.value is (not settling) for arg in needed)
        value = settling if needed[-1].value is settling else not settling if is_neutral else BOOL
        if len(kept := needed + unneeded) == 1:
            if kinds_of(kept[0].value) == ONLY[bool]:
                return kept[0]
            kept.append(self.fold(FALSE if settling else TRUE))
        return Folded(_with_args(node, kept), value, risk)

    def _coalesce(self, node: Call) -> Folded:
        needed, unneeded = self._needed(node, lambda value: NoneType not in kinds_of(value), None)
        if not needed:
            return Folded(NULL, None, SAFE)
        # `coalesce(x, null())` is how a value hides from arm-ttk, so that stays.
        kept = needed + unneeded + ([self.fold(NULL)] if node.args[-1] == NULL else [])
        value = either([*(option for arg in needed[:-1] for option in unless_null(arg.value)), needed[-1].value])
        return Folded(_with_args(node, kept) if kept[1:] else kept[0].node, value, max(arg.risk for arg in needed))

    def _needed(self, node: Call, settles: Callable[[Any], bool], neutral: Any) -> tuple[list[Folded], list[Folded]]:
        """The arguments that may decide a lazy call, and the later ones whose reads ARM makes all the same."""
        needed = []
        for position, arg in enumerate(map(self.fold, node.args)):
            if arg.value is not neutral or arg.risk != SAFE:
                needed.append(arg)
            if settles(arg.value):
                later = (self.fold(each) for each in node.args[position + 1 :] if calls_of(each) & READS)
                return needed, [each for each in later if calls_of(each.node) & READS]
        return needed, []

    def _with_lambdas(self, node: Call) -> Folded:
        """Each lambda is folded once for all items. For the value, it is called on each one that is known."""
        name = node.name.lower()
        plain = [self.fold(arg) for arg in takewhile(lambda arg: not is_call(arg, "lambda"), node.args)]
        lambdas = [arg for arg in node.args[len(plain) :] if is_call(arg, "lambda") and _is_well_formed(arg)]
        if not plain or not lambdas or len(plain) + len(lambdas) < len(node.args):
            return Folded(node, ANYTHING, RISKY)
        item = ANYTHING if name in ("reduce", "mapvalues") else either(items_of(plain[0].value))
        bodies = [self._called(each, [item, *[ANYTHING] * len(each.args)]) for each in lambdas]
        rebuilt = [Call("lambda", (*each.args[:-1], body.node)) for each, body in zip(lambdas, bodies, strict=True)]
        node = Call(node.name, (*(arg.node for arg in plain), *rebuilt))
        risks = [arg.risk for arg in plain]

        def callable_of(function: Call) -> Lambda:
            def run(*values: Any) -> Any:
                self._top._lambda_calls -= 1
                is_tired = self._top._lambda_calls < 0
                result = Folded(NULL, ANYTHING, RISKY) if is_tired else self._called(function, values)
                risks.append(result.risk)
                return result.value

            return Lambda(len(function.args) - 1, run)

        value, risk = outcome(name, [*(arg.value for arg in plain), *map(callable_of, rebuilt)])
        if risk and name in ("map", "filter") and len(node.args) == 2:
            value = Open(ONLY[list], item=bodies[0].value if name == "map" else item)
            is_total = is_among(plain[0].value, ONLY[list]) and (name == "map" or is_among(bodies[0].value, ONLY[bool]))
            risk = bodies[0].risk if is_total and len(lambdas[0].args) <= 3 else RISKY
        return Folded(node, carried(value, reported=REPORTED), max(risk, *risks))

    def _called(self, function: Call, values: Any) -> Folded:
        bound = dict(zip((str(name).lower() for name in function.args[:-1]), values, strict=False))
        return Folder(self._surroundings, self, self._loops, {**self._bound, **bound}).fold(function.args[-1])

    def _untouched(self, node: Call) -> Folded:
        return Folded(node, ANYTHING, RISKY)


_SPECIAL_FORMS: dict[str, Callable[[Folder, Call], Folded]] = {
    "if": Folder._if,
    "and": Folder._and_or,
    "or": Folder._and_or,
    "coalesce": Folder._coalesce,
    "copyIndex": Folder._copy_index,
    "lambdaVariables": Folder._lambda_variable,
    "lambda": Folder._untouched,
}


def _is_well_formed(function: Call) -> bool:
    return len(function.args) > 1 and all(type(name) is str for name in function.args[:-1])


def _with_args(node: Call, args: list[Folded]) -> Call:
    nodes = tuple([arg.node for arg in args])
    return node if nodes == node.args else Call(node.name, nodes)
