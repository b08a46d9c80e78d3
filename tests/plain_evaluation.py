"""Evaluates an expression with `armnorm.functions` alone, as the least that a client of it has to do."""

import json

from armnorm import functions
from armnorm.expressions.nodes import Access, Call
from armnorm.expressions.syntax import parse

FAILS, UNDECIDED = "fails", "undecided"


def evaluate(node, bound):
    if type(node) is Access:
        return functions.member(evaluate(node.base, bound), evaluate(node.key, bound))
    if type(node) is not Call:
        return node
    name = node.name.lower()
    if name in functions.LAZY:
        return functions.apply_lazily(name, node.args, lambda arg: evaluate(arg, bound))
    args = [(argument if name in functions.TAKE_LAMBDAS else evaluate)(arg, bound) for arg in node.args]
    return functions.member(bound, *args) if name == "lambdavariables" else functions.apply(name, args)


def argument(node, bound):
    if type(node) is not Call or node.name.lower() != "lambda":
        return evaluate(node, bound)
    *names, body = node.args
    if not all(isinstance(name, str) for name in names):
        raise functions.Undecided
    names = [name.lower() for name in names]
    return functions.Lambda(len(names), lambda *values: evaluate(body, bound | dict(zip(names, values, strict=True))))


def outcome(expression):
    """The value as JSON text, in which key order and `1` against `1.0` count, or `FAILS` or `UNDECIDED`."""
    try:
        return json.dumps(evaluate(parse(expression), {}))
    except functions.Failure:
        return FAILS
    except functions.Undecided:
        return UNDECIDED
