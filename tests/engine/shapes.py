"""Finds the run-time properties that a template reads, so that the in-memory Azure can return them."""

import re
from contextlib import suppress

from tests.engine.adapt import is_expression, parse

OTHER_GROUP = "/subscriptions/00000000-0000-0000-0000-000000000002/resourceGroups/other"
TAKES_ARRAY = {"map", "filter", "first", "last", "join", "concat", "flatten", "toobject", "reduce", "sort"}
TAKES_OBJECT = {"items", "objectkeys", "mapvalues"}


def text_of(node: tuple) -> str | None:
    return node[0][1:-1] if len(node) == 1 and node[0][0] == "'" else None


def resource_type(node: tuple, symbols: dict) -> str:
    """The type of the resource that the first argument of reference() or list*() names, or '*'."""
    name = text_of(node) or (node[0] == "format" and text_of(node[1][0])) or ""
    if name.split("[")[0] in symbols:
        return symbols[name.split("[")[0]].get("type", "*").lower()
    if node[0].lower().endswith("resourceid"):
        for argument in node[1]:
            if re.fullmatch(r"\w+(\.\w+)+/[\w/]+", text_of(argument) or ""):
                return text_of(argument).lower()
    return "*"


def read_by(node: tuple, symbols: dict) -> tuple[str, list] | None:
    """The shape key and property path that `node` reads from a resource, if it reads one."""
    if len(node) == 1 or not node[1]:
        return None
    name, arguments, accessors = node[0].lower(), node[1], node[2]
    steps = [a if isinstance(a, str) else text_of(a) or 0 for a in accessors]
    if name == "tryget" and (inner := read_by(arguments[0], symbols)):
        return inner[0], inner[1] + [text_of(a) or 0 for a in arguments[1:]] + steps
    if name == "reference":
        return resource_type(arguments[0], symbols), ([] if len(arguments) > 2 else ["properties"]) + steps
    if name.startswith("list") and "." not in name:
        return "list:" + resource_type(arguments[0], symbols), steps
    return None


def grow(shape: object, path: list, leaf: object) -> object:
    if not path:
        return leaf if shape is None or isinstance(shape, str) else shape
    if path[0] == 0:
        return [grow(shape[0] if isinstance(shape, list) and shape else None, path[1:], leaf)] * 2
    shape = dict(shape) if isinstance(shape, dict) else {}
    key = next((k for k in shape if k.lower() == path[0].lower()), path[0])
    shape[key] = grow(shape.get(key), path[1:], leaf)
    return shape


def runtime_shapes(template: dict) -> dict:
    """Per resource type, a value that has every property the template reads; '@@' stands for the resource."""
    reads = []

    def in_expression(node: tuple, symbols: dict, wanted: str) -> None:
        if len(node) == 1:
            return
        if read := read_by(node, symbols):
            reads.append((*read, wanted))
        name = node[0].lower()
        for i, child in enumerate([*node[1], *(a for a in node[2] if not isinstance(a, str))]):
            passes_on = not node[2] and (name == "coalesce" or (name == "if" and i))
            first = (
                "array"
                if name in TAKES_ARRAY - {"concat"}
                else "object"
                if name in TAKES_OBJECT
                else "bool"
                if name in ("if", "not")
                else ""
            )
            in_expression(child, symbols, wanted if passes_on else first if i == 0 else "")

    def in_value(value: object, symbols: dict, wanted: str = "") -> None:
        if isinstance(value, dict):
            if "$schema" in value and "resources" in value:
                symbols = value["resources"] if isinstance(value["resources"], dict) else {}
            declared = "object" if "$ref" in value else str(value.get("type", "")).lower()
            for key, child in value.items():
                in_value(child, symbols, declared if key == "value" else "")
        elif isinstance(value, list):
            for child in value:
                in_value(child, symbols)
        elif is_expression(value) and re.search(r"(?i)reference\s*\(|list", value):
            with suppress(IndexError):
                in_expression(parse(value), symbols, wanted)

    in_value(template, {})
    shapes = {"*": {"properties": {"marker": "marker-@@"}}, "list:*": {}}
    for anywhere in (True, False):
        for key, path, wanted in reads:
            if key.endswith("*") == anywhere and path and path[0] != 0:
                name = str(path[-1])
                text = f"s3cr3t-{name}-@@" if key.startswith("list:") else f"{name}-@@"
                if re.search(r"^id$|ResourceId$", name):
                    text = f"{OTHER_GROUP}/providers/Example.Provider/things/{text}/parts/part"
                if re.search(r"(principal|client|tenant|subscription|object|app)Id$", name, re.I):
                    text = f"@@-0000-0000-0000-{len(name):012}"
                if name == "type" and len(path) > 2:
                    text = "Example.Provider/things@@"
                leaf = {"array": [], "object": {}, "int": 7, "bool": True}.get(wanted, text)
                shapes[key] = grow(shapes.get(key, shapes["list:*" if key.startswith("list:") else "*"]), path, leaf)
    return shapes
