"""Tells a template from the other JSON files that lie beside one."""

from typing import Any, Literal

from armnorm.diagnostics import Refusal, diagnostic
from armnorm.template.structure import Template, lower_keys

_NOT_A_TEMPLATE = {
    "ui": "this is a createUiDefinition.json or a UI form, not a template",
    "parameters": "this is a parameters file, not a template",
    "other": "this JSON is not an ARM template: it has no `resources` and no template `$schema`",
}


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


def _holds_arguments(members: dict[str, Any]) -> bool:
    entries = members.get("parameters")
    return type(entries) is dict and any(type(entry) is dict and "value" in entry for entry in entries.values())
