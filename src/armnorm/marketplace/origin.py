"""What the user's own template says about a place in the converted one."""

from typing import Any

from armnorm.analysis.secret_flow import Steps, is_plain_member
from armnorm.analysis.types import Types
from armnorm.diagnostics import Path
from armnorm.marketplace.tracing import Tracer
from armnorm.template.normalizing import normalized
from armnorm.template.structure import lower_keys


class Origin(Tracer):
    def __init__(self, converted: Any, original: Any) -> None:
        super().__init__(converted, original)
        self._types: dict[Path, Types | None] = {}

    def is_public(self, keys: Path, steps: Steps) -> bool:
        """1.0 can only hide a parameter or an output whole, but the original's types tell which members are no secret.

        One that conversion added is secure as a precaution. What it holds is told by where its value comes from.
        """
        level, section, name = keys[:-2], keys[-2], keys[-1]
        if level not in self._types:
            self._types[level] = Types(normalized(template)) if type(template := self.value(level)) is dict else None
        if (types := self._types[level]) is None:
            return True
        declared = lower_keys(types.parameters if section == "parameters" else types.outputs).get(str(name))
        return declared is None or is_plain_member(declared, steps)
