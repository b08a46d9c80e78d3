"""The `dependsOn` graph of one level."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from armnorm.analysis.facts import Facts, condition_of
from armnorm.analysis.graphs import reachable
from armnorm.analysis.mentions import Mention, happens, has_items
from armnorm.analysis.symbols import Symbols, Target
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import COPY_INDEX, Loop
from armnorm.expressions.nodes import TRUE, Expr, all_in_turn, any_of, branches_of, call, replace_calls
from armnorm.expressions.values import to_expression, to_value
from armnorm.template.structure import Resource

_MAX_CONDITIONAL_WAYS = 100
# Stands for the target's own index while the mentioning side's copyIndex() is still in the same expression.
_ITEM = call("item of the target")


class Dependencies:
    def __init__(self, resources: dict[str, Resource], symbols: Symbols) -> None:
        self.symbols = symbols
        self._written = {symbol: resource.get("dependsOn", ()) for symbol, resource in resources.items()}
        self.of: dict[str, list[Mention]] = {symbol: list(self._entries(symbol)) for symbol in symbols.resources}
        self.on: dict[str, list[Mention]] = defaultdict(list)
        for entries in self.of.values():
            for entry in entries:
                self.on[entry.target.symbol].append(entry)

    def hold_for(self, resources: dict[str, Resource], symbols: Symbols) -> bool:
        """`resources` and `symbols` are those of another version of the level."""
        return symbols is self.symbols and all(
            resource.get("dependsOn", ()) is self._written[symbol] for symbol, resource in resources.items()
        )

    def _entries(self, symbol: str) -> Iterable[Mention]:
        for position, text in enumerate(self._written[symbol]):
            for node, tests in branches_of(to_expression(text)):
                with suppress(Problem):  # spell_out_targets reports these.
                    if target := self.symbols.find(node):
                        loop = self.symbols.loop(symbol)
                        path = ("resources", symbol, "dependsOn", position)
                        yield Mention(target, path, (loop,) if loop else (), tests)

    @cached_property
    def delayed(self) -> set[str]:
        """The existing resources that 2.0 fetches at another moment than 1.0 would.

        That is after something has been deployed, or one batch at a time, or without waiting for a deployed parent.
        """
        resources = self.symbols.resources

        def waits(symbol: str) -> bool:
            named = [entry for entry in self.of[symbol] if resources[entry.target.symbol].get("existing")]
            entries = max(len(self.of[symbol]), len(self._written[symbol]))
            if len(named) < entries or is_serial(resources[symbol]):
                return True
            # One that only may be its parent counts too, since it may wait for this one, if only through a read.
            return bool(self.symbols.deployed_ancestors(symbol, certain=False))

        def existing_dependants(symbol: str) -> Iterable[str]:
            return (owner for entry in self.on[symbol] if resources[owner := str(entry.owner)].get("existing"))

        existing = [symbol for symbol, resource in resources.items() if resource.get("existing")]
        return reachable(filter(waits, existing), existing_dependants)

    def demand(self, symbol: str, mentions: Iterable[Mention]) -> Expr:
        """Whether any of `mentions` happens. For a loop, whether it happens to the item at `copyIndex()`."""
        own_loop = self.symbols.loop(symbol)
        test = any_of(self._reaches(mention, own_loop) for mention in mentions)
        return replace_calls(test, lambda node: COPY_INDEX if node == _ITEM else node)

    def asks_while(self, symbol: str) -> Expr:
        """A resource that is off needs nothing to exist. ARM may fetch it all the same, but does not always."""
        return condition_of(self.symbols.resources[symbol])

    def _reaches(self, mention: Mention, own_loop: Loop | None) -> Expr:
        item, loops, owner = mention.target.item, mention.loops, str(mention.owner)
        is_on = TRUE if mention.use else self.asks_while(owner)
        if own_loop and item is not None and len(loops) == 1 and not mention.tests and is_on == TRUE:
            in_step = loops[0].size == own_loop.size and loops[0].takes_bare_index
            if in_step and Facts.is_own_index(item, loops[0]):
                return TRUE
        test = all_in_turn(*mention.tests[: mention.sure_tests], TRUE if item is None else call("equals", item, _ITEM))
        if mention.use or not loops or mention.varies_by_item:
            return happens(loops, all_in_turn(is_on, test))
        through = self._is_waited_through(owner)
        if is_on == TRUE:
            return all_in_turn(through, test)
        by_items = happens(loops, is_on)  # An empty loop has no item to be off, so there its condition does not count.
        is_empty_waited = through != has_items(loops[0])
        return all_in_turn(call("if", has_items(loops[0]), by_items, through) if is_empty_waited else by_items, test)

    def _is_waited_through(self, symbol: str) -> Expr:
        """An empty loop's `dependsOn` counts only when something waits for that loop."""
        ways: list[Expr] = []
        pending: list[tuple[str, tuple[Expr, ...]]] = [(symbol, ())]
        seen = set(pending)
        while pending:
            waiter, tests = pending.pop()
            loop = self.symbols.loop(waiter)
            if (way := all_in_turn(*tests, has_items(loop) if loop else TRUE)) == TRUE:
                return TRUE
            ways.append(way)
            for entry in self.on[waiter] if loop else ():
                if entry.target.item is not None:
                    continue
                if entry.varies_by_item:
                    ways.append(all_in_turn(*tests, happens(entry.loops, all_in_turn(*entry.tests))))
                elif (further := (str(entry.owner), tuple(dict.fromkeys(tests + entry.tests)))) not in seen:
                    seen.add(further)
                    pending.append(further)
            if len(seen) > len(self.of) + _MAX_CONDITIONAL_WAYS:
                raise Problem("ARM110", f"too many conditional dependencies lead to the loop '{symbol}'")
        return any_of(ways)

    def waits_for(self, read: Mention) -> Target:
        """What a reader can name in `dependsOn`: the item that it names there already, or else the whole loop."""
        named = any(entry.target == read.target and not entry.tests for entry in self.of[str(read.owner)])
        return read.target if named else Target(read.target.symbol)

    def inherited_from(self, target: Target) -> list[Any]:
        """The `dependsOn` entries of `target`, as another resource must write them to wait for the same."""
        loop = self.symbols.loop(target.symbol)
        entries = []
        for position, text in enumerate(self._written[target.symbol]):
            node = to_expression(text)
            if not loop or not loop.counts_in(node):
                entries.append(text)
            elif target.item is not None:
                entries.append(to_value(loop.at(target.item, node)))
            else:
                named = [entry.target.symbol for entry in self.of[target.symbol] if entry.path[-1] == position]
                if not named:
                    raise Problem("ARM110", f"cannot tell what each item of '{target.symbol}' waits for")
                entries += named
        return entries


def is_serial(resource: Resource) -> bool:
    """ARM takes a batch size of 0 for none."""
    loop = resource.get("copy", {})
    return bool(loop.get("mode", "").lower() == "serial" and loop.get("batchSize") != 0)
