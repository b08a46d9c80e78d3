"""The skeleton of one template level: its keys spelled one way, and each section of the right JSON type."""

import re
from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from armnorm.diagnostics import Diagnostic, Path, Refusal, diagnostic

Template: TypeAlias = dict[str, Any]
Resource: TypeAlias = dict[str, Any]

DEPLOYMENT_TYPE = "Microsoft.Resources/deployments"
_JSON_TYPES = {dict: "an object", list: "an array", str: "a string", bool: "a boolean", int: "a number"}


class Shape:
    """An object's known keys, each with the JSON types it may have. `()` admits anything."""

    def __init__(self, free: str = "", required: tuple[str, ...] = (), **typed: tuple[type, ...]) -> None:
        self.types = dict.fromkeys(free.split(), tuple[type, ...]()) | {
            key.replace("dollar_", "$").replace("at_", "@"): types for key, types in typed.items()
        }
        self.spelling = {key.lower(): key for key in self.types}
        self.required = required
        self.clean = {(key, kind) for key, types in self.types.items() for kind in types or _JSON_TYPES}


TEMPLATE = Shape(
    "contentVersion apiProfile metadata languageVersion imports extensions asserts",
    dollar_schema=(str,),
    definitions=(dict,),
    parameters=(dict,),
    variables=(dict,),
    functions=(list,),
    resources=(list, dict),
    outputs=(dict,),
)
DECLARATION = Shape(
    "defaultValue value condition metadata items additionalProperties discriminator sealed validate",
    type=(str,),
    dollar_ref=(str,),
    nullable=(bool,),
    allowedValues=(list,),
    minValue=(int,),
    maxValue=(int,),
    minLength=(int,),
    maxLength=(int,),
    properties=(dict,),
    prefixItems=(list,),
    copy=(dict,),
)
RESOURCE = Shape(
    """location tags properties sku kind plan identity zones extendedLocation managedBy managedByExtended scale
    placement id etag systemData comments metadata import extension method asserts""",
    type=(str,),
    apiVersion=(str,),
    name=(str,),
    scope=(str,),
    subscriptionId=(str,),
    resourceGroup=(str,),
    condition=(bool, str),
    copy=(dict,),
    dependsOn=(list,),
    existing=(bool,),
    resources=(list, dict),
    at_options=(dict,),
)
_LOOP = Shape("input", required=("count",), name=(str,), count=(str, int), mode=(str,), batchSize=(str, int))
_DEPLOYMENT = Shape(
    "mode templateLink parametersLink extensionConfigs",
    template=(dict, str),
    parameters=(dict, str),
    expressionEvaluationOptions=(dict,),
)
_OPTIONS = Shape(scope=(str,))
_ARGUMENT = Shape("value reference copy")
_NAMESPACE = Shape(required=("namespace",), namespace=(str,), members=(dict,))
_FUNCTION = Shape("metadata", required=("output",), parameters=(list,), output=(dict,))
_FUNCTION_PARAMETER = Shape(required=("name",), name=(str,))
_NOT_A_TEMPLATE = {
    "ui": "this is a createUiDefinition.json or a UI form, not a template",
    "parameters": "this is a parameters file, not a template",
    "other": "this JSON is not an ARM template: it has no `resources` and no template `$schema`",
}
_NULL_IS_A_VALUE = frozenset({"value", "input", "properties", "tags"})


def kind_of(document: Any) -> Literal["template", "parameters", "ui", "other"]:
    members = lower_keys(document)
    schema = str(members.get("$schema")).lower()
    if "createuidefinition" in schema or "uiformdefinition" in schema or "handler" in members:
        return "ui"
    if "deploymentparameters" in schema or ("resources" not in members and _holds_arguments(members)):
        return "parameters"
    return "template" if "resources" in members or "deploymenttemplate" in schema else "other"


