"""Chains of member accesses, whether written `.a`, `['a']` or `tryGet(.., 'a')`."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from armnorm.expressions.names import Functions, function_bit
from armnorm.expressions.nodes import CACHE_SIZE, Access, Call, Expr, create_object, is_call, negate, try_get

Keys: TypeAlias = tuple[str, ...]


class Step(NamedTuple):
    key: Expr
    form: Literal["dot", "index", "try", "after try"]


class Use(NamedTuple):
    """A call, the members taken from its result, and the tests that must hold for it to be evaluated."""

    call: Call
    keys: Keys
    tests: tuple[Expr, ...]


def split_steps(node: Expr) -> tuple[Expr, list[Step]]:
    steps: list[Step] = []
    while True:
        if type(node) is Access:
            steps.append(Step(node.key, "dot" if node.dotted else "index"))
            node = node.base
        elif is_call(node, "tryGet") and len(node.args) > 1:
            steps += [*(Step(key, "after try") for key in node.args[:1:-1]), Step(node.args[1], "try")]
            node = node.args[0]
        else:
            return node, steps[::-1]


def join_steps(node: Expr, steps: Iterable[Step]) -> Expr:
    for key, form in steps:
        if form == "after try" and type(node) is Call:
            node = Call("tryGet", (*node.args, key))
        else:
            node = try_get(node, key) if form == "try" else Access(node, key, form == "dot")
    return node


def replace_uses(
    node: Expr,
    wanted: Functions,
    change: Callable[[Use], Expr],
    keys: Keys = (),
    tests: tuple[Expr, ...] = (),
) -> Expr:
    """Passes each outermost wanted call through `change`. Returns `node` itself if nothing changes."""
    if not isinstance(node, tuple) or not node.calls & wanted:
        return node
    if type(node) is Access:
        base = replace_uses(node.base, wanted, change, _prefixed((node.key,), keys), tests)
        key = node.key if node.dotted else replace_uses(node.key, wanted, change, (), tests)
        return node if base is node.base and key is node.key else Access(base, key, node.dotted)
    assert type(node) is Call
    if function_bit(node.name) & wanted:
        return change(Use(node, keys, tests))
    name, args, _ = node
    for position, arg in enumerate(node.args):
        if not isinstance(arg, tuple) or not arg.calls & wanted:
            continue
        inner_keys: Keys = ()
        inner_tests = tests
        if position and name == "if":
            inner_keys, inner_tests = keys, (*tests, node.args[0] if position == 1 else negate(node.args[0]))
        elif position and name in ("and", "or"):
            inner_tests = (*tests, *(test if name == "and" else negate(test) for test in node.args[:position]))
        elif not position and name == "tryGet":
            inner_keys = _prefixed(node.args[1:], keys)
        if (new := replace_uses(arg, wanted, change, inner_keys, inner_tests)) is not arg:
            args = (*args[:position], new, *args[position + 1 :])
    return node if args is node.args else Call(name, args)


@lru_cache(maxsize=CACHE_SIZE)
def uses_in(node: Expr, wanted: Functions) -> tuple[Use, ...]:
    """Each wanted call, also one that is the argument of another."""
    found: list[Use] = []

    def note(use: Use) -> Expr:
        found.append(use)
        for arg in use.call.args:
            replace_uses(arg, wanted, note, (), use.tests)
        return use.call

    replace_uses(node, wanted, note)
    return tuple(found)


def only_members(node: Expr, paths: Iterable[Keys]) -> Expr:
    """A copy of the object `node` that holds only what `paths` lead to."""
    branches: dict[str, tuple[str, list[Keys]]] = {}
    for path in paths:
        if not path:
            return node
        branches.setdefault(path[0].lower(), (path[0], []))[1].append(path[1:])
    return create_object((key, only_members(try_get(node, key), rest)) for key, rest in branches.values())


def _prefixed(first: tuple[Expr, ...], rest: Keys) -> Keys:
    """The keys end at the first one that is not a literal string."""
    for key in reversed(first):
        rest = (key, *rest) if type(key) is str else ()
    return rest
