"""Removes existing resources, and keeps what they did: the check that they exist, and the wait before a read.

    nothing refers to it    ->   gone
    [reference('vault')]    ->   [reference(resourceId('Microsoft.KeyVault/vaults', 'kv'), '2023-07-01')]
    "dependsOn": ["vault"]  ->   a gate: an empty deployment that reads the vault, and so fails if it is missing

1.0 fetches an outside resource at the start. So where it has to be created first, it is read through its gate.
"""

from collections import defaultdict
from typing import Any

from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention, conjuncts
from armnorm.analysis.reads import is_list
from armnorm.analysis.symbols import Target
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Use, replace_uses
from armnorm.expressions.bindings import COPY_INDEX
from armnorm.expressions.names import READS
from armnorm.expressions.nodes import FALSE, TRUE, Expr, all_in_turn, any_of, call, negate
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.helper_deployments import helper_deployment
from armnorm.rewriting.orphans import without_orphans
from armnorm.rewriting.relays import Relay, with_outputs_shown
from armnorm.template.structure import Resource, without
from armnorm.template.walk import READING_SECTIONS


@Transform
def remove_existing_resources(level: Level, context: Context) -> Level:
    if not level.is_symbolic or not any("existing" in resource for resource in level.resources.values()):
        return level
    removal = _Removal(level, context)
    removed = level.with_section("resources", removal.resources())
    removed = context.rewrite(removed, READS, removal.rewrite, READING_SECTIONS)
    return without_orphans(level, with_outputs_shown(level, removed) if removal.relays else removed)


