"""Small templates, by the transform that they are about. Each is a snapshot test, and an engine test."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

ON_AND_OFF = [{"on": True}, {"on": False}]
COUNTS = [{"n": 0}, {"n": 3}]


@dataclass
class Case:
    """`name` starts with `rewrites`, `leaves` or `refuses`: what the transform does with the template.

    With `whole`, the snapshot is of the whole conversion, because the transform acts on a module or its caller.
    """

    name: str
    template: dict
    parameter_sets: list[dict] = field(default_factory=lambda: [{}])
    whole: bool = False
    options: dict = field(default_factory=dict)


def all_cases() -> dict[str, tuple[str, Case]]:
    """Each case with the name of its transform, by test id."""
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    groups = [import_module(f"tests.cases.{file.stem}").CASES for file in files]
    return {f"{step}-{case.name}": (step, case) for group in groups for step, cases in group.items() for case in cases}


def deployable_cases() -> dict[str, Case]:
    cases = all_cases().items()
    return {name: case for name, (_, case) in cases if case.parameter_sets and not case.name.startswith("refuses")}
