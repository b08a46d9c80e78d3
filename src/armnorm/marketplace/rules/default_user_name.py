"""A user name has a default."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type("microsoft.compute.usernametextbox"):
        if truthy(member(spot.holder, "defaultValue")):
            yield ui.finding((*spot.keys[:-1], "defaultValue"), f"{name_of(spot)} has a default")


RULE = Rule(
    "ARM812",
    Code("error", "A user name has a default", "remove `defaultValue`", "Usernames Should Not Have A Default"),
    "Most customers would keep it, and a known name is half of a login.",
    in_ui(match),
)
