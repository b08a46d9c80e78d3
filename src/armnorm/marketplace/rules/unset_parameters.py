"""A required parameter has no UI output."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import member, members
from armnorm.marketplace.inspection.rule import Rule


def match(offer: Inspected) -> Iterator[Finding]:
    for template, cause in offer.templates_beside_ui():
        for name, declared in members(template.value, "parameters"):
            if member(declared, "defaultValue") is not None or member(offer.ui_outputs, name) is not None:
                continue
            if cause:
                yield cause.whole.finding(
                    (), f"this file makes arm-ttk compare {template.name} with the UI", "rename or remove it"
                )
            else:
                yield template.whole.finding(("parameters", name), f"the required parameter '{name}' has no UI output")


RULE = Rule(
    "ARM503",
    Code(
        "error",
        "A required parameter has no UI output",
        "add it to `parameters.outputs` in createUiDefinition.json, or give it a default",
        "Parameters Without Default Must Exist In CreateUIDefinition",
    ),
    "Nothing else gives the parameter a value.",
    match,
    everywhere=True,
)
