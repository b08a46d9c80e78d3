"""The ways in which a converted template can differ from its original. Each has a mutant in `mutants.py`."""

from dataclasses import dataclass

KINDS = {
    *("2.0 remains", "count", "root names", "complete mode", "size"),
    *("deploys", "fails"),
    *("write lost", "write added", "write differs", "output differs", "wait lost"),
    *("check lost", "read added", "read early", "read version"),
    *("deployment gone", "names collide", "name too long", "secret shown", "value shown"),
}


@dataclass(frozen=True)
class Fault:
    """`unchecked` is the outside resource that no longer has to exist, if the fault says no more than that."""

    kind: str
    text: str
    unchecked: str | None = None

    def __post_init__(self) -> None:
        assert self.kind in KINDS

    def __repr__(self) -> str:
        return self.text
