"""What a code means."""

from typing import Literal, NamedTuple, TypeAlias

Severity: TypeAlias = Literal["error", "warning", "note"]


class Code(NamedTuple):
    """`arm_ttk` is the name of the arm-ttk test that the code predicts."""

    severity: Severity
    title: str
    hint: str
    arm_ttk: str | None = None
