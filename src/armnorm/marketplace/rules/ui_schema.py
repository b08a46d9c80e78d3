"""The UI definition's schema or version is wrong."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import is_one_of, member
from armnorm.marketplace.inspection.rule import Rule, in_ui

_VERSION = "0.1.2-preview"
_SCHEMA = f"https://schema.management.azure.com/schemas/{_VERSION}/CreateUIDefinition.MultiVm.json#"


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    if ui.document.schema != _SCHEMA:
        yield ui.finding(("$schema",), f"`$schema` is not {_SCHEMA}")
    if not is_one_of(member(ui.value, "version"), _VERSION):
        yield ui.finding(("version",), f"`version` is not {_VERSION}")


RULE = Rule(
    "ARM803",
    Code(
        "error",
        "The UI definition's schema or version is wrong",
        "write it exactly so",
        "CreateUIDefinition Should Have Schema",
    ),
    "The portal has one schema, and arm-ttk compares its address letter for letter.",
    in_ui(match),
)
