"""The template holds 2.0."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import CODES
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import key_of
from armnorm.marketplace.inspection.rule import Rule


def match(offer: Inspected) -> Iterator[Finding]:
    for template in offer.templates:
        for spot in template.whole.find("languageversion"):
            if not spot.parents or key_of(spot.holder, "resources"):
                subject = "this nested template" if spot.parents else "the template"
                yield template.whole.finding_at(
                    spot, f"{subject} is not plain 1.0", "build the zip with `armnorm package`"
                )


RULE = Rule(
    "ARM401",
    CODES["ARM401"],
    "Managed applications take languageVersion 1.0 only ([Microsoft](https://learn.microsoft.com/azure/azure-resourc"
    "e-manager/managed-applications/reference-main-template-artifact)).",
    match,
    everywhere=True,
)
