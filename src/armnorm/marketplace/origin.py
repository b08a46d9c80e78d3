"""What the user's own template says about a place in the converted one."""

from collections.abc import Callable
from typing import Any, NamedTuple

from armnorm.analysis.secret_flow import Steps, is_plain_member
from armnorm.analysis.types import Types
from armnorm.diagnostics import Path
from armnorm.marketplace.tracing import traced
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template


class Origin(NamedTuple):
    converted: Template
    original: Any

    def path(self, keys: Path) -> Path:
        return traced(keys, self.converted, self.original)

    def value(self, keys: Path) -> Any:
        """None if the original has no such place."""
        if len(path := self.path(keys)) < len(keys):
            return None
        value = self.original
        for key in path:
            value = value[key]
        return value

    def plain_members(self, level: Path) -> Callable[[str, Steps], bool]:
        """1.0 can only hide a parameter whole, but the original's types tell which members are no secret.

        A parameter that conversion added is secure as a precaution. What it holds is told by its argument.
        """

        def is_plain(parameter: str, steps: Steps) -> bool:
            if type(template := self.value(level)) is not dict:
                return True
            types = Types(normalized(template))
            declared = next((each for name, each in types.parameters.items() if name.lower() == parameter), None)
            return declared is None or is_plain_member(types, declared, steps)

        return is_plain
