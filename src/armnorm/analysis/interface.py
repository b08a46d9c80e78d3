"""How a module's interface differs once it is 1.0. That is all that its parent learns about it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from armnorm.analysis.types import Schema, Type, Types


class Interface(NamedTuple):
    """The boxed parameters and outputs, by lower-case name, each with the declaration that it had."""

    parameters: Mapping[str, Schema] = MappingProxyType({})
    outputs: Mapping[str, Schema] = MappingProxyType({})
    declared: Types | None = None  # the types that it had
    unchecked: Mapping[str, str] = MappingProxyType({})  # the parameters whose checks are left to the caller


def has_no_plain_type(types: Types, declared: Type) -> bool:
    """1.0 has no `any`, and no secure array: `secureObject` rejects arrays."""
    return (kind := declared.kind) is None or (kind == "array" and types.holds_secret(declared))
