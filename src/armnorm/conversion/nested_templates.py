"""Nested templates that are not modules, and so get no chain of their own: linked, computed, or of outer scope."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.analysis.level import Level
from armnorm.conversion.carried_templates import places_of_2_0
from armnorm.diagnostics import Diagnostic, Path, Problem, Refusal, diagnostic
from armnorm.expressions.nodes import named_by
from armnorm.expressions.syntax import is_expression
from armnorm.template.modules import fold_levels, nested_in, with_bodies
from armnorm.template.structure import (
    DEPLOYMENT_TYPE,
    Resource,
    Template,
    deployment_properties,
    is_deployment,
    lower_keys,
)


def with_outer_resources_listed(level: Template) -> Template:
    """ARM takes `"resources": {}` in a template of outer scope, and Partner Center does not."""

    def listed(body: Template, below: dict[Path, Template | None], _: bool) -> Template | None:
        changed = {path: each for path, each in below.items() if each}
        return body | {"resources": []} if body["resources"] == {} else with_bodies(body, changed) if changed else None

    bodies = {}
    for module in nested_in(level):
        with suppress(Refusal):  # Its parent may compute a whole section.
            if not module.has_inner_scope and (body := fold_levels(module.body, listed, nested_in)):
                bodies[module.path] = body
    return with_bodies(level, bodies)


def unconverted(resource: Resource, path: Path, level: Level) -> Iterator[Diagnostic]:
    """What there is to say about a resource that has no module body."""
    if not is_deployment(resource):
        return
    properties, path = deployment_properties(resource), (*path, "properties")
    if "templateLink" in properties:
        yield diagnostic("ARM302", "the linked template is not converted", (*path, "templateLink"))
    elif "template" in properties:
        path = (*path, "template")
    body = properties.get("template", None if properties else resource.get("properties"))
    if type(body) is dict and _holds_2_0(body):
        # The parent evaluates all of it, modules and all, where a symbolic name means nothing.
        yield diagnostic("ARM109", "this template has outer scope, and is 2.0 or holds a module that is", path)
    elif is_expression(body):
        if _holds_2_0([body, *_sources(body, level.facts)]):
            yield diagnostic("ARM109", "this template comes from a value that holds a 2.0 template", path)
        else:
            yield diagnostic("ARM302", "the computed template is not converted", path)


def _sources(expression: str, facts: Facts) -> list[Any]:
    try:
        calls = facts.calls_behind(expression)
    except Problem:
        return []
    variables = [facts.variables.get(named_by(node, "variables") or "") for node in calls]
    return variables + [
        facts.parameters.get(named_by(node, "parameters") or "", {}).get("defaultValue") for node in calls
    ]


def _holds_2_0(value: Any) -> bool:
    """Inside the `properties` of a resource other than a deployment, a template is only data."""

    def is_deployed(place: Path) -> bool:
        holder = value
        for key in place:
            kind = lower_keys(holder).get("type")
            if str(key).lower() == "properties" and type(kind) is str and kind.lower() != DEPLOYMENT_TYPE.lower():
                return False
            holder = holder[key]
        return True

    return any(map(is_deployed, places_of_2_0(value)))
