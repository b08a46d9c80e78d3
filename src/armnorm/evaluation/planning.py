"""What ARM does before it deploys: it unrolls property loops, and schedules reads whether or not they are used."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.scope import Scope, is_property_loop, parsed
from armnorm.evaluation.values import lookup
from armnorm.expressions.names import READS, function_bit
from armnorm.expressions.nodes import Call, Expr, calls_in, calls_of, children
from armnorm.expressions.syntax import is_expression


class PlannedRead(NamedTuple):
    function: str
    args: list[Any]


def is_reading(name: str) -> bool:
    return bool(function_bit(name) & READS)


def planned_reads(value: Any, scope: Scope) -> Iterator[PlannedRead]:
    for text, inner in unrolled(value, scope):
        yield from _in_expression(parsed(text), inner)


def unrolled(value: Any, scope: Scope) -> list[tuple[str, Scope]]:
    """The expressions in `value`, those of a property loop once for each item."""
    found = []

    def visit(part: Any, scope: Scope) -> None:
        if isinstance(part, dict):
            for key, member in part.items():
                if is_property_loop(key, member):
                    for loop in member:
                        for inner in scope.for_each(loop):
                            visit(lookup(loop, "input"), inner)
                else:
                    visit(key, scope)
                    visit(member, scope)
        elif isinstance(part, list):
            for item in part:
                visit(item, scope)
        elif is_expression(part):
            found.append((part, scope))

    visit(value, scope)
    return found


def _in_expression(node: Expr, scope: Scope) -> Iterator[PlannedRead]:
    if not _reads(node):
        return
    name = node.name.lower() if type(node) is Call else ""
    reached = children(node)
    if is_reading(name):
        yield PlannedRead(name, [scope.evaluate(arg) for arg in reached])
        return
    if name == "if" and len(reached) == 3 and any(map(_reads, reached[1:])):
        if (answer := _known_up_front(reached[0], scope)) is not None:
            reached = (reached[1 if answer else 2],)
    elif name in ("and", "or") and any(map(_reads, reached[1:])):
        settling = (at for at, arg in enumerate(reached[:-1]) if _known_up_front(arg, scope) == (name == "or"))
        reached = reached[: next(settling, None)]
    for child in reached:
        yield from _in_expression(child, scope)


def _reads(node: Expr) -> bool:
    return bool(calls_of(node) & READS)


def _known_up_front(test: Expr, scope: Scope) -> bool | None:
    """A test that reads, that needs a lambda's variable or that fails, prevents nothing."""
    try:
        return None if _reads(test) else scope.host.assumptions.truth(scope.evaluate(test))
    except Failure:
        return None


def has_quote_in_text(value: Any) -> bool:
    """Whether `value` is one expression with a literal that holds `'`."""
    if not is_expression(value) or "''" not in value:
        return False
    return any(type(arg) is str and "'" in arg for node in calls_in(parsed(value)) for arg in node.args)
