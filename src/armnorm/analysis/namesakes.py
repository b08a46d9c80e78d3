"""Resources that may share a name. 2.0 tells them apart by their symbols, and 1.0 cannot."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.analysis.level import Level
from armnorm.analysis.strings import Hole, Piece, may_be_equal
from armnorm.analysis.symbols import Symbols
from armnorm.expressions.bindings import Loop
from armnorm.expressions.names import COPY_INDEXES
from armnorm.expressions.nodes import Call, Expr, calls_of, is_call


def namesakes(symbols: Symbols, symbol: str) -> list[str]:
    """The other resources of its type whose name may be its own."""
    others = [other for other in symbols.by_type[symbols.resources[symbol]["type"].lower()] if other != symbol]
    return [
        other
        for other in others
        if any(
            may_be_equal(*_without_common_start(*pair)) for pair in product(symbols.names(symbol), symbols.names(other))
        )
    ]


def is_entangled(level: Level, symbol: str) -> bool:
    """It waits for a namesake, or one waits for it. With one id for both, that is a cycle."""
    others = namesakes(level.symbols, symbol)
    if not others:
        return False
    waits = [(entry.owner, entry.target.symbol) for entries in level.dependencies.of.values() for entry in entries]
    waits += ((read.owner, read.target.symbol) for read in level.reads_of(level.resources) if read.owner)
    return any(not _reached(symbol, edges).isdisjoint(others) for edges in (waits, [pair[::-1] for pair in waits]))


def has_distinct_names(symbols: Symbols, symbol: str) -> bool:
    """No two items of the loop can have one name, because the index can be read off it."""
    loop = symbols.loop(symbol)

    def shows_index(pieces: list[Piece]) -> bool:
        varying = [
            at for at, piece in enumerate(pieces) if isinstance(piece, Hole) and loop and loop.counts_in(piece.node)
        ]
        last = pieces[varying[-1]] if varying else None
        if not loop or not isinstance(last, Hole) or last.style or not _is_index(last.node, loop):
            return False
        before = pieces[varying[-1] - 1]
        return len(varying) == 1 or (isinstance(before, str) and not before[-1].isdigit())

    return all(map(shows_index, symbols.names(symbol)))


def _is_index(node: Expr, loop: Loop) -> bool:
    node = node.args[0] if is_call(node, "string", 1) else node
    is_own = type(node) is Call and loop.owns(node) and not any(isinstance(arg, tuple) for arg in node.args)
    return is_own or Facts.is_own_index(node, loop)


def _without_common_start(first: list[Piece], second: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The same expression gives the same text, unless each counts a loop of its own."""
    at = 0
    for piece, other in zip(first, second, strict=False):
        if piece != other or (isinstance(piece, Hole) and calls_of(piece.node) & COPY_INDEXES):
            break
        at += 1
    return first[at:], second[at:]


def _reached(start: str, edges: Iterable[tuple[Any, Any]]) -> set[str]:
    following = defaultdict(list)
    for source, target in edges:
        following[source].append(target)
    reached, pending = set[str](), [start]
    while pending:
        new = set(following[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached
