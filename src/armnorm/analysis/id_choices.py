"""The resources that an id may mean, each with the test by which the deployment can tell."""

from collections.abc import Callable, Collection, Container, Iterable
from typing import NamedTuple

from armnorm.analysis.computed_symbols import symbols_named
from armnorm.analysis.facts import condition_of
from armnorm.analysis.id_matching import Match
from armnorm.analysis.strings import between_slashes
from armnorm.analysis.symbols import Symbols, Target
from armnorm.expressions.bindings import fresh_name, lambda_names
from armnorm.expressions.nodes import TRUE, Expr, all_in_turn, any_of, call, negate


class Choice(NamedTuple):
    target: Target
    test: Expr


def certainly_named(symbols: Symbols, node: Expr, among: Container[str]) -> list[Target]:
    """There can be several, because resources that are never on together may share an id."""
    return [Target(match.key, match.item) for match in symbols.all_ids.certain(node) if match.key in among]


def possibly_named(symbols: Symbols, node: Expr, among: Iterable[str]) -> list[str]:
    """Those that the id names for some parameters only. A wholly computed one may name any."""
    if symbols.all_ids.kind_of(node) is None:
        return [symbol for symbol in among if _may_end_like(symbols, node, symbol)]
    if _is_settled(symbols, symbols.all_ids.certain(node)):
        return []
    fitting = {match.key for match in symbols.all_ids.matches(node) if not match.is_certain}
    return [symbol for symbol in among if symbol in fitting] if fitting else []


def symbols_behind(symbols: Symbols, node: Expr) -> list[Choice]:
    """Unlike an id, a symbolic name does not ignore case."""
    return [Choice(each, call("equals", node, each.spelled())) for each in dict.fromkeys(symbols_named(symbols, node))]


def if_named(symbols: Symbols, node: Expr, symbol: str, *, even_if_off: bool = False) -> Choice:
    """ARM takes the end of an id for the whole, and ignores case, as `endsWith` does."""
    if symbols.all_ids.kind_of(node) is None:  # It may come with a slash at its end.
        node = call("replace", call("concat", node, "/"), "//", "/")
        return _choice(symbols, symbol, node, lambda own: call("endsWith", call("concat", own, "/"), node), even_if_off)
    return _choice(symbols, symbol, node, lambda own: call("endsWith", own, node), even_if_off)


def parents_of(symbols: Symbols, node: Expr, among: Collection[str]) -> list[Choice]:
    """A read by id waits for the nearest deployed resource that it is a child of, unless it names one itself."""
    if symbols.all_ids.kind_of(node) is None:
        possible = list(among)
    else:
        matches = symbols.all_ids.ancestors(node)
        if not matches or symbols.declares(node):
            return []
        if certain := [match for match in matches if match.is_certain and match.key in among]:
            return [Choice(Target(match.key, match.item), TRUE) for match in certain]
        possible = [
            match.key
            for match in matches
            if match.key in among and not _is_settled(symbols, _of_type(symbols, matches, match.key))
        ]
    return [_if_below(symbols, node, symbol) for symbol in possible]


def _if_below(symbols: Symbols, node: Expr, symbol: str) -> Choice:
    def holds(inner: Expr, resource: str) -> Choice:
        return _choice(symbols, resource, node, lambda own: call("startsWith", inner, call("concat", own, "/")), False)

    below = symbols.resources[symbol]["type"].lower() + "/"
    nearer = (
        holds(call("concat", node, "/"), other).test
        for other, declared in symbols.resources.items()
        if declared["type"].lower().startswith(below) and not declared.get("existing")
    )
    target, test = holds(node, symbol)
    return Choice(target, all_in_turn(test, negate(any_of(nearer))))


def _choice(symbols: Symbols, symbol: str, node: Expr, test_of: Callable[[Expr], Expr], even_if_off: bool) -> Choice:
    def of(target: Target) -> Expr:
        """The id of a resource that is off need not be valid."""
        is_on = TRUE if even_if_off else symbols.part(target, "condition", True)
        return all_in_turn(is_on, test_of(symbols.id_of(target)))

    if not (loop := symbols.loop(symbol)):
        return Choice(Target(symbol), of(Target(symbol)))
    # Not `Loop.mapped`, which would take a `copyIndex()` of the reader in `node` for this loop's.
    name = fresh_name("item", lambda_names(node) | lambda_names(of(Target(symbol))))
    each = call("lambda", name, of(Target(symbol, call("lambdaVariables", name))))
    tests = call("map", call("range", 0, loop.size), each)
    return Choice(Target(symbol, call("indexOf", tests, TRUE)), call("contains", tests, TRUE))


def _is_settled(symbols: Symbols, matches: list[Match]) -> bool:
    """It is the id of a resource that is always on, and no two of those may share one."""
    return any(match.is_certain and condition_of(symbols.resources[match.key]) == TRUE for match in matches)


def _of_type(symbols: Symbols, matches: list[Match], symbol: str) -> list[Match]:
    kind = symbols.resources[symbol]["type"].lower()
    return [match for match in matches if symbols.resources[match.key]["type"].lower() == kind]


def _may_end_like(symbols: Symbols, node: Expr, symbol: str) -> bool:
    """An id such as `${parent}/host/default` shows its last type, though not its namespace."""
    match between_slashes(symbols.facts.pieces(node))[-2:]:
        case [[str(kind)], [str()]]:
            return bool(symbols.resources[symbol]["type"].lower().endswith("/" + kind.lower()))
    return True
