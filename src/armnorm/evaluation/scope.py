"""Evaluates expressions and JSON values, under the loop indexes and variables bound around them."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, cast

from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import ARM_LOOP_ITEMS
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.builtins import apply
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Rejection, Stop
from armnorm.evaluation.surroundings import ID_FUNCTIONS
from armnorm.evaluation.terms import choice, is_null, member
from armnorm.evaluation.trace import Guard, Risk, Trace
from armnorm.evaluation.values import (
    MISSING,
    Symbolic,
    as_key,
    carrying_secrets_of,
    expect,
    lookup,
    map_leaves,
    may_be_null,
    origins_in,
)
from armnorm.expressions.nodes import Access, Call, Expr, calls_in, children
from armnorm.expressions.syntax import parse
from armnorm.functions import FUNCTIONS, TAKE_LAMBDAS, Lambda
from armnorm.functions.values import INT64, is_integer

_CACHED_EXPRESSIONS = 50_000
_PURE = FUNCTIONS.keys() - ID_FUNCTIONS


class Host(Protocol):
    """The deployment that an expression runs in."""

    assumptions: Assumptions
    trace: Trace

    def call(self, name: str, args: list[Any], scope: "Scope") -> Any:
        """Any function that needs more than its arguments. `name` is in lower case."""


@lru_cache(_CACHED_EXPRESSIONS)
def parsed(text: str) -> Expr:
    try:
        node = parse(text)
    except Problem as problem:
        raise (Inconclusive if problem.code == "ARM005" else Malformed)(problem.message) from None
    literals = (part for each in (node, *calls_in(node)) for part in (each, *children(each)))
    if any(type(literal) is int and not -INT64 <= literal < INT64 for literal in literals):
        raise Malformed("an integer does not fit 64 bits")
    return node


class Scope(NamedTuple):
    host: Host
    indexes: Mapping[str, int] = {}  # by lower-case loop name; "" is the loop of the resource or output
    lambdas: Mapping[str, Any] = {}
    arguments: dict[str, Any] | None = None  # inside a user-defined function
    default_of: str | None = None  # inside a parameter's default
    unknown_items: int = 0  # how many lambdas around this run over a symbolic array
    guards: tuple[Guard, ...] = ()
    is_item: bool = False  # in the input of a loop
    is_deciding: bool = False  # `if` assumes an answer, where a symbolic result would be of no use

    def value(self, value: Any, *, loops: bool = False) -> Any:
        """With `loops`, a `copy` array in an object is a property loop."""
        if isinstance(value, str):
            if value[:1] != "[" or value[-1] != "]":
                return value
            if self.is_item:
                return self._twice(value)
            return value[1:] if value[1] == "[" else self.evaluate(parsed(str(value)))
        if isinstance(value, list):
            return [self.value(item, loops=loops) for item in value]
        if not isinstance(value, dict):
            return value
        pairs: list[Any] = []
        for key, item in value.items():
            if loops and is_property_loop(key, item):
                for loop in item:
                    pairs += (self.name_of(loop), self.items_of(loop))
            else:
                pairs += (self.value(key), self.value(item, loops=loops))
        return dict(zip(map(as_key, pairs[::2]), pairs[1::2], strict=True))

    def name_of(self, loop: dict[str, Any]) -> str:
        """An output's loop has none."""
        written = lookup(loop, "name")
        return "" if written is MISSING else cast(str, expect(self._replace(is_item=False).value(written), str))

    def items_of(self, loop: dict[str, Any], *, is_output: bool = False) -> list[Any]:
        scopes, item = self.for_each(loop, is_outermost=is_output), lookup(loop, "input")
        return [
            scope._replace(is_item=True).value(None if item is MISSING else item, loops=not is_output)
            for scope in scopes
        ]

    def _twice(self, text: str) -> Any:
        """ARM writes a loop's items back into the template, unless they read, and so evaluates them again."""
        scope, reads = self._replace(is_item=False), self.host.trace.reads_answered
        value = scope.value(text)
        return map_leaves(value, scope._again) if self.host.trace.reads_answered == reads else value

    def _again(self, leaf: Any) -> Any:
        if not isinstance(leaf, str) or not origins_in(leaf):
            return self.value(leaf)
        try:
            return carrying_secrets_of(leaf, self.value(leaf))
        except Stop as stop:  # Its message may quote the text.
            raise type(stop)("a secure value is evaluated again, as an expression") from None

    def for_each(self, loop: dict[str, Any], *, is_outermost: bool = False) -> Iterator["Scope"]:
        count = self.host.assumptions.count(self.value(lookup(loop, "count")))
        if not is_integer(count) or not 0 <= count <= ARM_LOOP_ITEMS:
            raise Failure(f"a loop's count must be an integer from 0 to {ARM_LOOP_ITEMS}")
        names = [self.name_of(loop).lower(), *[""] * is_outermost]
        self.host.trace.spend(count)
        for index in range(count):
            yield self._replace(indexes={**self.indexes, **dict.fromkeys(names, index)})

    def evaluate(self, node: Expr) -> Any:
        if type(node) is Call:
            name = node.name.lower()
            if name in _LAZY:
                result = _LAZY[name](self, name, node.args)
            else:
                args = [arg if type(arg) is str else self.evaluate(arg) for arg in node.args]
                result = apply(name, args) if name in _PURE else self._bound(name, args)
        elif type(node) is Access:
            result = member(base := self.evaluate(node.base), self.evaluate(node.key))
            if type(base) is Symbolic and type(result) is Symbolic and result.op == "get" and result.args[0] == base:
                self.host.trace.take(Risk(result, None, self.guards))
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
        return choice(test, lambda: self._given(test, True, args[1]), lambda: self._given(test, False, args[2]))

    def _given(self, test: Any, truth: bool, node: Expr) -> Any:
        """Evaluates what ARM evaluates only if `test` is `truth`."""
        if not isinstance(test, Symbolic):
            return self.evaluate(node)
        try:
            return self._replace(guards=(*self.guards, Guard(test, truth))).evaluate(node)
        except Failure as failure:
            self.host.trace.take(Risk(test, truth, self.guards, isinstance(failure, Rejection)))
            raise

    def _until_settled(self, name: str, args: tuple[Expr, ...]) -> Any:
        """`and`, `or` and `coalesce` stop at the first argument that settles them."""
        if len(args) < 2:
            return apply(name, [self.evaluate(arg) for arg in args])
        values: list[Any] = []
        scope, test, goes_on = self, None, name != "or"
        for arg in args:
            try:
                values.append(value := scope._given(test, goes_on, arg))
            except Failure:
                if test is None:
                    raise
                # A deployment that succeeds has stopped before this argument.
                return apply(name, values) if name == "coalesce" else not goes_on
            answer = is_null(value) if name == "coalesce" and may_be_null(value) else name != "coalesce" and value
            if isinstance(answer, Symbolic):
                scope = scope if test is None else scope._replace(guards=(*scope.guards, Guard(test, goes_on)))
                test = answer
            elif expect(answer, bool) != goes_on:
                break
        return apply(name, values) if values[1:] else values[0]

    def _with_lambdas(self, name: str, args: tuple[Expr, ...]) -> Any:
        given = [_lambda_in(arg) or self.evaluate(arg) for arg in args]
        return apply(
            name,
            [self.as_lambda(arg) if type(arg) is Call else arg for arg in given],
            lambda: [self._as_term(arg, given[0]) if type(arg) is Call else arg for arg in given],
        )

    def as_lambda(self, function: Call) -> Lambda:
        names = [name.lower() for name in map(self.evaluate, function.args[:-1]) if isinstance(name, str)]
        if not names or len(names) < len(function.args) - 1:
            raise Malformed("lambda() needs the names of its variables, and a body")

        def run(*values: Any) -> Any:
            self.host.trace.spend(1)
            bound = dict(zip(names, values, strict=False))
            return self._replace(lambdas={**self.lambdas, **bound}).evaluate(function.args[-1])

        return Lambda(len(names), run)

    def _as_term(self, function: Call, items: Any) -> Symbolic:
        """What the lambda does, in a form that does not depend on the names of its variables."""
        variables = [Symbolic("variable", self.unknown_items, at) for at in range(len(function.args) - 1)]
        inner = self._replace(unknown_items=self.unknown_items + 1, guards=(*self.guards, Guard(variables[0], items)))
        try:
            return Symbolic("lambda", *variables, inner.as_lambda(function).run(*variables))
        except Failure:
            return Symbolic("lambda", *variables, Symbolic("fail", ""))


_LAZY: dict[str, Callable[[Scope, str, tuple[Expr, ...]], Any]] = {
    "if": Scope._if,
    **dict.fromkeys(("and", "or", "coalesce"), Scope._until_settled),
    **dict.fromkeys(TAKE_LAMBDAS, Scope._with_lambdas),
}


def _lambda_in(node: Expr) -> Call | None:
    """ARM ignores what follows the call."""
    if type(node) is Access:
        return _lambda_in(node.base)
    return node if type(node) is Call and node.name.lower() == "lambda" else None


def is_property_loop(key: str, value: Any) -> bool:
    return (
        isinstance(value, list)
        and key.lower() == "copy"
        and all(
            isinstance(loop, dict) and MISSING not in (lookup(loop, k) for k in ("name", "count", "input"))
            for loop in value
        )
    )
