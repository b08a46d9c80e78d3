"""Keeps a `list*` call waiting until the existing resource that it names has been created.

    site, which calls listKeys('store'), where `store` is existing and depends on a module
    ->   a deployment that depends on the module, and holds `site`

1.0 makes the call at the start of a deployment, whatever the caller depends on. A secret may not travel through
a plain output, so the caller itself moves into a deployment that starts late enough.
"""

from collections import defaultdict
from typing import Any

from armnorm.analysis.facts import condition_of, levels_of
from armnorm.analysis.mentions import Dependencies, Mention, happens, is_serial, read_mention, reads_of
from armnorm.analysis.reads import READ_NEEDLES, READING_SECTIONS, is_list, is_read
from armnorm.analysis.symbols import Symbols, Target
from armnorm.analysis.types import SECURE_TYPES
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Use, only_members, replace_uses, uses_in
from armnorm.expressions.bindings import COPY_INDEX, Loop, fresh_name, has_free_lambda_variable
from armnorm.expressions.nodes import NULL, TRUE, Call, Expr, all_in_turn, call, get, named_by
from armnorm.expressions.syntax import parse, unparse
from armnorm.expressions.values import to_json
from armnorm.rewriting.context import Context, transform
from armnorm.rewriting.helper_deployments import Relay, helper_deployment, helper_output, slug
from armnorm.rewriting.quoted_text import with_quoted_text_hoisted
from armnorm.rewriting.targets import with_ids_as_symbols
from armnorm.template.structure import Resource, Template, without
from armnorm.template.walk import sites_in, sites_in_resource

_READ_IN_A_MODULE = "pass the value to a module that deploys the parent"


@transform
def delay_list_calls(template: Template, context: Context) -> Template:
    resources = template["resources"]
    if type(resources) is not dict or not any(
        r.get("existing") and (r.get("dependsOn") or is_serial(r) or levels_of(r) > 1) for r in resources.values()
    ):
        return template
    symbols = Symbols(template)
    late, moved = set(Dependencies(symbols).delayed), list[str]()
    while late:  # A caller that moves is no longer in this template, so its own keys become late too.
        callers = dict.fromkeys(read.owner for read in _late_calls(symbols, context, late))
        if not (new := [symbol for symbol in callers if symbol is not None and symbol not in late]):
            break
        late.update(new)
        moved += new
        symbols = Symbols(with_ids_as_symbols(symbols, context, new, lambda symbol: True))
    if not late or not _late_calls(symbols, context, late):
        return template

    relays = _relays(symbols, context, moved)

    def answer(use: Use) -> Expr:
        target = None if is_list(use.call) else symbols.read_target(use.call)
        return (
            relays[target.symbol].answer(use.call, target.spelled()) if target and target.symbol in relays else use.call
        )

    def through_relays(expression: Expr, path: Path) -> Expr:
        return replace_uses(expression, is_read, answer)

    calls: dict[Path, list[Mention]] = defaultdict(list)
    for read in _late_calls(symbols, context, late):
        calls[read.path[:2]].append(read)
    symbols = Symbols(context.rewrite(symbols.template, READ_NEEDLES, through_relays, READING_SECTIONS))
    dependencies = Dependencies(symbols)
    result = {section: dict(symbols.template[section]) for section in READING_SECTIONS if section in template}
    for (section, name), reads in calls.items():
        move = _Move(dependencies, context, reads)
        if section == "resources":
            result["resources"][name] = move.resource(str(name), relays[str(name)])
        else:
            helper = fresh_name(f"{name}::output", {symbol.lower() for symbol in result["resources"]})
            result["resources"][helper], result["outputs"][name] = move.output(str(name), helper)
    return symbols.template | result


def _late_calls(symbols: Symbols, context: Context, late: set[str]) -> list[Mention]:
    """The `list*` calls to late resources, and the reads of their children by id, which wait for the parent."""
    calls = [read for read in reads_of(symbols, context.walker, late) if read.use and is_list(read.use.call)]
    for text, path, _ in context.walker.sites(symbols.template, READ_NEEDLES, READING_SECTIONS):
        for use in uses_in(parse(text), is_read):
            parents = [match for match in symbols.all_ids.ancestors(use.call.args[0]) if match.key in late]
            for match in parents if parents and not symbols.declares(use.call.args[0]) else ():
                if path[:2] != ("resources", match.key):
                    calls.append(
                        read_mention(symbols, Target(match.key, match.item if match.is_certain else None), use, path)
                    )
    return calls


