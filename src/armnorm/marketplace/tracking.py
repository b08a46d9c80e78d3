"""The empty deployment by whose name Microsoft credits an offer's usage to its publisher."""

import re
from typing import Any, NamedTuple

from armnorm.analysis.resource_ids import SCHEMAS, scope_of
from armnorm.diagnostics import Path, Problem, Refusal, diagnostic
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import Call, Expr, map_children
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.marketplace.contents.scope import Scope, Steps
from armnorm.marketplace.contents.values import HOLE, Doubt, texts_of
from armnorm.rewriting.helper_deployments import API_VERSION
from armnorm.template.modules import BODY
from armnorm.template.normalizing import normalized
from armnorm.template.structure import (
    DEPLOYMENT_TYPE,
    Resource,
    Template,
    deployment_properties,
    empty_template,
    lower_keys,
    module_body,
    resources_in,
    with_value,
    without,
)

_SUFFIX = "-partnercenter"
_GUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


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
    scope = Scope(level, "", None, Steps())
    try:
        named = (path for path, each in resources_in(level) if deployment_properties(each) and each.get("name") == name)
        guessed = _to_correct(level, scope)
        if path := next(named, guessed):
            resource = dict(resources_in(level))[path]
            is_off = (_constant(resource.get("condition"), scope) or "").lower() == "false"  # Pruning would drop it.
            if resource["name"] == name and not is_off:
                return document
            renamed = _Renaming(resource["name"], name, scope).applied_to(level)
            corrected = without(dict(resources_in(renamed))[path], *(["condition"] if is_off else []))
            return dict(with_value(renamed, path, corrected | {"name": name}))
    except Problem as problem:
        raise Refusal([problem.at(("resources",))]) from None
    resources, added = level.get("resources", []), _tracking_deployment(level, name)
    if type(resources) is list:
        return level | {"resources": [*resources, added]}
    return level | {"resources": resources | {fresh_name("usageAttribution", lower_keys(resources)): added}}


def _to_correct(level: Template, scope: Scope) -> Path | None:
    """Several ids without the suffix are the publisher's own counters, and a deployment with resources is no id."""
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


def _constant(data: Any, scope: Scope) -> str | None:
    first, *others = texts_of(scope.value(data))
    return None if others or first.doubt != Doubt.NONE or HOLE in first.pattern else first.pattern


class _Renaming(NamedTuple):
    """Whatever waits for the deployment, or reads it, follows it to its new name. `old` is as written."""

    old: str
    new: str
    scope: Scope

    def applied_to(self, data: Any, *, is_dependency: bool = False) -> Any:
        if type(data) is list:
            return [self.applied_to(item, is_dependency=is_dependency) for item in data]
        if type(data) is dict:
            is_module = type(data.get("type")) is str and module_body(data, self.scope.level) is not None
            own = with_value(data, BODY, None) if is_module else data
            renamed = {key: self.applied_to(own[key], is_dependency=key == "dependsOn") for key in own}
            return with_value(renamed, BODY, data["properties"]["template"]) if is_module else renamed
        if is_expression(data):
            after = self._in(before := parse(data), is_a_name=is_dependency)
            return data if after == before else after if type(after) is str else unparse(after)
        return self._in(data, is_a_name=True) if is_dependency and type(data) is str else data

    def _in(self, node: Expr, *, is_a_name: bool) -> Expr:
        if is_a_name:
            written = node if type(node) is str else unparse(node)
            if written == self.old or (is_expression(self.old) and node == parse(self.old)):
                return self.new
            value, old = _constant(written, self.scope), _constant(self.old, self.scope)
            if value and old and f"/{value}".lower().endswith(f"/{old}".lower()):
                return value[: -len(old)] + self.new
        is_a_name |= type(node) is Call and node.name.lower().endswith(("resourceid", "reference"))
        return map_children(node, lambda child: self._in(child, is_a_name=is_a_name))


def _tracking_deployment(level: Template, name: str) -> Resource:
    schema = level.get("$schema", SCHEMAS["resourceGroup"])
    return (
        {"type": DEPLOYMENT_TYPE, "apiVersion": API_VERSION, "name": name}
        | ({} if scope_of(level) == "resourceGroup" else {"location": "[deployment().location]"})
        | {"properties": {"mode": "Incremental", "template": empty_template(schema)}}
    )
