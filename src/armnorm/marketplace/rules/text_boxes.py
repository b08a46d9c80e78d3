"""A text box takes any text."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.dotnet_regex import fault_in
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import items, member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type("microsoft.common.textbox"):
        constraints, keys = member(spot.holder, "constraints"), (*spot.keys[:-1], "constraints")
        validations = member(constraints, "validations")
        patterns = (member(each, "regex") for each in items(validations if truthy(validations) else constraints))
        if not (pattern := next(filter(truthy, patterns), None)):
            yield ui.finding(keys, f"{name_of(spot)} has no `regex`")
        elif fault := fault_in(text_of(pattern)):
            yield ui.finding(keys, f"in the `regex` of {name_of(spot)}, {fault}", "write it so that .NET reads it too")
        elif not truthy(validations) and not truthy(member(constraints, "validationMessage")):
            yield ui.finding(keys, f"{name_of(spot)} has no `validationMessage`", "add one beside `regex`")


RULE = Rule(
    "ARM810",
    Code(
        "error",
        "A text box takes any text",
        "give it `constraints.validations` with a `regex` and a `message`",
        "Textboxes Are Well Formed",
    ),
    "A bad value should be caught before the deployment. The `regex` must also be one that .NET reads.",
    in_ui(match),
)
