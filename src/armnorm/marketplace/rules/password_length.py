"""A password box takes any length."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.dotnet_regex import fault_in
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type("microsoft.common.passwordbox"):
        keys = (*spot.keys[:-1], "constraints", "regex")
        pattern = text_of(member(spot.holder, "constraints", "regex"))
        if not truthy(member(spot.holder, "constraints")):
            yield ui.finding(keys, f"{name_of(spot)} has no constraints")
        elif not pattern or (pattern.lstrip().startswith("[") and pattern.rstrip().endswith("]")):
            continue
        elif fault := fault_in(pattern):
            yield ui.finding(keys, f"in the `regex` of {name_of(spot)}, {fault}", "write it so that .NET reads it too")
        elif not any(part[:1].isdigit() for part in pattern.split("{")[1:]):
            yield ui.finding(keys, f"the `regex` of {name_of(spot)} sets no length")


RULE = Rule(
    "ARM809",
    Code(
        "error",
        "A password box takes any length",
        "give it `constraints` with a `regex` that has a length, such as `{12,}`",
        "PasswordBoxes Must Have Min Length",
    ),
    "Short passwords are guessed. The `regex` must also be one that .NET reads.",
    in_ui(match),
)
