"""The body of a request. ARM reads all but `properties` into types of its own, and writes those out again."""

from collections.abc import Callable
from typing import Any

from armnorm.evaluation.builtins import apply
from armnorm.evaluation.errors import Failure
from armnorm.evaluation.terms import in_each_branch
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, expect, is_op
from armnorm.template.structure import Resource, without

_NOT_SENT = (
    *("type", "apiVersion", "name", "scope", "subscriptionId", "resourceGroup", "import", "extension"),
    *("condition", "copy", "dependsOn", "comments", "metadata", "resources", "existing", "asserts"),
)
_TEXT_MEMBERS = ("location", "kind", "managedBy")
_SKU = {key.lower(): key for key in ("name", "tier", "size", "family", "model", "capacity")}
_IDENTITIES = ("None", "SystemAssigned", "UserAssigned")


def written_body(resource: Resource) -> dict[str, Any]:
    return without(resource, *_NOT_SENT)


def as_sent(key: str, value: Any, written: Any) -> Any:
    """One member of the body. None leaves it out."""
    if is_op(value, "if"):
        return in_each_branch(value, lambda branch: _as_sent_if_valid(key, branch, written))
    if isinstance(value, Symbolic):
        return value
    if key in _TEXT_MEMBERS:  # A literal is converted, but not the result of an expression.
        return expect(value, str) if isinstance(written, str) else _as_text(value)
    return _READERS[key](expect(value, dict)) if key in _READERS and value is not None else value


def _as_sent_if_valid(key: str, value: Any, written: Any) -> Any:
    """A branch that would fail stays as it is, so that it still counts in a comparison."""
    try:
        return as_sent(key, value, written)
    except Failure:
        return value


def _as_text(value: Any) -> Any:
    if isinstance(value, list | dict):
        raise Failure("expected text, found an array or an object")
    return value if value is None or isinstance(value, str | Symbolic) else apply("format", ["{0}", value])


def _present(holder: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in holder.items() if value is not None}


def _sku(sku: dict[str, Any]) -> dict[str, Any]:
    def member(key: str, value: Any) -> Any:
        if key == "capacity":
            return apply("int", [value]) if isinstance(value, str) else value
        return _as_text(value) if key in _SKU else value

    spelled = {_SKU.get(key.lower(), key) if type(key) is str else key: value for key, value in _present(sku).items()}
    return {key: member(key, value) for key, value in spelled.items()}


def _identity(identity: dict[str, Any]) -> dict[str, Any]:
    identity = {"type" if key.lower() == "type" else key: value for key, value in _present(identity).items()}
    if isinstance(kinds := identity.get("type"), str):
        asked = kinds.lower().replace(" ", "").split(",")
        known = [kind for kind in _IDENTITIES if kind.lower() in asked]
        identity["type"] = carrying_secrets_of(kinds, ", ".join(known)) if len(known) == len(asked) else kinds
    return identity


_READERS: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "tags": lambda tags: {name: _as_text(value) for name, value in tags.items()},
    "sku": _sku,
    "identity": _identity,
    "plan": _present,
    "extendedLocation": _present,
}
