"""The empty deployment by whose name Microsoft credits an offer's usage to its publisher."""

import re
from typing import Any

from armnorm.diagnostics import Path, Problem, Refusal, diagnostic
from armnorm.expressions.nodes import Expr, map_children
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.marketplace.contents.scope import Scope, Steps
from armnorm.marketplace.contents.values import texts_of
from armnorm.template.normalizing import normalized
from armnorm.template.structure import (
    DEPLOYMENT_TYPE,
    Resource,
    Template,
    deployment_properties,
    lower_keys,
    module_body,
    resources_in,
    with_value,
)

_SUFFIX = "-partnercenter"
_GUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_IN_A_GROUP = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"


def deployment_name(tracking_id: str) -> str:
    """Raises `ValueError` for what is neither a GUID nor a whole name."""
    if guid := re.fullmatch(rf"({_GUID})(?:{_SUFFIX})?", given := tracking_id.strip(), re.IGNORECASE):
        return f"pid-{guid[1]}{_SUFFIX}"
    if not re.fullmatch(r"pid-[A-Za-z0-9][A-Za-z0-9_.-]{0,59}", given):
        raise ValueError("give the id as Partner Center shows it, pid-GUID-partnercenter, or its GUID alone")
    return given


def with_tracking(document: Template, name: str) -> Template:
    """`document` itself, if it has that deployment already."""
    level = normalized(document)
    if any(deployment_properties(each) and each.get("name") == name for _, each in resources_in(level)):
        return document
    try:
        if path := _to_correct(level):
            old = level["resources"][path[1]]["name"]
            return dict(with_value(_renamed(level, old, name, level), (*path, "name"), name))
    except Problem as problem:
        raise Refusal([problem.at(("resources",))]) from None
    resources, added = level.get("resources", []), _tracking_deployment(level, name)
    if type(resources) is list:
        return level | {"resources": [*resources, added]}
    symbol = "usageAttribution"
    while symbol.lower() in lower_keys(resources):
        symbol += "_"
    return level | {"resources": resources | {symbol: added}}


def _to_correct(level: Template) -> Path | None:
    """Several ids without the suffix are the publisher's own counters, and a deployment with resources is no id."""
    scope = Scope(level, "", None, Steps())
    names = {
        path: [each.pattern.lower() for each in texts_of(scope.value(resource["name"]))]
        for path, resource in resources_in(level)
        if len(path) == 2 and "name" in resource and _is_empty_deployment(resource)
    }
    ids = [path for path, texts in names.items() if any(text.startswith("pid-") for text in texts)]
    marked = [path for path in ids if any(text.endswith(_SUFFIX) for text in names[path])]
    if marked[1:]:
        message = "two deployments are named like the tracking id"
        raise Refusal([diagnostic("ARM509", message, (*marked[1], "name"), "remove all but one")])
    return marked[0] if marked else ids[0] if len(ids) == 1 else None


def _is_empty_deployment(resource: Resource) -> bool:
    body = deployment_properties(resource).get("template")
    return type(body) is dict and not lower_keys(body).get("resources") and "copy" not in resource


def _renamed(data: Any, old: str, new: str, level: Template, *, is_dependency: bool = False) -> Any:
    """Whatever waits for the deployment, or reads it, follows it to its new name."""
    if type(data) is list:
        return [_renamed(item, old, new, level, is_dependency=is_dependency) for item in data]
    if type(data) is dict:
        is_module = type(data.get("type")) is str and module_body(data, level) is not None
        own = with_value(data, ("properties", "template"), None) if is_module else data
        renamed = {key: _renamed(own[key], old, new, level, is_dependency=key == "dependsOn") for key in own}
        return with_value(renamed, ("properties", "template"), data["properties"]["template"]) if is_module else renamed
    if is_expression(data):
        return _renamed_in(data, old, new, is_dependency=is_dependency)
    if is_dependency and type(data) is str and f"/{data}".lower().endswith(f"/{old}".lower()):
        return data[: -len(old)] + new
    return data


def _renamed_in(expression: str, old: str, new: str, *, is_dependency: bool) -> str:
    was = parse(old) if is_expression(old) else old

    def rename(node: Expr, *, is_in_an_id: bool) -> Expr:
        if is_in_an_id and type(node) is str and type(was) is str and f"/{node}".lower().endswith(f"/{was}".lower()):
            return node[: -len(was)] + new
        if is_in_an_id and node == was:
            return new
        is_in_an_id |= getattr(node, "name", "").lower().endswith(("resourceid", "reference"))
        return map_children(node, lambda child: rename(child, is_in_an_id=is_in_an_id))

    renamed = rename(node := parse(expression), is_in_an_id=is_dependency)
    return expression if renamed == node else renamed if type(renamed) is str else unparse(renamed)


def _tracking_deployment(level: Template, name: str) -> Resource:
    schema = level.get("$schema", _IN_A_GROUP)
    is_in_a_group = "/deploymenttemplate.json" in schema.lower()
    body = {"$schema": schema, "contentVersion": "1.0.0.0", "resources": []}
    return (
        {"type": DEPLOYMENT_TYPE, "apiVersion": "2025-04-01", "name": name}
        | ({} if is_in_a_group else {"location": "[deployment().location]"})
        | {"properties": {"mode": "Incremental", "template": body}}
    )
