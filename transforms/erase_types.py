"""Replaces user-defined types by what 1.0 can say about a value.

    {"$ref": "#/definitions/login"}   ->   {"type": "secureObject"}, because `login` has a secure member

`nullable` stays, for the transform that lowers it. arm-ttk blocks an output that names a secure parameter, also where
it was conversion that made it secure, so such an output reads it through a variable.
"""

from typing import Any

from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.level import Level
from armnorm.analysis.types import BOUNDS, INT_RANGE, PLAIN_TYPES, SECURE_TYPES, Schema, Type
from armnorm.expressions.nodes import Expr, call
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.parameter_reads import read_through_variables
from armnorm.template.structure import without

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
    "outputs": {"type", "metadata", "value", "copy", "condition"},
}
_SECURE_FORMS = {"object": "secureObject", "string": "securestring"}
_BOUNDS_OF = {"int": BOUNDS[:2], "string": BOUNDS[2:], "securestring": BOUNDS[2:], "array": BOUNDS[2:]}


@Transform
def erase_types(level: Level, context: Context) -> Level:
    types = level.types
    erased = _without_bicep_metadata(without(level.template, "definitions"))
    for section, declared in (("parameters", types.parameters), ("outputs", types.outputs)):
        if declared:
            erased[section] = {name: _erased((section, name), each, context) for name, each in declared.items()}
    made_secure: dict[str, Expr] = {
        name: call("parameters", name)
        for name, declared in types.parameters.items()
        if declared.holds_secret and _is_made_secure(declared.written, erased["parameters"][name])
    }
    return read_through_variables(level.with_template(erased), context, made_secure, "Value", ("outputs",))


def _is_made_secure(written: Schema, erased: Schema) -> bool:
    """One that can be null is left out: it will be read through a variable in any case."""
    can_be_null = erased.get("nullable") and "defaultValue" not in erased
    return erased.get("type") in SECURE_TYPES and written.get("type", "")[:6].lower() != "secure" and not can_be_null


def _erased(path: tuple[str, str], declared: Type, context: Context) -> Schema:
    kept, written = _KEPT[path[0]], declared.written
    if written.keys() <= kept and written.get("type") in PLAIN_TYPES and written.get("nullable", True):
        return _without_bicep_metadata(written)
    if fault := declared.first_fault():
        context.diagnostics.append(fault.under(path) if fault.code == "ARM205" else fault)
    erased = {key: value for key, value in declared.schema.items() if key in kept}
    if not erased.get("nullable", True):
        del erased["nullable"]
    if kind := declared.kind:
        erased["type"] = _SECURE_FORMS.get(kind, kind) if declared.holds_secret else kind
    if "$ref" in written and "type" in written:  # The definition's bounds may be those of another kind.
        erased = without(
            erased, *(key for key in BOUNDS if key not in written and key not in _BOUNDS_OF.get(kind or "", ()))
        )
    # arm-ttk blocks one bound without the other. It did not see the one in the definition.
    if "$ref" in written and len(erased.keys() & INT_RANGE) == 1 and not written.keys() & INT_RANGE:
        erased |= without(INT_RANGE, *erased)
    if context.is_root and has_no_plain_type(declared):
        subject = f"the {path[0][:-1]} '{path[1]}'"
        if kind:
            message = f"as a 1.0 array, {subject} would show its secure members in deployment history"
            context.report("ARM107", message, path)
        else:
            context.report("ARM106", f"{subject} has no type, and 1.0 needs one", path)
    return _without_bicep_metadata(erased)


def _without_bicep_metadata(holder: dict[str, Any]) -> dict[str, Any]:
    """It describes types and exports that no longer exist."""
    metadata = holder.get("metadata")
    if type(metadata) is not dict or "__bicep_" not in "".join(metadata):
        return holder
    markers = [key for key in metadata if key.startswith("__bicep_")]
    return holder | {"metadata": kept} if (kept := without(metadata, *markers)) else without(holder, "metadata")
