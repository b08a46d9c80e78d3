"""2.0 templates that a level carries as data: for an application definition, a policy, a template spec or a script."""

import re
from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics import Path
from armnorm.template.structure import Template, deployment_properties, entries, lower_keys, resources_in, without

# The keys as they stand in JSON text, in `json('...')` and in `createObject(...)`.
_KEYS_IN_TEXT = [rf"""{key}\\*["']\s*[:,]""" for key in ("languageversion", "resources", "contentversion")]


def carried_2_0(level: Template) -> Iterator[Path]:
    """Where each is written. A nested deployment's own template is no data, and `metadata` is never used."""
    for name, declared in level.get("parameters", {}).items():
        yield from places_of_2_0(declared.get("defaultValue"), ("parameters", name, "defaultValue"))
    for name, value in level.get("variables", {}).items():
        yield from places_of_2_0(value, ("variables", name))
    for path, resource in resources_in(level):
        properties = resource.get("properties")
        if type(deployment_properties(resource).get("template")) is dict:
            properties = without(resource["properties"], "template")
        yield from places_of_2_0(properties, (*path, "properties"))
    for name, declared in level.get("outputs", {}).items():
        yield from places_of_2_0(declared.get("value"), ("outputs", name, "value"))


def places_of_2_0(value: Any, path: Path = ()) -> Iterator[Path]:
    """Where a value holds a 2.0 template, as an object or as text."""
    if type(value) is str:
        if "languageversion" in (text := value.lower()) and all(re.search(key, text) for key in _KEYS_IN_TEXT):
            yield path
    elif type(value) is dict and _is_2_0(lower_keys(value)):
        yield path
    elif type(value) in (dict, list):
        for key, member in entries(value):
            yield from places_of_2_0(member, (*path, key))


def _is_2_0(members: dict[str, Any]) -> bool:
    is_template = "contentversion" in members or "deploymenttemplate" in str(members.get("$schema")).lower()
    is_symbolic = type(members.get("resources")) is dict or members.get("languageversion") is not None
    return is_template and is_symbolic and "resources" in members
