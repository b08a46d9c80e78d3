"""A resource's location is a fixed text."""

import re
from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import items, member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    for position, resource in enumerate(items(member(part.value, "resources"))):
        location = member(resource, "location")
        if truthy(location) and not re.fullmatch(r"\[.*\]|global", text_of(location).strip(), re.IGNORECASE):
            yield part.finding(
                ("resources", position, "location"), "this location is not 'global' or a one-line expression"
            )


RULE = Rule(
    "ARM703",
    Code(
        "error",
        "A resource's location is a fixed text",
        "use `[parameters('location')]`",
        "Resources Should Have Location",
    ),
    "A fixed region may not exist in the customer's cloud, or be closed to them.",
    in_each_level(match),
)
