"""An expression that yields a value once some tests on it have run. A test that does not hold calls `fail()`."""

from collections.abc import Iterable

from armnorm.expressions.nodes import Access, Expr, call, get, is_call


def bound(name: str, value: Expr, body: Expr) -> Expr:
    """`body`, in which the lambda variable `name` is `value`. That is evaluated exactly once."""
    return get(call("map", call("createArray", value), call("lambda", name, body)), 0)


def checked(name: str, value: Expr, tests: Iterable[Expr]) -> Expr:
    """The tests read the value as the lambda variable `name`."""
    return bound(name, value, call("last", call("createArray", *tests, call("lambdaVariables", name))))


def unchecked(node: Expr) -> Expr:
    """What `checked` was given, or else `node`. Where `node` has a value, the two are equal."""
    if type(node) is Access and node.key == 0 and is_call(node.base, "map", 2):
        values, function = node.base.args
        if is_call(values, "createArray", 1) and is_call(function, "lambda", 2):
            name, body = function.args
            tests = body.args[0] if is_call(body, "last", 1) else None
            if is_call(tests, "createArray") and tests.args[-1:] == (call("lambdaVariables", name),):
                return unchecked(values.args[0])
    return node
