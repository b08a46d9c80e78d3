"""Ways into one normalized template level, and ways to make a changed copy of it."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from armnorm.diagnostics import Path

Template: TypeAlias = dict[str, Any]
Resource: TypeAlias = dict[str, Any]

DEPLOYMENT_TYPE = "Microsoft.Resources/deployments"


def empty_template(schema: str) -> Template:
    return {"$schema": schema, "contentVersion": "1.0.0.0", "resources": []}


def lower_keys(value: Any) -> dict[str, Any]:
    """An object's members by lower-case key, as ARM looks them up. Nothing for any other value."""
    return {key.lower(): member for key, member in value.items()} if type(value) is dict else {}


def entries(resources: Any) -> Iterator[tuple[Any, Resource]]:
    return iter(resources.items()) if type(resources) is dict else enumerate(resources)


def resources_in(holder: dict[str, Any], path: Path = ()) -> Iterator[tuple[Path, Resource]]:
    """Every resource of one level, with the children that 1.0 lets a resource hold."""
    for key, resource in entries(holder.get("resources", ())):
        yield (*path, "resources", key), resource
        if "resources" in resource:
            yield from resources_in(resource, (*path, "resources", key))


def functions_in(level: Template) -> Iterator[tuple[str, Path, dict[str, Any]]]:
    """Each user-defined function, after its lower-case `namespace.name` and its path."""
    for position, namespace in enumerate(level.get("functions", ())):
        for name, function in namespace["members"].items():
            yield f"{namespace['namespace']}.{name}".lower(), ("functions", position, "members", name), function


def is_deployment(resource: Resource) -> bool:
    return bool(resource.get("type", "").lower() == "microsoft.resources/deployments")


def deployment_properties(resource: Resource) -> dict[str, Any]:
    properties = resource.get("properties")
    return properties if type(properties) is dict and is_deployment(resource) else {}


def stated_scope(properties: dict[str, Any]) -> str | None:
    """`inner` or `outer`. ARM takes `NotSpecified` for none."""
    scope: str = properties.get("expressionEvaluationOptions", {}).get("scope", "").lower()
    return None if scope in ("", "notspecified") else scope


def has_inner_scope(properties: dict[str, Any], parent: Template) -> bool:
    scope = stated_scope(properties)
    return scope == "inner" if scope else parent.get("languageVersion", "1.0") != "1.0"


def module_body(resource: Resource, parent: Template) -> Template | None:
    """The template of an inner-scope deployment: a world of its own, which `parent` does not evaluate."""
    properties = deployment_properties(resource)
    body = properties.get("template")
    return body if type(body) is dict and has_inner_scope(properties, parent) else None


def value_at(holder: Any, path: Path) -> Any:
    for key in path:
        holder = holder[key]
    return holder


def with_value(holder: Any, path: Path, value: Any) -> Any:
    """A copy of `holder` with `value` at `path`. Everything off the path is shared."""
    copied = holder.copy()
    copied[path[0]] = with_value(holder[path[0]], path[1:], value) if path[1:] else value
    return copied


def without(holder: dict[str, Any], *keys: str) -> dict[str, Any]:
    rest = holder.copy()
    for key in keys:
        rest.pop(key, None)
    return rest


def with_variables(template: Template, added: dict[str, Any]) -> Template:
    if not added:
        return template
    if "variables" in template:
        return template | {"variables": template["variables"] | added}
    members = list(template.items())
    members.insert(list(template).index("resources"), ("variables", added))
    return dict(members)


def variables_of(template: Template) -> dict[str, Any]:
    """Each variable's definition by lower-case name. A loop is defined by a one-item array of its `copy` entry."""
    definitions = lower_keys(template.get("variables"))
    for loop in property_loops(definitions):
        definitions.pop("copy", None)
        definitions[loop["name"].lower()] = [loop]
    return definitions


def variable_loops(template: Template) -> dict[str, dict[str, Any]]:
    """The variables that are loops, by lower-case name."""
    return {loop["name"].lower(): loop for loop in property_loops(template.get("variables", {}))}


def property_loops(holder: dict[str, Any]) -> list[dict[str, Any]]:
    """The entries of an object's `copy` array, with lower-case keys."""
    loops = next((value for key, value in holder.items() if key.lower() == "copy" and type(value) is list), ())
    return [loop for loop in map(lower_keys, loops) if type(loop.get("name")) is str and "count" in loop]


def holds_property_loop(value: Any) -> bool:
    """At any depth."""
    if type(value) is dict and property_loops(value):
        return True
    return type(value) in (dict, list) and any(holds_property_loop(member) for _, member in entries(value))


def with_loops_replaced(value: Any, array_of: Callable[[dict[str, Any]], Any]) -> Any:
    """Each property loop in `value` becomes a member, whose value `array_of` gives. Inner loops are left to that."""
    if type(value) is list:
        return [with_loops_replaced(item, array_of) for item in value]
    if type(value) is not dict:
        return value
    loops = property_loops(value)
    kept = (key for key in value if not (loops and key.lower() == "copy"))
    members = {key: with_loops_replaced(value[key], array_of) for key in kept}
    return members | {loop["name"]: array_of(loop) for loop in loops}


def unrolled(value: Any) -> Any:
    """Each property loop becomes an array of one item, which stands for all."""
    return with_loops_replaced(value, lambda loop: [unrolled(loop.get("input"))])
