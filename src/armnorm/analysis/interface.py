"""How a module's interface differs once it is 1.0, which its parent has to adapt to."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from armnorm.analysis.types import Type, Types
from armnorm.template.structure import Template

BOX_MARK = "__boxed__"  # An output's box holds its old type under this key, so that any reader can tell it.


class Interface(NamedTuple):
    """Names are in lower case, but for those that conversion adds."""

    boxed_parameters: Mapping[str, bool] = MappingProxyType({})  # whether each has a default
    flags: Mapping[str, str] = MappingProxyType({})  # the added parameter that says whether each is set
    boxed_outputs: frozenset[str] = frozenset()
    twins: Mapping[str, str] = MappingProxyType({})  # the added output that shows each while it holds no secret
    sure_outputs: Mapping[str, bool] = MappingProxyType({})  # those that are never null, and whether each is secure
    declared: Types | None = None  # the types that it had
    unchecked: Mapping[str, str] = MappingProxyType({})  # the parameters whose checks are left to the caller

    @property
    def changed_outputs(self) -> frozenset[str]:
        return self.boxed_outputs.union(self.twins)

    @property
    def is_changed(self) -> bool:
        return bool(self.boxed_parameters or self.flags or self.changed_outputs)

    def of_result(self, template: Template) -> "Interface":
        """Adds what the 1.0 `template` says. There an output that is not left out has a value."""
        sure = {
            name.lower(): declared["type"].lower().startswith("secure")
            for name, declared in template.get("outputs", {}).items()
            if "type" in declared and "condition" not in declared and name.lower() not in self.boxed_outputs
        }
        return self._replace(sure_outputs=sure)


def has_no_plain_type(declared: Type) -> bool:
    """1.0 has no `any`, and no secure array: `secureObject` rejects arrays."""
    return (kind := declared.kind) is None or (kind == "array" and declared.holds_secret)
