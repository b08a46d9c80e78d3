"""An expression that yields a value once some tests on it have run. A test that does not hold calls `fail()`."""

from collections.abc import Iterable, Iterator

from armnorm.expressions.nodes import Access, Call, Expr, call, get, is_call, replace_calls
from armnorm.expressions.syntax import unparse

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


def with_checks_cut(node: Expr, room: int) -> Expr:
    """Each check in `node` keeps as many of its first tests as fit into `room` characters."""

    def cut(found: Call) -> Expr:
        tests = found.args[0] if is_call(found, "last", 1) else None
        if not is_call(tests, "createArray") or tests.args[-1:] != (CHECKED,):
            return found
        return call("last", call("createArray", *_first_of(tests.args[:-1], room), CHECKED))

    return replace_calls(node, cut)


def _first_of(tests: Iterable[Expr], room: int) -> Iterator[Expr]:
    for test in tests:
        if (size := len(unparse(test))) > room:
            yield _start_of(test, room)
            return
        room -= size
        yield test


def _start_of(test: Expr, room: int) -> Expr:
    """A test is a list of tests, a loop or a condition around one, or else a single demand."""
    if is_call(test, "createArray"):
        return call("createArray", *_first_of(test.args, room))
    if type(test) is Call and test.name in ("map", "lambda", "if") and not is_call(test.args[-1], "fail"):
        at = 1 if test.args[-1] == "ok" else len(test.args) - 1
        before, after = test.args[:at], test.args[at + 1 :]
        if (room := room - len(unparse(call(test.name, *before, *after)))) > 0 or test.name == "lambda":
            return call(test.name, *before, _start_of(test.args[at], room), *after)
    return "ok"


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
