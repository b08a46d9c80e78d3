"""An expression that yields a value once some tests on it have run. A test that does not hold calls `fail()`."""

from collections.abc import Iterable

from armnorm.expressions.nodes import Access, Call, Expr, call, get, is_call, replace_calls

CHECKED = call("lambdaVariables", "checked")  # how a test reads the value


def bound(name: str, value: Expr, body: Expr) -> Expr:
    """`body`, in which the lambda variable `name` is `value`. That is evaluated exactly once."""
    return get(call("map", call("createArray", value), call("lambda", name, body)), 0)


def checked(value: Expr, tests: Iterable[Expr]) -> Expr:
    """A test may rely on those before it."""
    return bound("checked", value, call("last", call("createArray", *tests, CHECKED)))


def without_checks(node: Expr) -> Expr:
    """`node`, less the tests of each check in it."""

    def untested(found: Call) -> Expr:
        tests = found.args[0] if is_call(found, "last", 1) else None
        return CHECKED if is_call(tests, "createArray") and tests.args[-1:] == (CHECKED,) else found

    return replace_calls(node, untested)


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
