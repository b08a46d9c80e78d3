"""Evaluates expressions and JSON values, under the loop indexes and variables bound around them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import ARM_LOOP_ITEMS
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.errors import Failure, Inconclusive, Undecided
from armnorm.evaluation.functions import BUILTINS, apply
from armnorm.evaluation.functions.lambdas import LAMBDA_FUNCTIONS
from armnorm.evaluation.terms import choice, member
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import MISSING, Symbolic, as_key, expect, is_integer, lookup, map_leaves
from armnorm.expressions.nodes import Access, Call, Expr
from armnorm.expressions.syntax import parse


class Host(Protocol):
    """The deployment that an expression runs in."""

    assumptions: Assumptions
    trace: Trace

    def call(self, name: str, args: list[Any], scope: "Scope") -> Any:
        """Any function that needs more than its arguments. `name` is in lower case."""


def parsed(text: str) -> Expr:
    try:
        return parse(text)
    except Problem as problem:
        raise (Inconclusive if problem.code == "ARM005" else Failure)(problem.message) from None


class Scope(NamedTuple):
    host: Host
    indexes: Mapping[str, int] = {}  # by lower-case loop name; "" is the loop of the resource or output
    lambdas: Mapping[str, Any] = {}
    arguments: dict[str, Any] | None = None  # inside a user-defined function
    default_of: str | None = None  # inside a parameter's default
    unknown_items: int = 0  # how many lambdas around this run over a symbolic array
    is_deciding: bool = False  # `if` assumes an answer, where a symbolic result would be of no use

    def value(self, value: Any, *, loops: bool = False) -> Any:
        """With `loops`, a `copy` array in an object is a property loop."""
        if isinstance(value, str):
            if value[:1] != "[" or value[-1] != "]":
                return value
            return value[1:] if value[1] == "[" else self.evaluate(parsed(str(value)))
        if isinstance(value, list):
            return [self.value(item, loops=loops) for item in value]
        if not isinstance(value, dict):
            return value
        pairs: list[Any] = []
        for key, item in value.items():
            if loops and is_property_loop(key, item):
                for loop in item:
                    pairs += (lookup(loop, "name"), self.items_of(loop))
            else:
                pairs += (self.value(key), self.value(item, loops=loops))
        return dict(zip(map(as_key, pairs[::2]), pairs[1::2], strict=True))

    def items_of(self, loop: dict[str, Any]) -> list[Any]:
        """ARM writes a property loop's items back into the template, and so evaluates their text a second time."""

        def again(leaf: Any) -> Any:
            return self.value(leaf) if type(leaf) is str else leaf

        return [map_leaves(scope.value(lookup(loop, "input"), loops=True), again) for scope in self.for_each(loop)]

    def for_each(self, loop: dict[str, Any], *, is_outermost: bool = False) -> Iterator["Scope"]:
        count = self.host.assumptions.count(self.value(lookup(loop, "count")))
        if not is_integer(count) or not 0 <= count <= ARM_LOOP_ITEMS:
            raise Failure(f"a loop's count must be an integer from 0 to {ARM_LOOP_ITEMS}")
        names = [name.lower()] if isinstance(name := lookup(loop, "name"), str) else []
        self.host.trace.spend(count)
        for index in range(count):
            yield self._replace(indexes={**self.indexes, **dict.fromkeys(names + [""] * is_outermost, index)})

    def evaluate(self, node: Expr) -> Any:
        if type(node) is Call:
            name = node.name.lower()
            if name in _LAZY:
                result = _LAZY[name](self, name, node.args)
            else:
                args = [arg if type(arg) is str else self.evaluate(arg) for arg in node.args]
                result = apply(name, args) if name in BUILTINS else self._bound(name, args)
        elif type(node) is Access:
            result = member(base := self.evaluate(node.base), self.evaluate(node.key))
            if type(base) is Symbolic and type(result) is Symbolic and result.op == "get" and result.args[0] == base:
                self.host.trace.risks.setdefault((result, None), "it has to exist")
        else:
            return node
        return self.host.assumptions.settled(result) if type(result) is Symbolic else result

    def _bound(self, name: str, args: list[Any]) -> Any:
        if name == "copyindex":
            loop = args.pop(0).lower() if args and isinstance(args[0], str) else ""
            if loop not in self.indexes:
                raise Failure("copyIndex() is used outside its loop")
            return apply("add", [self.indexes[loop], *args]) if args else self.indexes[loop]
        bound = self.lambdas if name == "lambdavariables" else self.arguments if name == "parameters" else None
        if bound is None:
            return self.host.call(name, args, self)
        return member(dict(bound), args[0] if len(args) == 1 else None)

    def _if(self, name: str, args: tuple[Expr, ...]) -> Any:
        if len(args) != 3:
            raise Failure("if() takes 3 arguments")
        test = self.evaluate(args[0])
        test = self.host.assumptions.truth(test) if self.is_deciding else test

        def branch(truth: bool) -> Any:
            try:
                return self.evaluate(args[1 if truth else 2])
            except Failure:
                if isinstance(test, Symbolic):
                    self.host.trace.risks.setdefault((test, truth), f"it must not be {str(truth).lower()}")
                raise

        return choice(test, lambda: branch(True), lambda: branch(False))

    def _junction(self, name: str, args: tuple[Expr, ...]) -> Any:
        """`and` and `or` stop at the first argument that settles them."""
        unknown = []
        for arg in args:
            if isinstance(value := self.evaluate(arg), Symbolic):
                unknown.append(value)
            elif expect(value, bool) == (name == "or"):
                return value
        return Symbolic(name, *unknown) if unknown[1:] else unknown[0] if unknown else name == "and"

    def _with_lambdas(self, name: str, args: tuple[Expr, ...]) -> Any:
        given = [arg if type(arg) is Call and arg.name == "lambda" else self.evaluate(arg) for arg in args]
        try:
            return LAMBDA_FUNCTIONS[name](*(self._callable(arg) if type(arg) is Call else arg for arg in given))
        except TypeError:
            raise Failure(f"{name}() is given the wrong arguments") from None
        except Undecided:
            return Symbolic(name, *(self._on_unknown_item(arg) if type(arg) is Call else arg for arg in given))

    def _callable(self, function: Call) -> Callable[..., Any]:
        *names, body = function.args

        def run(*values: Any) -> Any:
            self.host.trace.spend(1)
            bound = {str(name).lower(): value for name, value in zip(names, values, strict=False)}
            return self._replace(lambdas={**self.lambdas, **bound}).evaluate(body)

        return run

    def _on_unknown_item(self, function: Call) -> Any:
        """What the lambda does, in a form that does not depend on the names of its variables."""
        items = [Symbolic("item", self.unknown_items, position) for position in range(len(function.args))]
        try:
            return self._replace(unknown_items=self.unknown_items + 1)._callable(function)(*items)
        except Failure:
            return Symbolic("fail")


_LAZY: dict[str, Callable[[Scope, str, tuple[Expr, ...]], Any]] = {
    "if": Scope._if,
    "and": Scope._junction,
    "or": Scope._junction,
    **dict.fromkeys(LAMBDA_FUNCTIONS, Scope._with_lambdas),
}


def is_property_loop(key: str, value: Any) -> bool:
    return (
        isinstance(value, list)
        and key.lower() == "copy"
        and all(
            isinstance(loop, dict) and MISSING not in (lookup(loop, k) for k in ("name", "count", "input"))
            for loop in value
        )
    )
