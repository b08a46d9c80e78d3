"""The UI definition's handler is wrong."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import is_one_of, member
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    if not is_one_of(member(ui.value, "handler"), "microsoft.azure.createuidef", "microsoft.compute.multivm"):
        yield ui.finding(("handler",), "`handler` is missing, or is none that the portal knows")


RULE = Rule(
    "ARM804",
    Code(
        "error",
        "The UI definition's handler is wrong",
        "set `handler` to `Microsoft.Azure.CreateUIDef`",
        "Handler Must Be Correct",
    ),
    "The portal knows that handler, and its older name.",
    in_ui(match),
)
