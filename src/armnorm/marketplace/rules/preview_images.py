"""A virtual machine uses a preview image."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import followed
from armnorm.marketplace.inspection.powershell import Crash, is_one_of, like, member
from armnorm.marketplace.inspection.rule import Rule, in_each_level

_MACHINES = ("microsoft.compute/virtualmachines", "microsoft.compute/virtualmachinescalesets")


def match(part: Part) -> Iterator[Finding]:
    for spot in part.find("storageprofile"):
        if not any(is_one_of(member(each, "type"), *_MACHINES) for each in spot.parents):
            continue
        try:
            profile = followed(spot.value, part.value) if type(spot.value) is str else spot.value
        except Crash:
            yield part.finding_at(spot, "arm-ttk cannot follow this `storageProfile`", "write its members in place")
            continue
        image = member(profile, "imageReference")
        if any(
            like(each, "*preview") for each in (image, *(member(image, key) for key in ("offer", "sku", "version")))
        ):
            yield part.finding_at(spot, "this image is a preview")


RULE = Rule(
    "ARM713",
    Code(
        "error",
        "A virtual machine uses a preview image",
        "use a released image",
        "Virtual Machines Should Not Be Preview",
    ),
    "A preview image can be withdrawn at any time.",
    in_each_level(match),
)
