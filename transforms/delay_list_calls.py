"""Keeps a `list*` call waiting until the existing resource that it names has been created.

    site, which calls listKeys('store'), where `store` is existing and depends on a module
    ->   a deployment that depends on the module, and holds `site`

1.0 makes the call at the start of a deployment, whatever the caller depends on. A secret may not travel through
a plain output, so the caller itself moves into a deployment that starts late enough.
"""

from collections import defaultdict
from typing import Any

from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.facts import condition_of, levels_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention, happens
from armnorm.analysis.reads import is_list, is_read
from armnorm.analysis.symbols import Target
from armnorm.analysis.types import SECURE_TYPES
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Use, only_members, replace_uses, uses_in
from armnorm.expressions.bindings import COPY_INDEX, Loop, fresh_name, has_free_lambda_variable
from armnorm.expressions.names import ANY, READS, functions
from armnorm.expressions.nodes import NULL, TRUE, Call, Expr, all_in_turn, call, get, named_by
from armnorm.expressions.values import to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.helper_deployments import Relay, helper_deployment, helper_output, slug
from armnorm.rewriting.targets import with_ids_as_symbols
from armnorm.template.structure import Resource, without
from armnorm.template.walk import READING_SECTIONS

_OF_THE_PARENT = functions("parameters", "variables", "deployment", "copyIndex") | READS
_READ_IN_A_MODULE = "pass the value to a module that deploys the parent"


@Transform
def delay_list_calls(level: Level, context: Context) -> Level:
    resources = level.resources
    if not level.is_symbolic or not any(
        r.get("existing") and (r.get("dependsOn") or is_serial(r) or levels_of(r) > 1) for r in resources.values()
    ):
        return level
    late, moved = set(level.dependencies.delayed), list[str]()
    while late:  # A caller that moves is no longer in this template, so its own keys become late too.
        callers = dict.fromkeys(read.owner for read in _late_calls(level, late))
        if not (new := [symbol for symbol in callers if symbol is not None and symbol not in late]):
            break
        late.update(new)
        moved += new
        level = with_ids_as_symbols(level, context, new, lambda symbol: True)
    if not late or not _late_calls(level, late):
        return level

    symbols, relays = level.symbols, _relays(level, moved)

    def answer(use: Use) -> Expr:
        target = None if is_list(use.call) else symbols.read_target(use.call)
        return (
            relays[target.symbol].answer(use.call, target.spelled()) if target and target.symbol in relays else use.call
        )

    def through_relays(expression: Expr, path: Path) -> Expr:
        return replace_uses(expression, READS, answer)

    calls: dict[Path, list[Mention]] = defaultdict(list)
    for read in _late_calls(level, late):
        calls[read.path[:2]].append(read)
    level = context.rewrite(level, READS, through_relays, READING_SECTIONS)
    result = {section: dict(level.template[section]) for section in READING_SECTIONS if section in level.template}
    for (section, name), reads in calls.items():
        move = _Move(level, context, reads)
        if section == "resources":
            result["resources"][name] = move.resource(str(name), relays[str(name)])
        else:
            helper = fresh_name(f"{name}::output", {symbol.lower() for symbol in result["resources"]})
            result["resources"][helper], result["outputs"][name] = move.output(str(name), helper)
    return level.with_template(level.template | result)


def _late_calls(level: Level, late: set[str]) -> list[Mention]:
    """The `list*` calls to late resources, and the reads of their children by id, which wait for the parent."""
    symbols = level.symbols
    calls = [read for read in level.reads_of(late) if read.use and is_list(read.use.call)]
    for node, path, *_ in level.sites(READS, READING_SECTIONS):
        for use in uses_in(node, READS):
            parents = [match for match in symbols.all_ids.ancestors(use.call.args[0]) if match.key in late]
            for match in parents if parents and not symbols.declares(use.call.args[0]) else ():
                if path[:2] != ("resources", match.key):
                    calls.append(level.mention(Target(match.key, match.item if match.is_certain else None), use, path))
    return calls


def _relays(level: Level, moved: list[str]) -> dict[str, Relay]:
    reads: dict[str, list[Mention]] = {symbol: [] for symbol in moved}
    for read in level.reads_of(reads):
        if read.use and not is_list(read.use.call):
            reads[read.target.symbol].append(read)
    return {symbol: Relay(level, reads[symbol]) for symbol in moved}


