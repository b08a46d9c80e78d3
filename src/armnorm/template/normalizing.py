"""The skeleton of one template level: its keys spelled one way, and each section of the right JSON type."""

import re
from typing import Any

from armnorm.diagnostics import Diagnostic, Path, Refusal, diagnostic
from armnorm.template.structure import Resource, Template, deployment_properties, entries

_JSON_TYPES = {dict: "an object", list: "an array", str: "a string", bool: "a boolean", int: "a number"}


class Shape:
    """An object's known keys, in groups that may have the same JSON types. `()` admits anything."""

    def __init__(self, keys: dict[str, tuple[type, ...]], required: tuple[str, ...] = ()) -> None:
        self.types = {key: types for names, types in keys.items() for key in names.split()}
        self.spelling = {key.lower(): key for key in self.types}
        self.required = required
        self.clean = {(key, kind) for key, types in self.types.items() for kind in types or _JSON_TYPES}


TEMPLATE = Shape(
    {
        "contentVersion apiProfile metadata languageVersion imports extensions asserts": (),
        "$schema": (str,),
        "definitions parameters variables outputs": (dict,),
        "functions": (list,),
        "resources": (list, dict),
    }
)
DECLARATION = Shape(
    {
        "defaultValue value condition metadata items additionalProperties discriminator sealed validate": (),
        "type $ref": (str,),
        "nullable": (bool,),
        "minValue maxValue minLength maxLength": (int,),
        "allowedValues prefixItems": (list,),
        "properties copy": (dict,),
    }
)
RESOURCE = Shape(
    {
        "location tags properties sku kind plan identity zones extendedLocation managedBy managedByExtended": (),
        "scale placement id etag systemData comments metadata import extension method asserts": (),
        "type apiVersion name scope subscriptionId resourceGroup": (str,),
        "condition": (bool, str),
        "existing": (bool,),
        "copy @options": (dict,),
        "dependsOn": (list,),
        "resources": (list, dict),
    }
)
_LOOP = Shape({"input": (), "name mode": (str,), "count batchSize": (str, int)}, required=("count",))
_DEPLOYMENT = Shape(
    {
        "mode templateLink parametersLink extensionConfigs": (),
        "template parameters": (dict, str),
        "expressionEvaluationOptions": (dict,),
    }
)
_OPTIONS = Shape({"scope": (str,)})
_ARGUMENT = Shape({"value reference copy": ()})
_NAMESPACE = Shape({"namespace": (str,), "members": (dict,)}, required=("namespace",))
_FUNCTION = Shape({"metadata": (), "parameters": (list,), "output": (dict,)}, required=("output",))
_FUNCTION_PARAMETER = Shape({"name": (str,)}, required=("name",))
_NULL_IS_A_VALUE = frozenset({"value", "input", "properties", "tags"})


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
        for key, member in value.items():
            if (key, type(member)) not in shape.clean:
                return self.mended(value, shape, path)
        return self.mended(value, shape, path) if shape.required else value.copy()

    def mended(self, value: dict[str, Any], shape: Shape, path: Path) -> dict[str, Any]:
        read = {}
        for key, member in value.items():
            types = shape.types.get(key)
            if types is None:
                key = shape.spelling.get(key.lower()) or str(key)
                types = shape.types.get(key)
                if types is not None and (key in value or key in read):
                    self.faults.append(diagnostic("ARM004", f"`{key}` is given twice", path, "remove one of them"))
            if member is None and (types or key not in _NULL_IS_A_VALUE):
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
