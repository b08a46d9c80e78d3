"""Moves a resource or an output into a helper deployment, so that its late calls start late enough."""

from collections import defaultdict
from typing import Any, NamedTuple

from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention, happens
from armnorm.analysis.symbols import Target
from armnorm.diagnostics import Path, Problem, has_errors
from armnorm.expressions.access import Use, only_members, replace_uses
from armnorm.expressions.bindings import COPY_INDEX, Loop, fresh_name, has_free_lambda_variable
from armnorm.expressions.names import ANY, LATE, functions
from armnorm.expressions.nodes import NULL, TRUE, Call, Expr, all_in_turn, any_of, call, get, named_by, negate
from armnorm.expressions.values import to_value
from armnorm.rewriting.context import Context
from armnorm.rewriting.helper_deployments import helper_deployment, helper_output, slug
from armnorm.rewriting.relays import Relay
from armnorm.template.structure import Resource, without

_OF_THE_PARENT = functions("parameters", "variables", "deployment", "resourceGroup", "copyIndex") | LATE
_READ_IN_A_MODULE = "pass the value to a module that deploys the parent"


class LateCall(NamedTuple):
    """A call that has to wait for the mention's target, if `when` holds."""

    mention: Mention
    when: Expr = TRUE


class Move:
    """Moves one resource or output. What it takes from this template goes with it, in one secure parameter."""

    def __init__(self, level: Level, context: Context, late_calls: list[LateCall]) -> None:
        self._dependencies, self._symbols, self._context = level.dependencies, level.symbols, context
        self._level, self._template = level, level.template
        self._late_calls = late_calls
        self._by_call: dict[Call, list[LateCall]] = defaultdict(list)
        for each in late_calls:
            if each.mention.use:
                self._by_call[each.mention.use.call].append(each)
        self._made: set[Call] = set()
        self._passed: dict[tuple[Expr, Loop | None], str] = {}

    def resource(self, symbol: str, relay: Relay) -> Resource:
        resource, path = self._level.resources[symbol], ("resources", symbol)
        inner = without(resource, "condition", "copy", "dependsOn")
        inner = self._moved(inner, path)
        own_id = self._symbols.id_of(Target(symbol))
        outputs = relay.outputs(
            lambda options: call("reference", *(self._localized(arg, path) for arg in (own_id, *options))),
            lambda name, reads: self._pass(f"{name}IsRead", self._dependencies.demand(symbol, reads)),
        )
        return self._helper("deploy", symbol, resource, resources=[inner], outputs=outputs, copy=resource.get("copy"))

    def output(self, name: str, symbol: str) -> tuple[Resource, dict[str, Any]]:
        output = self._template["outputs"][name]
        is_secure = self._level.types.outputs[name].holds_secret
        moved = self._moved(output, ("outputs", name))
        read = helper_output(symbol, "result", secure=is_secure)
        if "copy" in moved:
            inner = {"type": "array", "copy": moved["copy"]}  # A secure one has been boxed by now, or is refused.
        else:  # In an object, any value can pass, also null.
            inner = {"type": "secureObject" if is_secure else "object", "value": {"value": moved.get("value")}}
            read = get(read, "value")
        helper = self._helper("read", symbol, output, outputs={"result": inner})
        return helper, without(output, "copy") | {"value": read}

    def _is_unsure(self, late: LateCall) -> bool:
        """It waits only for some parameters. Always waiting could close a cycle or wake an empty loop's `dependsOn`."""
        read = late.mention
        is_named = any(
            entry.target.symbol == read.target.symbol and not entry.tests
            for entry in self._dependencies.of.get(str(read.owner), ())
        )
        is_guarded = bool(read.use and read.use.tests)
        if self._symbols.loop(read.target.symbol):
            in_a_property_loop = any(not loop.takes_bare_index for loop in read.loops)
            return late.when != TRUE or (not is_named and (is_guarded or in_a_property_loop))
        return late.when != TRUE or bool(read.owner and is_guarded and not is_named)

    def _helper(self, verb: str, symbol: str, holder: dict[str, Any], **parts: Any) -> Resource:
        waits = list(holder.get("dependsOn", ()))
        for read, when in self._late_calls:
            target = self._dependencies.waits_for(read) if read.owner else Target(read.target.symbol)
            try:
                declared = self._symbols.resources[target.symbol]
                if read.owner in self._symbols.deployed_ancestors(target.symbol):
                    raise Problem(
                        "ARM112",
                        f"in 1.0, listing '{target.symbol}' would wait for its parent, the caller",
                        _READ_IN_A_MODULE,
                    )
                if read.use and read.use.call not in self._made and not has_errors(self._context.diagnostics):
                    raise Problem("ARM112", f"the call to '{target.symbol}' stands inside another read, or holds one")
                if self._is_unsure(LateCall(read, when)):
                    continue
                waits += (
                    self._dependencies.inherited_from(target)
                    if declared.get("existing")
                    else [to_value(target.spelled())]
                )
            except Problem as problem:
                self._context.diagnostics.append(problem.at(read.path))
        names = ", ".join(dict.fromkeys(f"'{read.target.symbol}'" for read, _ in self._late_calls))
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

    def _late_call(self, use: Use, path: Path, inner_loops_start: int) -> Expr:
        """A read makes the helper wait only while it is evaluated. `dependsOn` would also fetch what 2.0 skips."""
        node, calls = use.call, self._by_call[use.call]
        self._made.add(node)
        for late in calls:
            target = late.mention.target
            declared = self._symbols.resources[target.symbol]
            if self._is_unsure(late) or (declared.get("existing") and is_serial(declared)):
                state = call("tryGet", call("reference", target.spelled()), "provisioningState")
                tests = (*use.tests, late.when, self._symbols.part(target, "condition", True))
                self._pass_guarded("waitsFor", Use(state, (), tests), path, inner_loops_start)
        named = self._symbols.id_of(calls[0].mention.target) if self._symbols.find(node.args[0]) else node.args[0]
        inner = call(node.name, *(self._localized(arg, path) for arg in (named, *node.args[1:])))
        if (is_late := any_of(late.when for late in calls)) == TRUE:
            return inner
        early = self._pass_guarded(
            node.name, use._replace(tests=(*use.tests, negate(is_late))), path, inner_loops_start
        )
        return call("if", self._localized(is_late, path), inner, early)

    def _localized(self, expression: Expr, path: Path) -> Expr:
        """`expression`, as the inner template has to write it."""
        own_loop = self._symbols.loop(str(path[1])) if path[0] == "resources" else None
        inner_loops_start = 1 if own_loop else 0

        def localize(use: Use) -> Expr:
            node = use.call
            if node in self._by_call:
                return self._late_call(use, path, inner_loops_start)
            if own_loop and own_loop.owns(node):
                offset = [self._localized(arg, path) for arg in node.args if type(arg) is not str]
                index = self._pass("index", COPY_INDEX)
                return call("add", index, *offset) if offset else index
            if node.name == "copyIndex":
                return Call(node.name, tuple(self._localized(arg, path) for arg in node.args))
            if node.name in ("parameters", "variables") and named_by(node, node.name):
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
        value = only_members(node, [use.keys]) if node.name in ("deployment", "resourceGroup") else node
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
