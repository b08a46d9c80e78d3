"""Replaces user-defined types by what 1.0 can say about a value.

    {"$ref": "#/definitions/login"}   ->   {"type": "secureObject"}, because `login` has a secure member

`nullable` stays, for the transforms that lower it.
"""

from typing import Any

from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.types import MEMBER_CHECKS, PLAIN_TYPES, Schema
from armnorm.rewriting.context import Context, transform
from armnorm.template.structure import Template, without

_KEPT = {
    "parameters": {
        "type",
        "nullable",
        "metadata",
        "defaultValue",
        "allowedValues",
        "minValue",
        "maxValue",
        "minLength",
        "maxLength",
    },
    "outputs": {"type", "nullable", "metadata", "value", "copy", "condition"},
}
_EVALUATED = ("defaultValue", "value", "copy", "condition")
_INT_RANGE = {"minValue": -(2**63), "maxValue": 2**63 - 1}


@transform
def erase_types(template: Template, context: Context) -> Template:
    erased = _without_bicep_metadata(without(template, "definitions"))
    for section, resolved in (("parameters", context.types.parameters), ("outputs", context.types.outputs)):
        if section in template:
            erased[section] = {
                name: _erased(section, name, declared, resolved[name], context)
                for name, declared in template[section].items()
            }
    parameters = context.types.parameters.items() if context.is_root else ()
    if unchecked := [name for name, declared in parameters if not declared.keys().isdisjoint(MEMBER_CHECKS)]:
        others = f" and {len(unchecked) - 1} more" if unchecked[1:] else ""
        context.report(
            "ARM301", f"1.0 does not check the members of '{unchecked[0]}'{others}", ("parameters", unchecked[0])
        )
    return erased


def _erased(section: str, name: str, declared: Schema, resolved: Schema, context: Context) -> Schema:
    kept = _KEPT[section]
    if declared.keys() <= kept and declared.get("type") in PLAIN_TYPES and declared.get("nullable", True):
        return _without_bicep_metadata(declared)
    erased = {key: value for key, value in resolved.items() if key in kept}
    for key in _EVALUATED:  # `resolved` has them as they were before the earlier transforms.
        if key in declared and key in kept:
            erased[key] = declared[key]
    if not erased.get("nullable", True):
        del erased["nullable"]
    if erased.get("type") in ("object", "string") and context.types.is_secure(section, name):
        erased["type"] = "secureObject" if erased["type"] == "object" else "securestring"
    # arm-ttk blocks one bound without the other. It did not see the one in the definition.
    if "$ref" in declared and len(erased.keys() & _INT_RANGE) == 1 and not declared.keys() & _INT_RANGE:
        erased |= without(_INT_RANGE, *erased)
    if context.is_root and has_no_plain_type(context.types, section, name):
        subject = f"the {section[:-1]} '{name}'"
        if "type" in erased:
            context.report(
                "ARM107",
                f"as a 1.0 array, {subject} would show its secure members in deployment history",
                (section, name),
            )
        else:
            context.report("ARM106", f"{subject} has no type, and 1.0 needs one", (section, name))
    return _without_bicep_metadata(erased)


def _without_bicep_metadata(holder: dict[str, Any]) -> dict[str, Any]:
    """It describes types and exports that no longer exist."""
    metadata = holder.get("metadata")
    if type(metadata) is not dict or "__bicep_" not in "".join(metadata):
        return holder
    markers = [key for key in metadata if key.startswith("__bicep_")]
    return holder | {"metadata": kept} if (kept := without(metadata, *markers)) else without(holder, "metadata")