class _Removal:
    def __init__(self, level: Level, context: Context) -> None:
        self._level, self._symbols, self._context = level, level.symbols, context
        self._dependencies = level.dependencies
        self._existing = {symbol for symbol, resource in level.resources.items() if resource.get("existing")}
        self._reads_by: dict[str | None, list[Mention]] = defaultdict(list)
        self._late_reads: dict[str, list[Mention]] = defaultdict(list)
        for read in level.reads_of(self._existing):
            if self._is_late(read.target, read.use):
                self._late_reads[read.target.symbol].append(read)
            else:
                self._reads_by[read.owner].append(read)
        self.relays = {symbol: Relay(self._symbols, symbol, reads) for symbol, reads in self._late_reads.items()}
        self._gated = set(filter(self._needs_gate, self._existing))

    def resources(self) -> dict[str, Resource]:
        kept = {}
        for symbol, resource in self._level.resources.items():
            try:
                if symbol in self._gated:
                    kept[symbol] = self._gate(symbol, resource)
                elif symbol not in self._existing:
                    kept[symbol] = self._rewired(
                        symbol, without(resource, "existing") if "existing" in resource else resource
                    )
            except Problem as problem:
                self._context.diagnostics.append(problem.at(("resources", symbol)))
                kept[symbol] = without(resource, "existing", "dependsOn")
        return kept

    def rewrite(self, expression: Expr, path: Path) -> Expr:
        return replace_uses(expression, READS, self._lowered_read)

    def _lowered_read(self, use: Use) -> Expr:
        target = self._symbols.read_target(use.call)
        if target and target.symbol in self._existing and self._is_late(target, use):
            return self.relays[target.symbol].answer(use.call, target)
        named, *options = (replace_uses(arg, READS, self._lowered_read, (), use.tests) for arg in use.call.args)
        if target and target.symbol in self._existing:
            named, options = self._symbols.id_of(target), options or [self._symbols.part(target, "apiVersion")]
        return use.call if (named, *options) == use.call.args else call(use.call.name, named, *options)

    def _is_late(self, target: Target, use: Use | None) -> bool:
        return target.symbol in self._dependencies.delayed and use is not None and not is_list(use.call)

    def _needs_gate(self, symbol: str) -> bool:
        entries = self._dependencies.on[symbol]
        return (
            symbol in self.relays
            or is_serial(self._symbols.resources[symbol])
            or not all(map(self._is_checked_by_a_read, entries))
        )

    def _is_checked_by_a_read(self, entry: Mention) -> bool:
        """The dependant reads the resource whenever 2.0 would fetch it, which fails just the same if it is missing."""
        owner = str(entry.owner)
        if entry.tests or (entry.loops and not entry.varies_by_item and self._dependencies.on[owner]):
            return False
        enabled = conjuncts(self._symbols.part(entry.target, "condition", True), self._dependencies.asks_while(owner))
        return any(
            read.target == entry.target and read.loops == entry.loops and conjuncts(*read.tests) <= enabled
            for read in self._reads_by[owner]
        )

    def _rewired(self, symbol: str, resource: Resource) -> Resource:
        """Order passes through an existing resource, so its dependants and readers take over what it waited for."""
        if "dependsOn" not in resource and not self._reads_by[symbol]:
            return resource
        gone = {entry.path[-1]: entry.target for entry in self._dependencies.of[symbol] if self._is_gone(entry.target)}
        waits: list[Any] = []
        for position, text in enumerate(resource.get("dependsOn", ())):
            waits += self._dependencies.inherited_from(gone[position]) if position in gone else [text]
        named = {entry.target for entry in self._dependencies.of[symbol] if not entry.tests}
        for read in self._reads_by[symbol]:
            if (target := self._dependencies.waits_for(read)) not in named:
                waits += self._dependencies.inherited_from(target)
        if waits == resource.get("dependsOn", []):
            return resource
        return resource | {"dependsOn": list(dict.fromkeys(waits))} if waits else without(resource, "dependsOn")

    def _is_gone(self, target: Target) -> bool:
        return target.symbol in self._existing and target.symbol not in self._gated

    def _gate(self, symbol: str, resource: Resource) -> Resource:
        resource_id = self._symbols.id_of(Target(symbol))
        arguments: dict[str, tuple[str, Any]] = {
            "id": ("securestring" if self._level.facts.may_be_secret(resource_id) else "string", resource_id)
        }
        declared_version = version = to_expression(resource["apiVersion"])
        if type(version) is not str:
            arguments["apiVersion"], version = ("string", resource["apiVersion"]), call("parameters", "apiVersion")

        def read(options: tuple[Expr, ...]) -> Expr:
            if any(type(option) is not str and option != declared_version for option in options):
                raise Problem(
                    "ARM110", f"'{symbol}' is read with a computed API version or 'Full'", "write that argument out"
                )
            given = (version if option == declared_version else option for option in options or (declared_version,))
            return call("reference", call("parameters", "id"), *given)

        def is_needed(output: str, reads: list[Mention]) -> Expr:
            if (test := self._dependencies.demand(symbol, reads)) == TRUE:
                return test
            arguments[name := f"{output}IsRead"] = ("bool", to_value(test))
            return call("parameters", name)

        relay = self.relays.get(symbol)
        outputs = relay.outputs(read, is_needed) if relay else {}
        if not relay or not relay.always_reads:
            outputs["exists"] = {"type": "bool", "value": negate(call("empty", read((declared_version, "full"))))}
        demand = self._dependencies.demand(symbol, [*self._dependencies.on[symbol], *self._late_reads[symbol]])
        return helper_deployment(
            self._level.template,
            "read" if symbol in self.relays else "check",
            symbol,
            f"Reads the existing resource '{symbol}', and fails if it is missing.",
            arguments,
            outputs=outputs,
            condition=all_in_turn(condition_of(resource), any_of([demand, self._has_later_batch(symbol)])),
            copy=resource.get("copy"),
            depends_on=resource.get("dependsOn", ()),
        )

    def _has_later_batch(self, symbol: str) -> Expr:
        """In a serial loop each batch waits for the one before, and that is a mention too."""
        if not is_serial(self._symbols.resources[symbol]):
            return FALSE
        copy = self._symbols.resources[symbol]["copy"]
        size, last = to_expression(copy.get("batchSize", 1)), call("sub", to_expression(copy["count"]), 1)
        has_batches = TRUE if self._symbols.facts.constant(size) else call("greater", size, 0)
        return all_in_turn(has_batches, call("less", call("div", COPY_INDEX, size), call("div", last, size)))
