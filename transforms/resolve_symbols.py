"""Replaces symbolic names by resource ids, and by loop names.

"dependsOn": ["plan"]        ->   ["[resourceId('Microsoft.Web/serverfarms', parameters('name'))]"]
[reference('sites[0]').x]    ->   [reference(resourceId('Microsoft.Web/sites', format('site{0}', 0))).x]
"""

from functools import cached_property

from armnorm.analysis.facts import is_hash
from armnorm.analysis.level import Level
from armnorm.analysis.name_index import NameIndex
from armnorm.analysis.namesakes import Waits, namesakes
from armnorm.analysis.strings import Hole, between_slashes, may_be_equal
from armnorm.analysis.symbols import Target
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.bindings import Loop, fresh_name
from armnorm.expressions.names import COPY_INDEXES, READS, VARIABLES
from armnorm.expressions.nodes import Call, Expr, call, calls_of, is_call, map_branches, replace_calls
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.orphans import without_orphans
from armnorm.template.structure import DEPLOYMENT_TYPE, Resource, with_value, without
from armnorm.template.walk import READING_SECTIONS


@Transform
def resolve_symbols(level: Level, context: Context) -> Level:
    if not level.is_symbolic:
        return level
    resolver = _Resolver(level, context)
    resources = {symbol: resolver.with_dependencies(symbol, resource) for symbol, resource in level.resources.items()}
    result = context.rewrite(
        level.with_entries("resources", resources), READS, resolver.rewrite_reads, READING_SECTIONS
    )
    renamed = {
        symbol: name for symbol, name in resolver.loop_names.items() if name != resources[symbol]["copy"]["name"]
    }
    result = _with_loop_names(result, renamed, context) if renamed else result
    # Bicep writes each symbol out, but by hand it can come from a variable.
    return without_orphans(level, result) if resolver.met_variable else result


class _Resolver:
    def __init__(self, level: Level, context: Context) -> None:
        self._waits, self._symbols, self._context = Waits(level), level.symbols, context
        self.met_variable = False
        self.loop_names: dict[str, str] = {}

    def rewrite_reads(self, expression: Expr, path: Path) -> Expr:
        def resolve(node: Call) -> Expr:
            target = self._symbols.read_target(node) if node.name != "references" else None
            if not target:
                return node
            self._require_one_meaning(target)
            return call(node.name, self._symbols.id_of(target), *node.args[1:])

        return replace_calls(expression, resolve, READS)

    def _require_one_meaning(self, target: Target) -> None:
        """1.0 takes the end of an id for the whole, and the id of a tenant's resource ends those of its namesakes."""
        symbols = self._symbols
        for other in namesakes(symbols, target.symbol) if is_call(symbols.id_of(target), "tenantResourceId") else ():
            if not is_call(symbols.id_of(Target(other)), "tenantResourceId"):
                message = f"in 1.0, the id of '{target.symbol}' may also be taken for that of '{other}'"
                raise Problem("ARM110", message, "give the two names that cannot be equal")

    def with_dependencies(self, symbol: str, resource: Resource) -> Resource:
        if "dependsOn" not in resource:
            return resource
        entries = []
        for position, text in enumerate(resource.get("dependsOn", ())):
            try:
                resolved = map_branches(node := to_expression(text), lambda branch: self._dependency(symbol, branch))
            except Problem as problem:
                self._context.diagnostics.append(problem.at(("resources", symbol, "dependsOn", position)))
                continue
            # arm-ttk blocks an entry that starts with if().
            entries.append(
                text
                if resolved is node
                else to_value(call("string", resolved) if is_call(resolved, "if") else resolved)
            )
        return resource | {"dependsOn": list(dict.fromkeys(entries))} if entries else without(resource, "dependsOn")

    def _dependency(self, dependant: str, node: Expr) -> Expr:
        target = self._symbols.find(node)
        if not target:
            return node
        self.met_variable |= bool(calls_of(node) & VARIABLES)
        loop = self._symbols.loop(target.symbol)
        if loop and target.item is None:
            return self._loop_name(target.symbol, loop)
        resource_id = self._symbols.id_of(target)
        if is_call(resource_id, "tenantResourceId") and self._waits.is_entangled(target.symbol):
            self._require_one_meaning(target)
        own_loop = self._symbols.loop(dependant)
        if not loop or not own_loop or target.item is None or own_loop.counts_in(target.item):
            return resource_id
        # 1.0 evaluates this even if the dependant's loop is empty, when the item need not exist.
        if self._symbols.facts.constant(own_loop.size) or self._symbols.facts.cannot_fail(resource_id):
            return resource_id
        missing = call("tenantResourceId", DEPLOYMENT_TYPE, "no-such-item")
        return call("if", call("less", target.item, loop.size), resource_id, missing)

    def _loop_name(self, symbol: str, loop: Loop) -> str:
        """In 1.0 a loop's name also matches any resource of that name. No resource name has a `:`."""
        if symbol not in self.loop_names:
            is_clear = ":" in loop.name or not any(
                may_be_equal([loop.name], name) for _, name in self._resource_names.near([loop.name])
            )
            self.loop_names[symbol] = loop.name if is_clear else fresh_name(f"{loop.name}::loop", self._taken)
        return self.loop_names[symbol]

    @cached_property
    def _taken(self) -> set[str]:
        return {r["copy"]["name"].lower() for r in self._symbols.resources.values() if "copy" in r}

    @cached_property
    def _resource_names(self) -> NameIndex[str]:
        """The last segment of each name that is not a hash."""
        symbols = self._symbols
        ends = ((each, between_slashes(name)[-1]) for each in symbols.resources for name in symbols.names(each))
        return NameIndex(end for end in ends if not any(isinstance(p, Hole) and is_hash(p.node) for p in end[1]))


def _with_loop_names(level: Level, names: dict[str, str], context: Context) -> Level:
    def rewrite(expression: Expr, path: Path) -> Expr:
        def rename(node: Call) -> Expr:
            old = level.resources[path[1]]["copy"]["name"].lower()
            is_named = node.args and type(first := node.args[0]) is str and first.lower() == old
            return call("copyIndex", names[str(path[1])], *node.args[1:]) if is_named else node

        return replace_calls(expression, rename, COPY_INDEXES) if path[1] in names else expression

    resources = (level := context.rewrite(level, COPY_INDEXES, rewrite, ("resources",))).resources
    renamed = {symbol: with_value(resources[symbol], ("copy", "name"), name) for symbol, name in names.items()}
    return level.with_entries("resources", renamed)
