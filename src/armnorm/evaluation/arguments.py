"""The parameter values that the user gives."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from armnorm.diagnostics import Refusal, diagnostic
from armnorm.reading.source import private_copy
from armnorm.template.documents import kind_of
from armnorm.template.structure import lower_keys

Arguments: TypeAlias = dict[str, Any]  # as in a parameters file
ParameterFiles: TypeAlias = Mapping[str, Any] | Iterable[Mapping[str, Any]] | None
_ARGUMENT_KEYS = {"value", "reference", "expression"}  # Bicep writes an `expression` for `externalInput()`.
_FILE_KEYS = {"parameters", "contentversion", "metadata", "externalinputdefinitions"}


def named_sets(given: ParameterFiles) -> list[tuple[str, dict[str, Any]]]:
    sets = [given] if isinstance(given, Mapping) else given or ()
    return [(f"set {number}", arguments_in(private_copy(each))) for number, each in enumerate(sets, 1)]


def arguments_in(document: Any) -> dict[str, Any]:
    """The entries of a parameters file, or of an object from names to values, as `{name: {"value": ...}}`."""
    members = lower_keys(document)
    if type(document) is not dict or ("$schema" in members and kind_of(document) != "parameters"):
        raise Refusal(
            [diagnostic("ARM003", "this is not a parameters file", hint='pass {"parameters": {"name": {"value": 1}}}')]
        )
    is_file = "$schema" in members or (members.keys() <= _FILE_KEYS and type(members.get("parameters")) is dict)
    entries = (members.get("parameters") or {}) if is_file else document
    if type(entries) is dict and all(
        type(entry) is dict and lower_keys(entry).keys() & _ARGUMENT_KEYS for entry in entries.values()
    ):
        return entries
    if is_file:
        raise Refusal(
            [diagnostic("ARM004", 'each parameter must be an object with a "value"', ("parameters",), "fix the file")]
        )
    return {name: {"value": value} for name, value in entries.items()}
