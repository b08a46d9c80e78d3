"""A parameter has one bound only."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import key_of, member, members
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    for name, declared in members(part.value, "parameters"):
        given = [bound for bound in ("minValue", "maxValue") if key_of(declared, bound)]
        if odd := [bound for bound in given if not _is_long(member(declared, bound))]:
            yield part.finding(("parameters", name, odd[0]), f"the `{odd[0]}` of '{name}' is not an integer")
        elif len(given) == 1:
            yield part.finding(("parameters", name, given[0]), f"the parameter '{name}' has only a `{given[0]}`")


def _is_long(value: object) -> bool:
    return type(value) is int and -(2**63) <= value < 2**63


RULE = Rule(
    "ARM704",
    Code(
        "error",
        "A parameter has one bound only",
        "give both `minValue` and `maxValue`, as integers",
        "Min And Max Value Are Numbers",
    ),
    "arm-ttk wants both bounds or neither.",
    in_each_level(match),
)