def require_template(document: Any) -> Template:
    """Refuses JSON that is something else, and says what it is if it can tell."""
    if (kind := kind_of(document)) != "template":
        raise Refusal([diagnostic("ARM003", _NOT_A_TEMPLATE[kind])])
    return dict(document)


def lower_keys(value: Any) -> dict[str, Any]:
    """An object's members by lower-case key, as ARM looks them up. Nothing for any other value."""
    return {key.lower(): member for key, member in value.items()} if type(value) is dict else {}


def _holds_arguments(members: dict[str, Any]) -> bool:
    entries = members.get("parameters")
    return type(entries) is dict and any(type(entry) is dict and "value" in entry for entry in entries.values())


def normalized(template: Template) -> Template:
    """One level with canonical keys and no null sections. Refuses a section of the wrong JSON type."""
    reader = _Reader()
    level = reader.template(template)
    if reader.faults:
        raise Refusal(reader.faults)
    return level


def normalized_declaration(schema: Any, path: Path) -> dict[str, Any]:
    reader = _Reader()
    declaration = reader.object(schema, DECLARATION, path)
    if reader.faults:
        raise Refusal(reader.faults)
    return declaration


def entries(resources: Any) -> Iterator[tuple[Any, Resource]]:
    return iter(resources.items()) if type(resources) is dict else enumerate(resources)


def resources_in(holder: dict[str, Any], path: Path = ()) -> Iterator[tuple[Path, Resource]]:
    """Every resource of one level, with the children that 1.0 lets a resource hold."""
    for key, resource in entries(holder.get("resources", ())):
        yield (*path, "resources", key), resource
        if "resources" in resource:
            yield from resources_in(resource, (*path, "resources", key))


def is_deployment(resource: Resource) -> bool:
    return bool(resource.get("type", "").lower() == "microsoft.resources/deployments")


def deployment_properties(resource: Resource) -> dict[str, Any]:
    properties = resource.get("properties")
    return properties if type(properties) is dict and is_deployment(resource) else {}


def has_inner_scope(properties: dict[str, Any], parent: Template) -> bool:
    default = "inner" if parent.get("languageVersion", "1.0") != "1.0" else "outer"
    return bool(properties.get("expressionEvaluationOptions", {}).get("scope", default).lower() == "inner")


def module_body(resource: Resource, parent: Template) -> Template | None:
    """The template of an inner-scope deployment: a world of its own, which `parent` does not evaluate."""
    properties = deployment_properties(resource)
    body = properties.get("template")
    return body if type(body) is dict and has_inner_scope(properties, parent) else None


def with_value(holder: Any, path: Path, value: Any) -> Any:
    """A copy of `holder` with `value` at `path`. Everything off the path is shared."""
    copied = holder.copy()
    copied[path[0]] = with_value(holder[path[0]], path[1:], value) if path[1:] else value
    return copied


def without(holder: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in holder.items() if key not in keys}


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


def property_loops(holder: dict[str, Any]) -> list[dict[str, Any]]:
    """The entries of an object's `copy` array, with lower-case keys."""
    loops = next((value for key, value in holder.items() if key.lower() == "copy" and type(value) is list), ())
    return [loop for loop in map(lower_keys, loops) if type(loop.get("name")) is str and "count" in loop]


def _coerced(value: Any, wanted: type) -> Any:
    """ARM takes "11" and 11.0 for a number, "true" for a boolean, and a number for a name."""
    text = str(value).strip().lower() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
    if wanted is int and re.fullmatch(r"-?[0-9]{1,19}(\.0+)?", text):
        return int(text.partition(".")[0])
    if wanted is bool and text in ("true", "false"):
        return text == "true"
    return text if wanted is str and type(value) is int else value


