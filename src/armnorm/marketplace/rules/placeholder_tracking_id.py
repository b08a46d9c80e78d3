"""The tracking id is a placeholder."""

import re
from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.rule import Rule
from armnorm.marketplace.inspection.tracking import tracking_deployments

_STAND_IN = r"^[0-]*$|[^\w.-]|xxxx|(?:^|[-_])(?:guid|uuid|your\w*|placeholder|todo|tbd|changeme|replace\w*)(?:$|[-_])"


def match(offer: Inspected) -> Iterator[Finding]:
    for keys, name in tracking_deployments(offer.deployed) if offer.deployed else ():
        if (
            offer.deployed
            and name
            and re.search(_STAND_IN, name.lower().removeprefix("pid-").removesuffix("-partnercenter"))
        ):
            yield offer.deployed.root.finding(keys, "this deployment's name is no real tracking id")


RULE = Rule(
    "ARM831",
    Code(
        "error",
        "The tracking id is a placeholder",
        "pack with `--tracking-id ID`, the id on the plan's Technical configuration page",
    ),
    "Usage is attributed only by the id that Partner Center gave the plan ([Microsoft](https://learn.microsoft.com/p"
    "artner-center/marketplace-offers/azure-partner-customer-usage-attribution)).",
    match,
)
