"""Whether reading a deployed resource back might return a secret that the template sent to it."""

from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.analysis.reads import is_list
from armnorm.analysis.symbols import Symbols
from armnorm.analysis.types import SECURE_TYPES
from armnorm.expressions.access import Keys
from armnorm.expressions.nodes import Call, named_by
from armnorm.structure import is_deployment, property_loops


def may_echo_secret(symbols: Symbols, symbol: str, keys: Keys, *, full: bool) -> bool:
    """`keys` lead from the result of `reference()` to the member that is read."""
    resource = symbols.resources[symbol]
    if is_deployment(resource):  # What a deployment returns is in its history already.
        return False
    sent: Any = resource if full else resource.get("properties")
    for key in keys:
        if type(sent) is not dict or property_loops(sent) or any(name.startswith("[") for name in sent):
            break
        sent = next((value for name, value in sent.items() if name.lower() == key.lower()), None)
    return any(is_list(node) or _may_be_secure(node, symbols.facts) for node in symbols.facts.calls_behind(sent))


def _may_be_secure(node: Call, facts: Facts) -> bool:
    name = named_by(node, "parameters")
    candidates = [facts.parameters.get(name, {})] if name else facts.parameters.values()
    return node.name == "parameters" and any(entry.get("type") in SECURE_TYPES for entry in candidates)
