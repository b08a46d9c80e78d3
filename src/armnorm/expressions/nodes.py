"""Expression nodes. A literal is a plain `str` or `int`."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias, TypeGuard


class Call(NamedTuple):
    name: str
    args: "tuple[Expr, ...]"


class Access(NamedTuple):
    """`base.key` if `dotted`, else `base[key]`."""

    base: "Expr"
    key: "Expr"
    dotted: bool


Expr: TypeAlias = str | int | Call | Access

new_node = tuple.__new__  # Twice as fast as a named tuple's own constructor.
TRUE, FALSE, NULL = Call("true", ()), Call("false", ()), Call("null", ())


def call(name: str, *args: Expr) -> Call:
    return new_node(Call, (name, args))


def get(base: Expr, *keys: Expr) -> Expr:
    for key in keys:
        base = Access(base, key, isinstance(key, str) and key.isascii() and key.isidentifier())
    return base


def try_get(base: Expr, *keys: Expr) -> Expr:
    """One call a key, because `tryGet` forgives only its first key."""
    for key in keys:
        base = call("tryGet", base, key)
    return base


def is_null(node: Expr) -> Call:
    return call("equals", node, NULL)


def negate(test: Expr) -> Expr:
    if is_call(test, "not", 1):
        return test.args[0]
    return FALSE if test == TRUE else TRUE if test == FALSE else call("not", test)


def any_of(tests: Iterable[Expr]) -> Expr:
    kept = [test for test in dict.fromkeys(tests) if test != FALSE]
    return TRUE if TRUE in kept else call("or", *kept) if len(kept) > 1 else kept[0] if kept else FALSE


def all_in_turn(*tests: Expr) -> Expr:
    """A conjunction whose later tests run only if the earlier ones hold, so they may rely on them."""
    result: Expr = TRUE
    for test in reversed(dict.fromkeys(tests)):
        if test != TRUE:
            result = test if result == TRUE or test == FALSE else call("if", test, result, FALSE)
    return result


def is_call(node: object, name: str, arity: int | None = None) -> TypeGuard[Call]:
    return type(node) is Call and node.name == name and (arity is None or len(node.args) == arity)


def named_by(node: object, function: str) -> str | None:
    """The lower-case name in `parameters('name')` and the like."""
    if type(node) is Call and node.name == function and len(node.args) == 1 and type(name := node.args[0]) is str:
        return name.lower()
    return None


def children(node: Expr) -> tuple[Expr, ...]:
    return node.args if type(node) is Call else (node.base, node.key) if type(node) is Access else ()


def calls_in(node: Expr) -> Iterator[Call]:
    pending = [node]
    while pending:
        node = pending.pop()
        if type(node) is Call:
            yield node
            pending += node.args[::-1]
        elif type(node) is Access:
            pending += (node.key, node.base)


def map_children(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Returns `node` itself if no child changes."""
    if type(node) is Call:
        args = tuple([change(arg) for arg in node.args])
        return node if args == node.args else Call(node.name, args)
    if type(node) is Access:
        base, key = change(node.base), change(node.key)
        if base is not node.base or key is not node.key:
            return Access(base, key, node.dotted)
    return node


def map_branches(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Passes `node` through `change`, or each of its branches if it is an `if`."""
    if not is_call(node, "if", 3):
        return change(node)
    args = (node.args[0], *(map_branches(branch, change) for branch in node.args[1:]))
    return node if args == node.args else Call("if", args)


def branches_of(node: Expr, tests: tuple[Expr, ...] = ()) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """What `map_branches` visits, each with the tests that select it."""
    if is_call(node, "if", 3):
        yield from branches_of(node.args[1], (*tests, node.args[0]))
        yield from branches_of(node.args[2], (*tests, negate(node.args[0])))
    else:
        yield node, tests


def replace_calls(node: Expr, change: Callable[[Call], Expr], name: str | None = None) -> Expr:
    """Passes every call, or each call to `name`, through `change`, innermost first.

    Returns `node` itself if nothing changes.
    """
    if type(node) is Call:
        changed, position = None, 0
        for arg in node.args:
            if type(arg) is not str and (new := replace_calls(arg, change, name)) is not arg:
                changed = changed or list(node.args)
                changed[position] = new
            position += 1  # noqa: SIM113 - enumerate() is a fifth of this function's time
        if changed:
            node = new_node(Call, (node.name, tuple(changed)))
        return change(node) if name is None or node.name == name else node
    if type(node) is Access:
        base = replace_calls(node.base, change, name)
        key = node.key if node.dotted else replace_calls(node.key, change, name)
        if base is not node.base or key is not node.key:
            return Access(base, key, node.dotted)
    return node
