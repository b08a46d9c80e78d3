"""Text to nodes and back."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeGuard

from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from armnorm.expressions.names import READS, SPELLING, Functions, function_bit
from armnorm.expressions.nodes import CACHE_SIZE, Access, Call, Expr, children, new_node

# A call with no argument or one plain string, such as parameters('name'), is one token: most calls are.
_TOKEN = re.compile(
    r"[),\[\]]"
    r"|'[^']*+(?:''[^']*+)*+'"
    r"|[+-]?[0-9]++"
    r"|\.\s*+(?![0-9])[\w$]++"
    r"|[\w$]++(?:\((?:'[^']*+')?\)|(?:\s*+\.\s*+[\w$]++)?\s*+\()?"
    r"|\S"
)
_INDEX = "["  # stands where the name of the open call does


def is_expression(value: object) -> TypeGuard[str]:
    return type(value) is str and value[:1] == "[" and value[-1] == "]" and value[1] != "["


@lru_cache(maxsize=CACHE_SIZE)
def unparse(node: Expr) -> str:
    """Prints `"[...]"`, spaced as Bicep spaces it."""
    return f"[{_print(node)}]"


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _print(node: Expr) -> str:
    if type(node) is Call:
        args = []
        for arg in node.args:  # Half of all nodes are plain strings, so they get no call of their own.
            args.append(f"'{arg}'" if type(arg) is str and "'" not in arg else _print(arg))
        return f"{node.name}({', '.join(args)})"
    if type(node) is str:
        return quoted(node)
    if type(node) is Access:
        # Only a call takes accessors, and inlining can put a literal there.
        base = _print(node.base if isinstance(node.base, tuple) else Call("coalesce", (node.base,)))
        return f"{base}.{node.key}" if node.dotted else f"{base}[{_print(node.key)}]"
    return str(node)


@lru_cache(maxsize=CACHE_SIZE)
def _operand(token: str) -> tuple[Expr | None, str, Functions]:
    """A literal or a one-token call, or else the function that the token opens. Last, what it calls."""
    if token[0] == "'":
        return token[1:-1].replace("''", "'") if len(token) > 1 else None, "", 0
    name, bracket, rest = token.partition("(")
    if bracket and name:
        name = "".join(name.split())
        name = SPELLING.get(name.lower(), name)
        if not rest:
            return None, name, function_bit(name)
        node = _without_arguments(name) if rest == ")" else Call(name, (rest[1:-2],))
        return node, "", node.calls
    is_number = token[-1] in "0123456789" and token[0] in "+-0123456789" and len(token) <= 20
    return int(token) if is_number else None, "", 0


@lru_cache(maxsize=CACHE_SIZE)
def parse(text: str) -> Expr:
    """Parses `"[...]"`. Raises `Problem` if it is malformed or past a limit."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise Problem("ARM005", f"the expression is longer than {MAX_EXPRESSION_LENGTH:,} characters")
    tokens = _TOKEN.findall(text, 1, len(text) - 1)
    node: Expr | None = None  # None while a value is expected
    name, calls = "", 0  # the open call, and what it has called so far
    items: list[Expr] = []  # its arguments, or the indexed value
    outer: list[tuple[str, list[Expr], Functions]] = []
    for token in (rest := iter(tokens)):
        if node is None:
            node, opened, called = _operand(token)
            if opened:
                outer.append((name, items, calls))
                name, items, calls = opened, [], 0
            elif node is None:
                if token != ")" or items or not name:
                    raise _malformed(text, rest, "a closing quote" if token == "'" else "a value")
                node, called = _without_arguments(name), calls
                name, items, calls = outer.pop()
            calls |= called
        elif token == "," and name and name != _INDEX:
            items.append(node)
            node = None
        elif token == ")" and name and name != _INDEX:
            items.append(node)
            node, called = new_node(Call, (name, tuple(items), calls)), calls
            name, items, calls = outer.pop()
            calls |= called
        elif token[0] == "." and len(token) > 1 and isinstance(node, tuple):
            node = new_node(Access, (node, token[1:].lstrip(), True, node.calls))
        elif token == "[" and isinstance(node, tuple):
            outer.append((name, items, calls))
            name, items, node = _INDEX, [node], None
        elif token == "]" and name == _INDEX:
            node = Access(items[0], node, False)
            name, items, calls = outer.pop()
            calls |= node.calls
        else:
            raise _malformed(text, rest, _closer(name))
    if node is None or name:
        raise _malformed(text, None, "a value" if node is None else _closer(name))
    if len(tokens) > MAX_EXPRESSION_DEPTH and depth_of(node) > MAX_EXPRESSION_DEPTH:
        raise Problem("ARM005", f"the expression is nested more than {MAX_EXPRESSION_DEPTH} deep")
    return node


def _without_arguments(name: str) -> Call:
    if function_bit(name) & READS:
        raise Problem("ARM201", f"malformed expression: {name}() names no resource")
    return Call(name, ())


def depth_of(node: Expr) -> int:
    depth, layer = 0, [node]
    while layer := [child for parent in layer for child in children(parent)]:
        depth += 1
    return depth


def _closer(name: str) -> str:
    return "the end" if not name else "']'" if name == _INDEX else "',' or ')'"


def _malformed(text: str, later_tokens: Iterable[str] | None, expected: str) -> Problem:
    # The text may hold a secret, so the message gives a position and no excerpt.
    starts = [token.start() + 1 for token in _TOKEN.finditer(text, 1, len(text) - 1)]
    position = len(text) if later_tokens is None else starts[-1 - len(list(later_tokens))]
    return Problem("ARM201", f"malformed expression: expected {expected} at its character {position}")
