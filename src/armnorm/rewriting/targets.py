"""Respells reads and `dependsOn` entries so that each names one resource plainly."""

from collections.abc import Collection
from itertools import product
from typing import Any

from armnorm.analysis.facts import condition_of
from armnorm.analysis.id_choices import Choice, certainly_named, if_named, possibly_named, symbols_behind
from armnorm.analysis.level import Level
from armnorm.analysis.symbols import Symbols, Target
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.names import READS, SECURE_OUTPUTS
from armnorm.expressions.nodes import TRUE, Call, Expr, branches_of, call, is_call, map_branches, replace_calls
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.context import Context
from armnorm.template.structure import is_deployment
from armnorm.template.walk import READING_SECTIONS


def with_ids_as_symbols(level: Level, context: Context, leaving: Collection[str], delayed: Collection[str]) -> Level:
    """The resources in `leaving` will not stay in this template, so an id would no longer find them.

    Those in `delayed` cannot be read at the start either, so even a read that only may be of one has to find it.
    """
    reads = _Reads(level.symbols, leaving, delayed)
    return context.rewrite(
        with_dependencies_as_symbols(level, context, leaving), READS, reads.rewrite, READING_SECTIONS
    )


def with_dependencies_as_symbols(level: Level, context: Context, among: Collection[str]) -> Level:
    symbols, changed = level.symbols, {}
    for symbol, resource in level.resources.items():
        entries: list[Any] = []
        for position, written in enumerate(resource.get("dependsOn", ())):
            try:
                spelled = _dependencies(symbols, node := to_expression(written), among)
                entries += [written] if spelled == [node] else map(to_value, spelled)
            except Problem as problem:
                context.diagnostics.append(problem.at(("resources", symbol, "dependsOn", position)))
        if entries != resource.get("dependsOn", []):
            changed[symbol] = resource | {"dependsOn": entries}
    return level.with_entries("resources", changed)


def _dependencies(symbols: Symbols, node: Expr, among: Collection[str]) -> list[Expr]:
    """One entry becomes several where resources share its id."""
    if is_call(node, "if", 3):
        then, otherwise = (_dependencies(symbols, branch, among) for branch in node.args[1:])
        return [call("if", node.args[0], *pair) for pair in product(then, otherwise)]
    if target := symbols.find(node):
        return [node, *symbols.loops_named_like(target)]
    if not symbols.is_id(node):
        raise Problem("ARM110", "this dependency is computed, and may be a symbolic name or an id")
    if certainly_named(symbols, node, among):
        return [target.spelled() for target in certainly_named(symbols, node, symbols.resources)]
    possible = possibly_named(symbols, node, among)
    if possible and len(symbols.all_ids.matches(node)) == 1 and not symbols.loop(possible[0]):
        return [possible[0]]  # `dependsOn` has to name a declared resource, and no other fits.
    result = node
    for symbol in possible:
        if condition_of(symbols.resources[symbol]) != TRUE and not symbols.facts.cannot_fail(
            symbols.id_of(Target(symbol))
        ):
            raise Problem("ARM110", f"this id may or may not be that of '{symbol}'")
        target, test = if_named(symbols, node, symbol, even_if_off=True)
        result = call("if", test, target.spelled(), result)
    return [result]


class _Reads:
    def __init__(self, symbols: Symbols, leaving: Collection[str], delayed: Collection[str]) -> None:
        self._symbols, self._leaving, self._delayed = symbols, leaving, delayed
        self._owner: object = None

    def rewrite(self, expression: Expr, path: Path) -> Expr:
        self._owner = path[1] if path[0] == "resources" else None
        return replace_calls(expression, self._read, READS)

    def _read(self, node: Call) -> Expr:
        first, options = node.args[0], node.args[1:]
        if target := self._symbols.find(first):
            return node if first == (spelled := target.spelled()) else call(node.name, spelled, *options)
        choice = self._symbols.facts.definition(first)
        return self._read_of_either(node, choice) if is_call(choice, "if", 3) else self._read_by_id(node)

    def _read_of_either(self, node: Call, choice: Expr) -> Expr:
        reads = {branch: call(node.name, branch, *node.args[1:]) for branch, _ in branches_of(choice)}
        spelled_out = {branch: self._read(each) for branch, each in reads.items()}
        is_plain = spelled_out == reads and not any(map(self._symbols.find, reads))
        return node if is_plain else map_branches(choice, spelled_out.__getitem__)

    def _read_by_id(self, node: Call) -> Expr:
        first, options = node.args[0], node.args[1:]
        if node.name == "references" or not (options or self._symbols.is_id(first)):
            raise Problem("ARM110", f"the argument of {node.name}() is computed, and may be a symbolic name or an id")
        symbols = self._symbols
        # With an API version, an id can be read whether or not it is declared, and even while its declaration is off.
        choices = [
            Choice(
                target, symbols.part(target, "condition", True) if options and target.symbol in self._delayed else TRUE
            )
            for target in (certainly_named(symbols, first, self._leaving)[:1] if self._leaving else ())
        ]
        if self._leaving and not choices:
            for symbol in possibly_named(symbols, first, self._delayed if options else self._leaving):
                if symbol != self._owner and (node.name != SECURE_OUTPUTS or is_deployment(symbols.resources[symbol])):
                    choices.append(if_named(symbols, first, symbol))
        result: Expr = node
        for target, test in reversed([*symbols_behind(symbols, first), *choices]):
            by_symbol = call(node.name, target.spelled(), *options)
            result = by_symbol if test == TRUE else call("if", test, by_symbol, result)
        return result
