"""A password is asked for only once."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import equal, member
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type("microsoft.common.passwordbox", "microsoft.compute.credentialscombo"):
        if equal(member(spot.holder, "options", "hideConfirmation"), True):
            yield ui.finding(
                (*spot.keys[:-1], "options", "hideConfirmation"), f"{name_of(spot)} hides its confirmation"
            )


RULE = Rule(
    "ARM805",
    Code(
        "error",
        "A password is asked for only once",
        "remove `hideConfirmation`",
        "Credential Confirmation Should Not Be Hidden",
    ),
    "A slip of the finger would lock the customer out.",
    in_ui(match),
)
