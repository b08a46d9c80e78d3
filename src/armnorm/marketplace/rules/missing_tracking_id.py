"""Partner Center adds no usage attribution."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import CODES
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.rule import Rule
from armnorm.marketplace.inspection.tracking import tracking_deployments


def match(offer: Inspected) -> Iterator[Finding]:
    if (
        (main := offer.deployed)
        and main.root.of_type("microsoft.resources/deployments", under="resources")
        and not tracking_deployments(main)
    ):
        hint = "pack with `--tracking-id ID`, the id on the plan's Technical configuration page"
        yield main.root.finding(
            ("resources",), "the template has nested deployments, and none is named `pid-...`", hint
        )


RULE = Rule(
    "ARM304",
    CODES["ARM304"],
    "Partner Center adds the id itself, but publishers get `AzureAppCannotAddTrackingId` where the template has "
    "nested deployments. It counts only in the main template "
    "([Microsoft](https://learn.microsoft.com/partner-center/marketplace/azure-partner-customer-usage-attribution)).",
    match,
)
