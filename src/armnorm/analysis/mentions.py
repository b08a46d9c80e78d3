"""Where resources are read or waited for, and under which conditions that happens."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from armnorm.analysis.facts import Facts, condition_of
from armnorm.analysis.reads import READ_NEEDLES, READING_SECTIONS, is_known_up_front, is_read
from armnorm.analysis.symbols import Symbols, Target
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Use, uses_in
from armnorm.expressions.bindings import COPY_INDEX, Loop, fresh_name, lambda_names
from armnorm.expressions.nodes import FALSE, TRUE, Expr, all_in_turn, any_of, branches_of, call, is_call, replace_calls
from armnorm.expressions.syntax import parse
from armnorm.expressions.values import to_expression, to_json
from armnorm.template.structure import Resource
from armnorm.template.walk import Walker, loops_at

_MAX_NEEDLES = 8
_MAX_CONDITIONAL_WAYS = 100
# Stands for the target's own index while the mentioning side's copyIndex() is still in the same expression.
_ITEM = call("item of the target")


class Mention(NamedTuple):
    """A read, or (without `use`) a `dependsOn` entry. It happens for each item of `loops` that passes `tests`."""

    target: Target
    path: Path
    loops: tuple[Loop, ...]
    tests: tuple[Expr, ...]
    use: Use | None = None
    sure_tests: int | None = None  # how many of `tests` can be evaluated in turn without failing; None for all

    @property
    def owner(self) -> str | None:
        """The symbol of the mentioning resource. None for an output."""
        return str(self.path[1]) if self.path[0] == "resources" else None

    @property
    def varies_by_item(self) -> bool:
        parts = (*self.tests, self.target.item or 0)
        return any(loop.counts_in(part) for loop in self.loops for part in parts)


def read_mention(symbols: Symbols, target: Target, use: Use, path: Path) -> Mention:
    condition = condition_of(symbols.template[str(path[0])][path[1]])
    tests, sure, is_past_unknown = [condition] * (condition != TRUE), None, False
    for test in use.tests:
        if not is_known_up_front(test):
            is_past_unknown = True
        elif test != TRUE:
            # A run-time test may be all that keeps a later one from failing.
            if is_past_unknown and sure is None and not symbols.facts.cannot_fail(test):
                sure = len(tests)
            tests.append(test)
    return Mention(target, path, tuple(loops_at(symbols.template, path)), tuple(tests), use, sure)


def needles_for(wanted: Collection[str]) -> Sequence[str]:
    """What an expression that reads one of these resources holds, once `spell_out_targets` has run."""
    is_plain = len(wanted) <= _MAX_NEEDLES and not any(mark in symbol for symbol in wanted for mark in "'{}")
    return [f"'{symbol.lower()}{end}" for symbol in wanted for end in "'["] if is_plain else READ_NEEDLES


def reads_of(symbols: Symbols, walker: Walker, wanted: Collection[str]) -> list[Mention]:
    """The reads, by symbol, of the wanted resources."""
    found = []
    for text, path, _ in walker.sites(symbols.template, needles_for(wanted), READING_SECTIONS):
        for use in uses_in(parse(text), is_read):
            with suppress(Problem):  # spell_out_targets reports these.
                if (target := symbols.read_target(use.call)) and target.symbol in wanted:
                    found.append(read_mention(symbols, target, use, path))
    return found


def happens(loops: Iterable[Loop], test: Expr) -> Expr:
    """Whether `test` holds for some item of the nested `loops`."""
    for loop in reversed(list(loops)):
        if loop.counts_in(test):
            name = fresh_name("i", lambda_names(test))
            each = call("lambda", name, loop.at(call("lambdaVariables", name), test))
            test = call("contains", call("map", call("range", 0, loop.size), each), TRUE)
        else:
            test = all_in_turn(has_items(loop), test)
    return test


def has_items(loop: Loop) -> Expr:
    return (TRUE if loop.size > 0 else FALSE) if type(loop.size) is int else call("greater", loop.size, 0)


class Dependencies:
    """The `dependsOn` graph of one level."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.of: dict[str, list[Mention]] = {symbol: list(self._entries(symbol)) for symbol in symbols.resources}
        self.on: dict[str, list[Mention]] = defaultdict(list)
        for entries in self.of.values():
            for entry in entries:
                self.on[entry.target.symbol].append(entry)

    def _entries(self, symbol: str) -> Iterable[Mention]:
        for position, text in enumerate(self.symbols.resources[symbol].get("dependsOn", ())):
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
            entries = max(len(self.of[symbol]), len(resources[symbol].get("dependsOn", ())))
            return len(named) < entries or is_serial(resources[symbol]) or bool(self.symbols.deployed_ancestors(symbol))

        pending = [symbol for symbol, resource in resources.items() if resource.get("existing")]
        delayed = set(pending := list(filter(waits, pending)))
        while pending:
            for entry in self.on[pending.pop()]:
                if (owner := str(entry.owner)) not in delayed and resources[owner].get("existing"):
                    delayed.add(owner)
                    pending.append(owner)
        return delayed

    def demand(self, symbol: str, mentions: Iterable[Mention]) -> Expr:
        """Whether any of `mentions` happens. For a loop, whether it happens to the item at `copyIndex()`."""
        own_loop = self.symbols.loop(symbol)
        test = any_of(self._reaches(mention, own_loop) for mention in mentions)
        return replace_calls(test, lambda node: COPY_INDEX if node == _ITEM else node)

    def _reaches(self, mention: Mention, own_loop: Loop | None) -> Expr:
        item, loops = mention.target.item, mention.loops
        if own_loop and item is not None and len(loops) == 1 and not mention.tests:
            in_step = loops[0].size == own_loop.size and loops[0].takes_bare_index
            if in_step and Facts.is_own_index(item, loops[0]):
                return TRUE
        test = all_in_turn(*mention.tests[: mention.sure_tests], TRUE if item is None else call("equals", item, _ITEM))
        if mention.use is None and loops and not mention.varies_by_item:
            return all_in_turn(self._is_waited_through(str(mention.owner)), test)
        return happens(loops, test)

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

    def inherited_from(self, target: Target) -> list[str]:
        """The `dependsOn` entries of `target`, as another resource must write them to wait for the same."""
        loop = self.symbols.loop(target.symbol)
        entries = []
        for position, text in enumerate(self.symbols.resources[target.symbol].get("dependsOn", ())):
            node = to_expression(text)
            if not loop or not loop.counts_in(node):
                entries.append(text)
            elif target.item is not None:
                entries.append(to_json(loop.at(target.item, node)))
            else:
                named = [entry.target.symbol for entry in self.of[target.symbol] if entry.path[-1] == position]
                if not named:
                    raise Problem("ARM110", f"cannot tell what each item of '{target.symbol}' waits for")
                entries += named
        return entries


def is_serial(resource: Resource) -> bool:
    return bool(resource.get("copy", {}).get("mode", "").lower() == "serial")


def conjuncts(*tests: Expr) -> set[Expr]:
    """The tests, with each `and` taken apart."""
    return {part for test in tests for part in (conjuncts(*test.args) if is_call(test, "and") else {test})} - {TRUE}
