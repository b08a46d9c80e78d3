"""A validation has no message."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import items, key_of
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.filled("validations"):
        for position, validation in enumerate(items(spot.value)):
            if not key_of(validation, "message"):
                yield ui.finding((*spot.keys, position), "this validation has no `message`")


RULE = Rule(
    "ARM814",
    Code("error", "A validation has no message", "add a `message`", "Validations Must Have Message"),
    "The customer must learn why a value is refused.",
    in_ui(match),
)
