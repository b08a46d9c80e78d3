"""Resources that may share a name. 2.0 tells them apart by their symbols, and 1.0 cannot."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from armnorm.analysis.facts import Facts
from armnorm.analysis.graphs import reachable
from armnorm.analysis.level import Level
from armnorm.analysis.strings import Hole, Piece, may_be_equal
from armnorm.analysis.symbols import Symbols
from armnorm.diagnostics import Problem
from armnorm.expressions.access import uses_in
from armnorm.expressions.bindings import Loop
from armnorm.expressions.names import COPY_INDEXES, READS
from armnorm.expressions.nodes import Call, Expr, branches_of, calls_of, is_call
from armnorm.expressions.values import to_expression


def namesakes(symbols: Symbols, symbol: str) -> Iterator[str]:
    """The other resources of its type whose name may be its own. One whose name is an `if` may come twice."""
    is_alone = len(symbols.by_type[symbols.resources[symbol]["type"].lower()]) == 1
    for name in () if is_alone else symbols.names(symbol):
        has_fixed_start = bool(name) and _is_fixed(name[0])
        for other, its_name in symbols.names_like(symbol).near(name, has_fixed_start=has_fixed_start):
            if other != symbol and may_be_equal(*_without_common_start(name, its_name)):
                yield other


class Waits:
    """Who waits for whom in one level, through `dependsOn` or a read."""

    def __init__(self, level: Level) -> None:
        self._level = level

    def is_entangled(self, symbol: str) -> bool:
        """It waits for a namesake, or one waits for it. With one id for both, that is a cycle."""
        others = namesakes(self._level.symbols, symbol)
        if (first := next(others, None)) is None:
            return False
        related = set[str]().union(*(reachable(edges[symbol], edges.__getitem__) for edges in self._both_ways))
        return first in related or not related.isdisjoint(others)

    @cached_property
    def _both_ways(self) -> tuple[dict[str, list[str]], ...]:
        level, symbols = self._level, self._level.symbols
        named = [
            (symbol, to_expression(entry))
            for symbol, each in level.resources.items()
            for entry in each.get("dependsOn", ())
        ]
        named += (
            (site.path[1], use.call.args[0])
            for site in level.sites(READS, ["resources"])
            for use in uses_in(site.node, READS)
        )
        forward, backward = defaultdict(list), defaultdict(list)
        for waiter, node in set(named):
            with suppress(Problem):  # spell_out_targets reports these.
                for other in (each for branch, _ in branches_of(node) for each in _meant(symbols, branch)):
                    forward[waiter].append(other)
                    backward[other].append(waiter)
        return forward, backward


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


def _meant(symbols: Symbols, node: Expr) -> list[str]:
    target = symbols.find(node)
    return [target.symbol] if target else [match.key for match in symbols.all_ids.matches(node)]


def _is_index(node: Expr, loop: Loop) -> bool:
    node = node.args[0] if is_call(node, "string", 1) else node
    is_own = type(node) is Call and loop.owns(node) and not any(isinstance(arg, tuple) for arg in node.args)
    return is_own or Facts.is_own_index(node, loop)


def _is_fixed(piece: Piece) -> bool:
    """The same expression gives the same text, unless each counts a loop of its own."""
    return not (isinstance(piece, Hole) and calls_of(piece.node) & COPY_INDEXES)


def _without_common_start(first: list[Piece], second: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    at = 0
    for piece, other in zip(first, second, strict=False):
        if piece != other or not _is_fixed(piece):
            break
        at += 1
    return first[at:], second[at:]
