"""What must not pass through the plain parameters and outputs of a helper deployment."""

from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.analysis.reads import is_list
from armnorm.analysis.symbols import Symbols
from armnorm.analysis.types import SECURE_TYPES
from armnorm.expressions.access import Keys
from armnorm.expressions.nodes import Call, named_by
from armnorm.structure import is_deployment, property_loops


def may_echo_secret(symbols: Symbols, symbol: str, keys: Keys, *, full: bool) -> bool:
    """Whether the member at `keys`, in the result of `reference()`, may be a secret that the template sent."""
    resource = symbols.resources[symbol]
    if is_deployment(resource):  # What a deployment returns is in its history already.
        return False
    sent: Any = resource if full else resource.get("properties")
    for key in keys:
        if type(sent) is not dict or property_loops(sent) or any(name.startswith("[") for name in sent):
            break
        sent = next((value for name, value in sent.items() if name.lower() == key.lower()), None)
    return may_hold_secret(sent, symbols.facts)


def may_hold_secret(value: Any, facts: Facts) -> bool:
    return any(is_list(node) or _may_be_secure(node, facts) for node in facts.calls_behind(value))


def _may_be_secure(node: Call, facts: Facts) -> bool:
    name = named_by(node, "parameters")
    candidates = [facts.parameters.get(name, {})] if name else facts.parameters.values()
    return node.name == "parameters" and any(entry.get("type") in SECURE_TYPES for entry in candidates)