def _relays(symbols: Symbols, context: Context, moved: list[str]) -> dict[str, Relay]:
    reads: dict[str, list[Mention]] = {symbol: [] for symbol in moved}
    for read in reads_of(symbols, context.walker, reads):
        if read.use and not is_list(read.use.call):
            reads[read.target.symbol].append(read)
    return {symbol: Relay(symbols, reads[symbol]) for symbol in moved}


class _Move:
    """Moves one resource or output. What it takes from this template goes with it, in one secure parameter."""

    def __init__(self, dependencies: Dependencies, context: Context, late_calls: list[Mention]) -> None:
        self._dependencies, self._symbols, self._context = dependencies, dependencies.symbols, context
        self._template = self._symbols.template
        self._late_calls = late_calls
        self._late_reads = {read.use.call: read for read in late_calls if read.use}
        self._passed: dict[tuple[Expr, Loop | None], str] = {}

    def resource(self, symbol: str, relay: Relay) -> Resource:
        resource, path = self._symbols.resources[symbol], ("resources", symbol)
        inner = without(resource, "condition", "copy", "dependsOn")
        inner = self._context.walker.rewrite_part(
            inner, 2, sites_in_resource(inner, path, self._template), self._localized
        )
        own_id = self._symbols.id_of(Target(symbol))
        outputs = relay.outputs(
            lambda options: call("reference", *(self._localized(arg, path) for arg in (own_id, *options)))
        )
        return self._helper("deploy", symbol, resource, resources=[inner], outputs=outputs, copy=resource.get("copy"))

    def output(self, name: str, symbol: str) -> tuple[Resource, dict[str, Any]]:
        output = self._template["outputs"][name]
        inner = without(output, "condition", "metadata")
        inner = self._context.walker.rewrite_part(inner, 2, sites_in(inner, ("outputs", name)), self._localized)
        read = helper_output(symbol, "result", secure=output.get("type") in SECURE_TYPES)
        return self._helper("read", symbol, output, outputs={"result": inner}), without(output, "copy") | {
            "value": unparse(read)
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
                waits += self._dependencies.inherited_from(target) if leaves_no_trace else [to_json(target.spelled())]
            except Problem as problem:
                self._context.diagnostics.append(problem.at(read.path))
        names = ", ".join(dict.fromkeys(f"'{read.target.symbol}'" for read in self._late_calls))
        passed = {key: to_json(node) for (node, loop), key in self._passed.items() if not loop}
        for (node, loop), key in self._passed.items():
            if loop:
                each = unparse(loop.at(call("copyIndex", key), node))
                passed.setdefault("copy", []).append({"name": key, "count": to_json(loop.size), "input": each})
        helper = helper_deployment(
            self._template,
            verb,
            symbol,
            f"Starts once {names} can be listed. The parent would make that call before anything is deployed.",
            {"parent": ("secureObject", passed)} if passed else {},
            condition=condition_of(holder),
            depends_on=waits,
            **parts,
        )
        properties = helper["properties"]
        properties["template"] = with_quoted_text_hoisted(properties["template"], self._context.walker)
        return helper

    def _is_paced(self, read: Mention) -> bool:
        """The call names an item of a serial loop of existing resources, and so follows the earlier batches."""
        declared = self._symbols.resources[read.target.symbol]
        is_by_symbol = read.use is not None and self._symbols.find(read.use.call.args[0]) is not None
        return is_by_symbol and bool(declared.get("existing")) and is_serial(declared)

    def _localized(self, expression: Expr, path: Path) -> Expr:
        """`expression`, as the inner template has to write it."""
        own_loop = self._symbols.loop(str(path[1])) if path[0] == "resources" else None
        inner_loops_start = 1 if own_loop else 0

        def is_parents(node: Call) -> bool:
            return (
                node.name in ("parameters", "variables", "deployment")
                or is_read(node)
                or bool(own_loop and own_loop.owns(node))
            )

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
            if named_by(node, node.name) and not is_read(node):
                return self._pass(str(node.args[0]), node)
            return self._pass_guarded(node.name, use, path, inner_loops_start)

        return replace_uses(expression, is_parents, localize)

    def _pass_guarded(self, name: str, use: Use, path: Path, inner_loops_start: int) -> Expr:
        """The parent evaluates the call up front, so it has to skip it wherever the original did."""
        node, mention = use.call, read_mention(self._symbols, Target(""), use, path)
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
