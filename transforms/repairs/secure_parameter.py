""" "clientSecret": {"type": "string"}   ->   "clientSecret": {"type": "securestring"}

The value leaves deployment history. An array has no secure type, and a secure string may have no default, so those
travel in a `secureObject`: the argument `{"value": [..]}` becomes `{"value": {"value": [..]}}`.
"""

from typing import Any

from armnorm.diagnostics import Path
from armnorm.expressions.nodes import call, get, try_get
from armnorm.expressions.values import to_expression
from armnorm.template.structure import lower_keys, without
from armnorm.template.walk import sites_in
from armnorm.transforms.repairs.subject import Subject

_UNCHECKED = frozenset({"type", "defaultValue", "metadata"})


def secure_parameter(subject: Subject, keys: Path) -> Subject | None:
    declared = subject.value_at(keys)
    kind = declared.get("type", "").lower()
    if kind == "object":
        return subject.with_value((*keys, "type"), "secureObject")
    if not subject.caller:  # The customer types this one in, so the UI must change with it.
        return None
    if kind == "string" and not declared.get("defaultValue"):
        return subject.with_value((*keys, "type"), "securestring")
    return _boxed(subject, str(keys[1]), declared) if kind in ("string", "array") else None


def _boxed(subject: Subject, name: str, declared: dict[str, Any]) -> Subject | None:
    """A box would lose the parameter's constraints, and a computed default may be valid only where it stands."""
    passed = subject.argument_named(name)
    argument = (subject.arguments or {}).get(passed or "")
    if declared.keys() - _UNCHECKED or sites_in([declared.get("defaultValue")]) or "reference" in lower_keys(argument):
        return None
    if not subject.may_change_parameters:
        return None
    box, read = without(declared, "defaultValue") | {"type": "secureObject"}, get(call("parameters", name), "value")
    if "defaultValue" in declared:  # Passing null selects the default.
        box["defaultValue"] = {}
        read = call("coalesce", try_get(call("parameters", name), "value"), to_expression(declared["defaultValue"]))
    subject = subject.reading(name, read).with_value(("parameters", name), box)
    return subject.with_argument(passed, {"value": argument}) if passed else subject
