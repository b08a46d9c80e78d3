"""What must not pass through the plain parameters and outputs of a helper deployment."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.analysis.level import Level
from armnorm.analysis.reads import is_list
from armnorm.analysis.symbols import Symbols
from armnorm.diagnostics import Problem, Refusal
from armnorm.expressions.access import Keys, uses_in
from armnorm.expressions.names import READS
from armnorm.expressions.nodes import Call, named_by
from armnorm.expressions.values import to_expression
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Resource, Template, is_deployment, module_body, property_loops, resources_in
from armnorm.template.walk import sites_in


def may_echo_secret(level: Level, symbol: str, keys: Keys, *, full: bool) -> bool:
    """Whether the member at `keys`, in the result of `reference()`, may be a secret that this file sent to Azure."""
    pending = [(symbol, keys if full else ("properties", *keys))]
    seen, symbols = set(pending), level.symbols
    while pending:
        symbol, keys = pending.pop()
        resource = level.resources[symbol]
        if is_deployment(resource):  # What a deployment returns is in its history already.
            continue
        if resource.get("existing"):
            if any(
                may_hold_secret(_sent(writer, keys), facts)
                for writer, facts in _writers(level.template, resource["type"])
            ):
                return True
        elif may_hold_secret(sent := _sent(resource, keys), symbols.facts):
            return True
        else:  # What it was sent may be the echo of another resource.
            pending += (new := set(_reads_in(sent, symbols)) - seen)
            seen |= new
    return False


def may_hold_secret(value: Any, facts: Facts) -> bool:
    try:
        return any(is_list(node) or _may_be_secure(node, facts) for node in facts.calls_behind(value))
    except Problem:
        return True


def _sent(resource: Resource, keys: Keys) -> Any:
    sent: Any = resource
    for key in keys:
        if type(sent) is not dict or property_loops(sent) or any(name.startswith("[") for name in sent):
            break
        sent = next((value for name, value in sent.items() if name.lower() == key.lower()), None)
    return sent


def _writers(level: Template, kind: str) -> Iterator[tuple[Resource, Facts]]:
    """The resources of that type which this level or its modules deploy. An existing resource may be one of them."""
    facts = Facts(level)
    for _, resource in resources_in(level):
        if resource.get("type", "").lower() == kind.lower():
            yield resource, facts
        elif body := module_body(resource, level):
            with suppress(Refusal):  # A module that was left as it is has not been normalized yet.
                yield from _writers(normalized(body), kind)


def _reads_in(value: Any, symbols: Symbols) -> Iterator[tuple[str, Keys]]:
    for written, _, _ in sites_in(value):
        for use in uses_in(to_expression(written), READS):
            with suppress(Problem):
                is_full = len(use.call.args) > (1 if use.call.name == "references" else 2)
                keys = () if use.call.name == "references" else use.keys
                if target := symbols.find(use.call.args[0]):
                    yield target.symbol, keys if is_full else ("properties", *keys)
                for match in () if target else symbols.all_ids.matches(use.call.args[0]):
                    yield match.key, keys if is_full else ("properties", *keys)


def _may_be_secure(node: Call, facts: Facts) -> bool:
    name = named_by(node, "parameters")
    return node.name == "parameters" and (name in facts.secret_parameters if name else bool(facts.secret_parameters))