class _Move:
    """Moves one resource or output. What it takes from this template goes with it, in one secure parameter."""

    def __init__(self, level: Level, context: Context, late_calls: list[Mention]) -> None:
        self._dependencies, self._symbols, self._context = level.dependencies, level.symbols, context
        self._level, self._template = level, level.template
        self._late_calls = late_calls
        self._late_reads = {read.use.call: read for read in late_calls if read.use}
        self._passed: dict[tuple[Expr, Loop | None], str] = {}

    def resource(self, symbol: str, relay: Relay) -> Resource:
        resource, path = self._level.resources[symbol], ("resources", symbol)
        inner = without(resource, "condition", "copy", "dependsOn")
        inner = self._moved(inner, path)
        own_id = self._symbols.id_of(Target(symbol))
        outputs = relay.outputs(
            lambda options: call("reference", *(self._localized(arg, path) for arg in (own_id, *options)))
        )
        return self._helper("deploy", symbol, resource, resources=[inner], outputs=outputs, copy=resource.get("copy"))

    def output(self, name: str, symbol: str) -> tuple[Resource, dict[str, Any]]:
        output = self._template["outputs"][name]
        inner = without(output, "condition", "metadata")
        inner = self._moved(inner, ("outputs", name))
        read = helper_output(symbol, "result", secure=output.get("type") in SECURE_TYPES)
        return self._helper("read", symbol, output, outputs={"result": inner}), without(output, "copy") | {
            "value": read
        }

    def _helper(self, verb: str, symbol: str, holder: dict[str, Any], **parts: Any) -> Resource:
        waits = list(holder.get("dependsOn", ()))
        for read in self._late_calls:
            target = self._dependencies.waits_for(read) if read.owner else Target(read.target.symbol)
            try:
                declared = self._symbols.resources[target.symbol]
                if read.owner in self._symbols.deployed_ancestors(target.symbol):
                    raise Problem(
                        "ARM112",
                        f"in 1.0, listing '{target.symbol}' would wait for its parent, the caller",
                        _READ_IN_A_MODULE,
                    )
                leaves_no_trace = declared.get("existing") and (not is_serial(declared) or self._is_paced(read))
                waits += self._dependencies.inherited_from(target) if leaves_no_trace else [to_value(target.spelled())]
            except Problem as problem:
                self._context.diagnostics.append(problem.at(read.path))
        names = ", ".join(dict.fromkeys(f"'{read.target.symbol}'" for read in self._late_calls))
        passed = {key: to_value(node) for (node, loop), key in self._passed.items() if not loop}
        for (node, loop), key in self._passed.items():
            if loop:
                each = to_value(loop.at(call("copyIndex", key), node))
                passed.setdefault("copy", []).append({"name": key, "count": to_value(loop.size), "input": each})
        return helper_deployment(
            self._template,
            verb,
            symbol,
            f"Starts once {names} can be listed. The parent would make that call before anything is deployed.",
            {"parent": ("secureObject", passed)} if passed else {},
            condition=condition_of(holder),
            depends_on=waits,
            **parts,
        )

    def _moved(self, entry: dict[str, Any], path: Path) -> dict[str, Any]:
        section, key = map(str, path)
        alone = self._context.rewrite(self._level.with_section(section, {key: entry}), ANY, self._localized, [section])
        return dict(alone.template[section][key])

    def _is_paced(self, read: Mention) -> bool:
        """The call names an item of a serial loop of existing resources, and so follows the earlier batches."""
        declared = self._symbols.resources[read.target.symbol]
        is_by_symbol = read.use is not None and self._symbols.find(read.use.call.args[0]) is not None
        return is_by_symbol and bool(declared.get("existing")) and is_serial(declared)

    def _localized(self, expression: Expr, path: Path) -> Expr:
        """`expression`, as the inner template has to write it."""
        own_loop = self._symbols.loop(str(path[1])) if path[0] == "resources" else None
        inner_loops_start = 1 if own_loop else 0

        def localize(use: Use) -> Expr:
            node = use.call
            if read := self._late_reads.get(node):
                if self._is_paced(read):  # A read waits as the call did. `dependsOn` would also fetch what 2.0 skips.
                    state = call("tryGet", call("reference", read.target.spelled()), "provisioningState")
                    tests = (*use.tests, self._symbols.part(read.target, "condition", True))
                    self._pass_guarded("waitsFor", Use(state, (), tests), path, inner_loops_start)
                resource_id = self._symbols.id_of(read.target) if self._symbols.find(node.args[0]) else node.args[0]
                return call(node.name, *(self._localized(arg, path) for arg in (resource_id, *node.args[1:])))
            if own_loop and own_loop.owns(node):
                offset = [self._localized(arg, path) for arg in node.args if type(arg) is not str]
                index = self._pass("index", COPY_INDEX)
                return call("add", index, *offset) if offset else index
            if node.name == "copyIndex":
                return Call(node.name, tuple(self._localized(arg, path) for arg in node.args))
            if named_by(node, node.name) and not is_read(node):
                return self._pass(str(node.args[0]), node)
            return self._pass_guarded(node.name, use, path, inner_loops_start)

        return replace_uses(expression, _OF_THE_PARENT, localize)

    def _pass_guarded(self, name: str, use: Use, path: Path, inner_loops_start: int) -> Expr:
        """The parent evaluates the call up front, so it has to skip it wherever the original did."""
        node, mention = use.call, self._level.mention(Target(""), use, path)
        loops = mention.loops[inner_loops_start:]
        varying = loops[0] if loops and loops[0].counts_in(node) else None
        if has_free_lambda_variable(node) or any(loop.counts_in(node) for loop in loops[1:]):
            raise Problem("ARM112", f"{node.name}() varies inside a nested loop, and has to move with a list* call")
        needed = happens(loops[1:] if varying else loops, all_in_turn(*mention.tests[: mention.sure_tests]))
        value = only_members(node, [use.keys]) if node.name == "deployment" else node
        passed = self._pass(name, value if needed == TRUE else call("if", needed, value, NULL), varying)
        return (
            get(passed, COPY_INDEX if varying.takes_bare_index else call("copyIndex", varying.name))
            if varying
            else passed
        )

    def _pass(self, name: str, value: Expr, for_each_item_of: Loop | None = None) -> Expr:
        if (key := (value, for_each_item_of)) not in self._passed:
            # A key named "copy" would be taken for a loop.
            wanted = slug(name) + ("Items" if for_each_item_of else "")
            self._passed[key] = fresh_name(wanted, {"copy", *map(str.lower, self._passed.values())})
        return get(call("parameters", "parent"), self._passed[key])
