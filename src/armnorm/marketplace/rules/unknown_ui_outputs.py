"""A UI output names no parameter."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_ui

# The portal takes these for the managed application itself, and does not pass them on.
_PORTAL_OUTPUTS = ("applicationresourcename", "jitaccesspolicy", "managedidentity", "managedresourcegroupid")


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    if not truthy(member(ui.value, "parameters", "outputs")):
        yield ui.finding(("parameters",), "the UI definition has no outputs", "add `parameters.outputs`")
    for template, cause in offer.templates_beside_ui():
        for name in offer.ui_outputs:
            if name.lower() in _PORTAL_OUTPUTS or truthy(member(template.value, "parameters", name)):
                continue
            if cause:
                yield cause.whole.finding(
                    (), f"this file makes arm-ttk look for the UI's outputs in {template.name}", "rename or remove it"
                )
            else:
                yield ui.finding(("parameters", "outputs", name), f"the UI output '{name}' names no parameter")


RULE = Rule(
    "ARM502",
    Code(
        "error",
        "A UI output names no parameter",
        "remove the output, or add the parameter",
        "Outputs Must Be Present In Template Parameters",
    ),
    "The portal passes every output to the template, and ARM rejects one that it does not declare.",
    in_ui(match),
    everywhere=True,
)
