"""The two kinds of bound name: lambda variables and loop indexes."""

from collections.abc import Container
from itertools import count
from typing import NamedTuple

from armnorm.expressions.names import COPY_INDEXES, LAMBDAS
from armnorm.expressions.nodes import Call, Expr, call, calls_in, calls_of, children, is_call, named_by, replace_calls

COPY_INDEX = call("copyIndex")


class Loop(NamedTuple):
    """A `copy` loop. A bare `copyIndex()`, or one with an empty name, counts that of a resource or an output."""

    name: str
    size: Expr
    takes_bare_index: bool = True

    def owns(self, node: Call) -> bool:
        if node.name != "copyIndex":
            return False
        if node.args and type(name := node.args[0]) is str and name:
            return name.lower() == self.name.lower()
        return self.takes_bare_index

    def counts_in(self, node: Expr) -> bool:
        return any(map(self.owns, calls_in(node, COPY_INDEXES)))

    def mapped(self, item: Expr, variable: str = "i") -> Call:
        """The array of what `item` is for each index."""
        name = fresh_name(variable, lambda_names(item))
        each = call("lambda", name, self.at(call("lambdaVariables", name), item))
        return call("map", call("range", 0, self.size), each)

    def at(self, index: Expr, node: Expr) -> Expr:
        """`node` as the item at `index` sees it."""

        def substitute(inner: Call) -> Expr:
            if not self.owns(inner):
                return inner
            offset = inner.args[1:] if inner.args and type(inner.args[0]) is str else inner.args
            return call("add", index, offset[0]) if offset else index

        return replace_calls(node, substitute, COPY_INDEXES, {})


def lambda_names(node: Expr) -> set[str]:
    """Every name that a lambda in `node` binds or reads, in lower case."""
    return {name.lower() for name in _lambda_names_as_written(node) if type(name) is str}


def has_computed_lambda_name(node: Expr) -> bool:
    return any(type(name) is not str for name in _lambda_names_as_written(node))


def _lambda_names_as_written(node: Expr) -> list[Expr]:
    calls = calls_in(node, LAMBDAS)
    return [name for inner in calls for name in (inner.args[:-1] if inner.name == "lambda" else inner.args)]


def has_free_lambda_variable(node: Expr, bound: frozenset[str] = frozenset()) -> bool:
    if not calls_of(node) & LAMBDAS:
        return False
    if is_call(node, "lambdaVariables"):
        return named_by(node, "lambdaVariables") not in bound
    if is_call(node, "lambda"):
        bound = bound.union(name.lower() for name in node.args[:-1] if type(name) is str)
    return any(has_free_lambda_variable(child, bound) for child in children(node))


def fresh_name(wanted: str, taken: Container[str]) -> str:
    """`wanted`, numbered if `taken` holds it in lower case."""
    name, numbers = wanted, count(2)
    while name.lower() in taken:
        name = f"{wanted}{next(numbers)}"
    return name


def claimed_name(wanted: str, taken: set[str]) -> str:
    """A fresh name, which is added to `taken`."""
    name = fresh_name(wanted, taken)
    taken.add(name.lower())
    return name
