"""Respells reads and `dependsOn` entries so that each names one resource plainly."""

from collections.abc import Callable, Collection

from armnorm.analysis.level import Level
from armnorm.analysis.symbols import Symbols
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.names import READS
from armnorm.expressions.nodes import TRUE, Call, Expr, branches_of, call, is_call, map_branches, replace_calls
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.context import Context
from armnorm.template.structure import Resource
from armnorm.template.walk import READING_SECTIONS


def with_ids_as_symbols(
    level: Level, context: Context, leaving: Collection[str], is_delayed: Callable[[str], bool]
) -> Level:
    """The resources in `leaving` will not stay in this template, so an id would no longer find them."""
    speller = _Speller(level.symbols, context, leaving, is_delayed)
    resources = {
        symbol: speller.with_dependencies(symbol, resource)
        for symbol, resource in level.resources.items()
        if "dependsOn" in resource
    }
    return context.rewrite(level.with_entries("resources", resources), READS, speller.rewrite, READING_SECTIONS)


class _Speller:
    def __init__(
        self, symbols: Symbols, context: Context, leaving: Collection[str], is_delayed: Callable[[str], bool]
    ) -> None:
        self._symbols, self._context, self._is_delayed = symbols, context, is_delayed
        self._find_by_id = symbols.finder_among(leaving) if leaving else lambda node, matters: None

    def with_dependencies(self, symbol: str, resource: Resource) -> Resource:
        entries = []
        for position, text in enumerate(resource["dependsOn"]):
            try:
                spelled = map_branches(node := to_expression(text), self._dependency)
                entries.append(text if spelled is node else to_value(spelled))
            except Problem as problem:
                self._context.diagnostics.append(problem.at(("resources", symbol, "dependsOn", position)))
        return resource if entries == resource["dependsOn"] else resource | {"dependsOn": entries}

    def rewrite(self, expression: Expr, path: Path) -> Expr:
        return replace_calls(expression, self._read, READS)

    def _dependency(self, node: Expr) -> Expr:
        if self._symbols.find(node):
            return node
        if not self._symbols.is_id(node):
            raise Problem("ARM110", "this dependency is computed, and may be a symbolic name or an id")
        target = self._find_by_id(node, lambda symbol: True)
        return target.spelled() if target else node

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
        target = self._find_by_id(first, lambda symbol: not options or self._is_delayed(symbol))
        if not target:
            return node
        by_symbol = call(node.name, target.spelled(), *options)
        # With an API version, an id can be read even while its declaration is off.
        may_be_off = options and self._is_delayed(target.symbol)
        enabled = self._symbols.part(target, "condition", True) if may_be_off else TRUE
        return by_symbol if enabled == TRUE else call("if", enabled, by_symbol, node)
