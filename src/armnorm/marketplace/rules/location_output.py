"""The UI does not pass on the location."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import member, text_of
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    if text_of(member(offer.ui_outputs, "location")).strip().lower() != "[location()]":
        yield ui.finding(
            ("parameters", "outputs", "location"), "there is no output `location` that is just `[location()]`"
        )


RULE = Rule(
    "ARM807",
    Code(
        "error",
        "The UI does not pass on the location",
        'add `"location": "[location()]"` to `parameters.outputs`',
        "Location Should Be In Outputs",
    ),
    "Otherwise the region that the customer picks has no effect.",
    in_ui(match),
)