class _Reader:
    def __init__(self) -> None:
        self.faults: list[Diagnostic] = []

    def template(self, template: Template) -> Template:
        level = self.object(template, TEMPLATE, ())
        for section in ("parameters", "outputs"):
            if section in level:
                level[section] = {
                    name: self.looped(entry, DECLARATION, (section, name)) for name, entry in level[section].items()
                }
        if "functions" in level:
            level["functions"] = [self.namespace(entry, ("functions", i)) for i, entry in enumerate(level["functions"])]
        level["resources"] = self.resources(level.get("resources", []), ("resources",))
        return level

    def resources(self, resources: Any, path: Path) -> Any:
        read = {key: self.resource(resource, (*path, key)) for key, resource in entries(resources)}
        return read if type(resources) is dict else list(read.values())

    def resource(self, value: Any, path: Path) -> Resource:
        resource = self.looped(value, RESOURCE, path)
        for position, entry in enumerate(resource.get("dependsOn", ())):
            if type(entry) is not str:
                self.wrong_type(entry, (str,), (*path, "dependsOn", position))
        if "resources" in resource:
            resource["resources"] = self.resources(resource["resources"], (*path, "resources"))
        if deployment_properties(resource):
            resource["properties"] = self.deployment(resource["properties"], (*path, "properties"))
        return resource

    def deployment(self, value: Any, path: Path) -> dict[str, Any]:
        properties = self.object(value, _DEPLOYMENT, path)
        if (key := "expressionEvaluationOptions") in properties:
            properties[key] = self.object(properties[key], _OPTIONS, (*path, key))
        if type(arguments := properties.get("parameters")) is dict:
            properties["parameters"] = {
                name: self.object(entry, _ARGUMENT, (*path, "parameters", name)) if type(entry) is dict else entry
                for name, entry in arguments.items()
            }
        return properties

    def namespace(self, value: Any, path: Path) -> dict[str, Any]:
        namespace = self.object(value, _NAMESPACE, path)
        members = namespace.get("members", {}).items()
        return namespace | {"members": {name: self.function(body, (*path, "members", name)) for name, body in members}}

    def function(self, value: Any, path: Path) -> dict[str, Any]:
        function = self.object(value, _FUNCTION, path)
        return function | {
            "parameters": [
                self.object(parameter, _FUNCTION_PARAMETER, (*path, "parameters", position))
                for position, parameter in enumerate(function.get("parameters", ()))
            ],
            "output": self.object(function.get("output", {}), DECLARATION, (*path, "output")),
        }

    def looped(self, value: Any, shape: Shape, path: Path) -> dict[str, Any]:
        holder = self.object(value, shape, path)
        if "copy" in holder:
            holder["copy"] = self.object(holder["copy"], _LOOP, (*path, "copy"))
        return holder

    def object(self, value: Any, shape: Shape, path: Path) -> dict[str, Any]:
        if type(value) is not dict:
            self.wrong_type(value, (dict,), path)
            return {}
        if not shape.required and shape.clean.issuperset(zip(value, map(type, value.values()), strict=True)):
            return value.copy()
        read = {}
        for key, member in value.items():
            types = shape.types.get(key)
            if types is None:
                key = shape.spelling.get(key.lower()) or str(key)
                types = shape.types.get(key)
                if types is not None and (key in value or key in read):
                    self.faults.append(diagnostic("ARM004", f"`{key}` is given twice", path, "remove one of them"))
            if member is None and key not in _NULL_IS_A_VALUE:
                continue
            if types and type(member) not in types and type(member := _coerced(member, types[0])) not in types:
                self.wrong_type(member, types, (*path, key))
            else:
                read[key] = member
        for key in shape.required:
            if key not in read and not self.faults:
                self.faults.append(diagnostic("ARM207", f"`{key}` is missing", path))
        return read

    def wrong_type(self, value: Any, types: tuple[type, ...], path: Path) -> None:
        found = "null" if value is None else _JSON_TYPES.get(type(value), "a number")
        expected = " or ".join(_JSON_TYPES[allowed] for allowed in types)
        self.faults.append(diagnostic("ARM004", f"expected {expected}, found {found}", path))
