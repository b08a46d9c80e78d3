"""The choice of an existing resource does not reach the template."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of, output_like
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import equal, member, text_of
from armnorm.marketplace.inspection.rule import Rule, in_ui

_SELECTORS = (
    "microsoft.network.publicipaddresscombo",
    "microsoft.network.virtualnetworkcombo",
    "microsoft.storage.storageaccountselector",
)


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type(*_SELECTORS):
        if equal(member(spot.holder, "options", "hideExisting"), True):
            continue
        for key in ("newOrExisting", "resourceGroup"):
            if output_like(offer, f"*{text_of(member(spot.holder, 'name'))}*.{key}*") is None:
                yield ui.finding(spot.keys[:-1], f"no output gives the `{key}` of {name_of(spot)}")


RULE = Rule(
    "ARM806",
    Code(
        "error",
        "The choice of an existing resource does not reach the template",
        "add that output, or set `options.hideExisting`",
        "HideExisting Must Be Correctly Handled",
    ),
    "The template must know whether the resource exists, and in which group.",
    in_ui(match),
)
