"""A parameters file has no version."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_parameters_file


def match(file: Part) -> Iterator[Finding]:
    version = member(file.value, "contentVersion")
    if type(version) is not str if truthy(version) else file.document.schema:
        yield file.finding(("contentVersion",), "`contentVersion` is missing, or is not a string")


RULE = Rule(
    "ARM823",
    Code(
        "error",
        "A parameters file has no version",
        'add `"contentVersion": "1.0.0.0"`',
        "DeploymentParameters Should Have ContentVersion",
    ),
    "arm-ttk tests every parameters file of the package.",
    in_each_parameters_file(match),
)
