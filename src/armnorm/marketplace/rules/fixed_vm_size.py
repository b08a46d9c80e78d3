"""A VM size is not a parameter."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, has_inner_scope
from armnorm.marketplace.inspection.expression_text import calls_in, followed, names_in
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import Crash, member, text_of
from armnorm.marketplace.inspection.rule import Rule


def names_parameter(size: Any, root: Any) -> bool:
    with suppress(Crash):
        if names_in(size, "parameters"):
            return True
        if names_in(size, "variables"):
            return "parameters" in calls_in(text_of(followed(text_of(size), root)))
    return False


def match(offer: Inspected) -> Iterator[Finding]:
    if not (main := offer.main):
        return
    for spot in main.whole.filled("vmsize"):
        path = "." + ".".join("#" if type(key) is int else str(key).lower() for key in spot.keys)
        is_fit = names_parameter(spot.value, main.value)
        if path.startswith(".parameters") or ".parameters." in path:
            if spot.parents and has_inner_scope(spot.parents[0]):
                is_fit = is_fit and names_parameter(member(spot.value, "value"), None)
            elif "resources.#.properties.parameters" not in path:
                continue
        if not is_fit:
            yield main.whole.finding_at(spot, "arm-ttk sees no parameter in this `vmSize`")


RULE = Rule(
    "ARM712",
    Code("error", "A VM size is not a parameter", "take the size from a parameter", "VM Size Should Be A Parameter"),
    "Sizes differ by region and subscription. arm-ttk checks every `vmSize` of the main template, and follows one "
    "variable of the root.",
    match,
)
