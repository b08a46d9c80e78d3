"""What the user's own template says about a place in the converted one."""

from armnorm.analysis.secret_flow import Steps, is_plain_member
from armnorm.analysis.types import Types
from armnorm.diagnostics import Path
from armnorm.marketplace.tracing import Tracer
from armnorm.template.normalizing import normalized
from armnorm.template.structure import lower_keys


class Origin(Tracer):
    def is_public(self, keys: Path, steps: Steps) -> bool:
        """1.0 can only hide a parameter or an output whole, but the original's types tell which members are no secret.

        One that conversion added is secure as a precaution. What it holds is told by where its value comes from.
        """
        *level, section, name = keys
        if type(template := self.value(tuple(level))) is not dict:
            return True
        types = Types(normalized(template))
        declared = lower_keys(types.parameters if section == "parameters" else types.outputs).get(str(name))
        return declared is None or is_plain_member(types, declared, steps)
