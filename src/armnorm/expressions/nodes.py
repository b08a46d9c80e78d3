"""Expression nodes. A literal is a plain `str` or `int`."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypeGuard

from armnorm.expressions.names import ANY, Functions, function_bit, functions

new_node = tuple.__new__
CACHE_SIZE = 50_000  # Real files repeat their expressions, so what is worked out about one is kept.


class _CallFields(NamedTuple):
    name: str
    args: "tuple[Expr, ...]"
    calls: Functions


class _AccessFields(NamedTuple):
    base: "Expr"
    key: "Expr"
    dotted: bool
    calls: Functions


class Call(_CallFields):
    """`calls` holds every function that is called at or below a node, so that a search skips what cannot match."""

    __slots__ = ()

    def __new__(cls, name: str, args: "tuple[Expr, ...]") -> "Call":
        calls = function_bit(name)
        for arg in args:
            if isinstance(arg, tuple):
                calls |= arg.calls
        return new_node(cls, (name, args, calls))


class Access(_AccessFields):
    """`base.key` if `dotted`, else `base[key]`."""

    __slots__ = ()

    def __new__(cls, base: "Expr", key: "Expr", dotted: bool) -> "Access":
        calls = (base.calls if isinstance(base, tuple) else 0) | (key.calls if isinstance(key, tuple) else 0)
        return new_node(cls, (base, key, dotted, calls))


Expr: TypeAlias = str | int | Call | Access
Replaced: TypeAlias = dict[Expr, Expr | None]


def calls_of(node: Expr) -> Functions:
    return node.calls if isinstance(node, tuple) else 0


_UNSEEN = Call("unseen", ())
TRUE, FALSE, NULL = Call("true", ()), Call("false", ()), Call("null", ())


def call(name: str, *args: Expr) -> Call:
    return Call(name, args)


def get(base: Expr, *keys: Expr) -> Expr:
    for key in keys:
        base = Access(base, key, isinstance(key, str) and key.isascii() and key.isidentifier())
    return base


def try_get(base: Expr, *keys: Expr) -> Expr:
    """One call a key, because `tryGet` forgives only its first key."""
    for key in keys:
        base = call("tryGet", base, key)
    return base


def create_object(members: Iterable[tuple[Expr, Expr]]) -> Call:
    return Call("createObject", tuple([part for pair in members for part in pair]))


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


def calls_in(node: Expr, wanted: Functions = ANY) -> Iterator[Call]:
    """The calls to the wanted functions, outermost first."""
    pending = [node]
    while pending:
        node = pending.pop()
        if type(node) is Call and node.calls & wanted:
            if function_bit(node.name) & wanted:
                yield node
            pending += node.args[::-1]
        elif type(node) is Access and node.calls & wanted:
            pending += (node.key, node.base)


def literals_in(node: Expr) -> list[str | int]:
    """Every string and number, with the names of members."""
    nodes = [node]
    for each in nodes:
        if type(each) is Call:
            nodes += each.args
        elif type(each) is Access:
            nodes += (each.base, each.key)
    return [each for each in nodes if type(each) is str or type(each) is int]


@lru_cache(maxsize=CACHE_SIZE)
def names_read(node: Expr, function: str) -> frozenset[str | None]:
    """The lower-case names that `node` gives to `parameters` or the like. None stands for a computed one."""
    return frozenset([named_by(each, function) for each in calls_in(node, functions(function))])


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


def replace_calls(
    node: Expr, change: Callable[[Call], Expr], wanted: Functions = ANY, known: Replaced | None = None
) -> Expr:
    """Passes each call to a wanted function through `change`, innermost first.

    Returns `node` itself if nothing changes. Bicep repeats whole subexpressions, so a `change` that always gives the
    same answer can come with `known`, which keeps the results.
    """
    if isinstance(node, tuple) and node.calls & wanted and (new := _replaced(node, change, wanted, known)) is not None:
        return new
    return node


def _replaced(
    node: Call | Access, change: Callable[[Call], Expr], wanted: Functions, known: Replaced | None
) -> Expr | None:
    """None if nothing changes."""
    if known and (new := known.get(node, _UNSEEN)) is not _UNSEEN:
        return new
    if isinstance(node, Call):
        args, is_changed = [], False
        for arg in node.args:
            if (
                isinstance(arg, tuple)
                and arg.calls & wanted
                and (to := _replaced(arg, change, wanted, known)) is not None
            ):
                arg, is_changed = to, True
            args.append(arg)
        rebuilt = Call(node.name, tuple(args)) if is_changed else node
        new = change(rebuilt) if function_bit(node.name) & wanted else rebuilt
    else:
        base = replace_calls(node.base, change, wanted, known)
        key = node.key if node.dotted else replace_calls(node.key, change, wanted, known)
        new = node if base is node.base and key is node.key else Access(base, key, node.dotted)
    if new is node:
        new = None
    if known is not None:
        known[node] = new
    return new
