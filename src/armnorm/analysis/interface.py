"""Which parameters and outputs of a module must travel in a box: `{"value": ...}`."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from armnorm.analysis.nulls import presence
from armnorm.analysis.types import Schema, Types
from armnorm.expressions.nodes import TRUE


class Interface(NamedTuple):
    """The boxed parameters and outputs, by lower-case name, each with the declaration that it had."""

    parameters: Mapping[str, Schema] = MappingProxyType({})
    outputs: Mapping[str, Schema] = MappingProxyType({})


def interface_of(types: Types) -> Interface:
    return Interface(
        {
            name.lower(): declared
            for name, declared in types.parameters.items()
            if has_no_plain_type(types, "parameters", name)
        },
        {
            name.lower(): declared | {"name": name}
            for name, declared in types.outputs.items()
            if has_no_plain_type(types, "outputs", name)
            or (declared.get("nullable") and presence(declared, types.parameters) != TRUE)
        },
    )


def has_no_plain_type(types: Types, section: str, name: str) -> bool:
    """1.0 has no `any`, and no secure array: `secureObject` rejects arrays."""
    declared = (types.parameters if section == "parameters" else types.outputs)[name].get("type")
    return declared is None or (declared == "array" and types.is_secure(section, name))
