"""Values as people and JSON see them: secrets masked, and symbolic values spelled out."""

import json
from typing import Any

from armnorm.evaluation.terms import parts_of
from armnorm.evaluation.values import Symbolic, key_value, origins_in, root_of
from armnorm.expressions.names import SPELLING

MASK = "***"
_INPUTS = ("parameter", "sample", "external")
_MAX_DEPTH = 6
_MAX_ITEMS = 3
_MAX_LENGTH = 200


def shown(value: Any) -> Any:
    """Plain JSON. A symbolic value becomes `{"$symbolic": text, "sources": [...]}`."""
    if isinstance(value, dict):
        return {shown_key(key, at): shown(item) for at, (key, item) in enumerate(value.items())}
    if isinstance(value, list):
        return [shown(item) for item in value]
    if isinstance(value, Symbolic):
        return {"$symbolic": spelled(value), "sources": [_source(source) for source in value.sources]}
    return MASK if origins_in(value) else value


def shown_key(key: str, position: int) -> str:
    return f"{MASK}{position}" if origins_in(key_value(key)) else shown_id(key_value(key))


def shown_id(value: Any, kind: str = "") -> str:
    """One string. If a secret went into it, only the resource type `kind` stays."""
    if not origins_in(value):
        return "".join(part if isinstance(part, str) else f"<{spelled(part)}>" for part in parts_of(value))
    if not kind or origins_in(kind):
        return MASK
    return f"{MASK}/providers/{kind}/{MASK}"


def spelled(value: Any, depth: int = _MAX_DEPTH) -> str:
    """An expression that says where a value comes from."""
    if not isinstance(value, Symbolic):
        if isinstance(value, list) and 0 < depth < _MAX_DEPTH and len(value) <= _MAX_ITEMS:  # A short argument.
            return f"[{', '.join(spelled(item, depth - 1) for item in value)}]"
        if isinstance(value, list | dict):
            return "[...]" if isinstance(value, list) else "{...}"
        text = MASK if origins_in(value) else json.dumps(value, ensure_ascii=False)
        return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "..."
    if value.origins > origins_in(list(value.args)) and value.op not in (*_INPUTS, "list", "get"):
        return MASK  # A secure parameter makes the whole of a value secret, also the literal text in it.
    if value.op == "get":
        base, key = value.args
        return spelled(base, depth) + (
            f".{key}" if type(key) is str and key.isidentifier() else f"[{spelled(key, depth - 1)}]"
        )
    if value.op in ("resource", "list"):
        function = "reference" if value.op == "resource" else SPELLING.get(value.args[1], value.args[1])
        return f"{function}({_short(shown_id(value.args[0]))})"
    if value.op in _INPUTS and not origins_in(value.args[0]):
        return f"parameters('{value.args[0]}')"
    args = ", ".join(spelled(arg, depth - 1) for arg in value.args) if depth > 0 else "..."
    return f"{'concat' if value.op == 'text' else SPELLING.get(value.op, value.op)}({args})"


def _short(resource_id: str) -> str:
    return resource_id.rpartition("/providers/")[2]


def _source(source: Symbolic) -> dict[str, str]:
    root = root_of(source)
    path = spelled(source).removeprefix(spelled(root)).removeprefix(".")
    if root.op == "parameter":
        return {"parameter": root.args[0], "path": path}
    return {"resource": shown_id(root.args[0]), **({"action": root.args[1]} if root.op == "list" else {}), "path": path}
