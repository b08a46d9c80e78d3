"""Answers `reference()` calls through the outputs of a helper, and shows in history nothing that was not there."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention
from armnorm.analysis.symbols import Symbols, Target
from armnorm.analysis.types import Schema
from armnorm.diagnostics import Problem
from armnorm.expressions.access import only_members
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import LIST
from armnorm.expressions.nodes import TRUE, Call, Expr, call, get
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression, to_value
from armnorm.rewriting.helper_deployments import helper_deployment, helper_output, slug
from armnorm.template.structure import Resource, is_deployment, lower_keys, without
from armnorm.template.walk import loop_of, sites_in, with_sites


class Relay:
    """Stands in for one resource. Any member may be a secret, so the outputs are secure.

    Only what one of this template's own deployments returns is in the history already.
    """

    def __init__(self, symbols: Symbols, symbol: str, reads: Iterable[Mention]) -> None:
        self._version = symbols.part(Target(symbol), "apiVersion")
        self._is_secure = not is_in_history(symbols.resources[symbol])
        self._reads: dict[tuple[Expr, ...], list[Mention]] = defaultdict(list)
        for read in reads:
            self._reads[read.use.call.args[1:] if read.use else ()].append(read)
        self._names: dict[tuple[Expr, ...], str] = {}
        for options in self._reads:
            self._names[options] = fresh_name("full" if options[1:] else "properties", self._names.values())

    @property
    def always_reads(self) -> bool:
        return any(map(self._has_own_version, self._reads))

    def outputs(
        self, read: Callable[[tuple[Expr, ...]], Expr], is_needed: Callable[[str, list[Mention]], Expr]
    ) -> dict[str, Any]:
        """`read` gives the helper's own `reference()` call, from the arguments that followed the symbol.

        Another API version than the declared one may not suit the resource, so it is used only if `is_needed`.
        """
        outputs = {}
        for options, name in self._names.items():
            reads = self._reads[options]
            value = only_members(read(options), [each.use.keys for each in reads if each.use])
            if not self._has_own_version(options) and (test := is_needed(name, reads)) != TRUE:
                value = call("if", test, value, call("createObject"))
            outputs[name] = {"type": "secureObject" if self._is_secure else "object", "value": value}
        return outputs

    def _has_own_version(self, options: tuple[Expr, ...]) -> bool:
        return options[:1] in ((), (self._version,))

    def answer(self, read: Call, target: Target) -> Expr:
        options = read.args[1:]
        if options not in self._names:
            raise Problem("ARM110", "cannot tell which resource this reads")
        return helper_output(target.spelled(), self._names[options], secure=self._is_secure)


def is_in_history(resource: Resource) -> bool:
    return is_deployment(resource) and not resource.get("existing")


def with_outputs_shown(before: Level, after: Level) -> Level:
    """arm-ttk blocks a `list*` call in an output, and reading a secure output takes one.

    So a plain output that gained such a call gets its value from one more helper. That shows only what it shows itself.
    """
    listing = [{str(site.path[1]) for site in level.sites(LIST, ["outputs"])} for level in (before, after)]
    groups: dict[Expr, dict[str, Schema]] = defaultdict(dict)
    for name, output in after.template["outputs"].items() if (gained := listing[1] - listing[0]) else ():
        if name in gained and not after.types.outputs[name].holds_secret:
            groups[condition_of(output)][name] = output
    for condition, outputs in groups.items():
        symbol = fresh_name("outputs", lower_keys(after.resources))
        keys: dict[str, str] = {}
        values: dict[str, Any] = {}
        for name, output in outputs.items():
            keys[name] = fresh_name(slug(name), {"copy", *map(str.lower, keys.values())})
            member = _as_member(keys[name], output)
            values |= {"copy": values.get("copy", []) + member["copy"]} if "copy" in member else member
        read = helper_output(symbol, "values")
        shown = {name: without(output, "copy") | {"value": get(read, keys[name])} for name, output in outputs.items()}
        helper = helper_deployment(
            after.template,
            "show",
            symbol,
            "Returns the values of outputs that are made from the secure outputs of a helper.",
            {"values": ("secureObject", values)},
            outputs={"values": {"type": "object", "value": call("parameters", "values")}},
            condition=condition,
        )
        after = after.with_entries("resources", {symbol: helper}).with_entries("outputs", shown)
    return after


def _as_member(key: str, output: Schema) -> dict[str, Any]:
    """An object that holds an output's value under `key`. The output's loop becomes a property loop."""
    if not (loop := loop_of(output)):
        return {key: to_value(to_expression(output.get("value")))}  # As JSON, a key `copy` would start a loop.
    each, renamed = [output["copy"].get("input")], []
    for written, path, is_key in sites_in(each):
        node = loop.at(call("copyIndex", key), to_expression(written))
        renamed.append((unparse(node) if is_key else to_value(node), path, is_key))
    return {"copy": [{"name": key, "count": output["copy"]["count"], "input": with_sites(each, renamed)[0]}]}
