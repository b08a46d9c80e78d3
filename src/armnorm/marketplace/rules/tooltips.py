"""A control has no tooltip."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import member, text_of
from armnorm.marketplace.inspection.rule import Rule, in_ui

_WITHOUT_TOOLTIP = (
    "common.editablegrid",
    "common.infobox",
    "common.section",
    "common.textblock",
    "solutions.armapicontrol",
    "solutions.graphapicontrol",
    "solutions.jitconfigurator",
)


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.find("type"):
        vendor, _, kind = text_of(spot.value).lower().partition(".")
        if (
            vendor == "microsoft"
            and "." in kind
            and kind not in _WITHOUT_TOOLTIP
            and not text_of(member(spot.holder, "toolTip")).strip()
        ):
            yield ui.finding((*spot.keys[:-1], "toolTip"), f"{name_of(spot)} has no tooltip")


RULE = Rule(
    "ARM811",
    Code("error", "A control has no tooltip", "add a `toolTip` that is not blank", "Tooltips Should Be Present"),
    "Customers need to know what a field is for.",
    in_ui(match),
)
