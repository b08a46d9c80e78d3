"""A parameters file has no parameters."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_parameters_file


def match(file: Part) -> Iterator[Finding]:
    if (file.document.schema or truthy(member(file.value, "contentVersion"))) and not truthy(
        member(file.value, "parameters")
    ):
        yield file.finding(("parameters",), "`parameters` is missing")


RULE = Rule(
    "ARM824",
    Code(
        "error",
        "A parameters file has no parameters",
        "add `parameters`, or leave the file out of the package",
        "DeploymentParameters Should Have Parameters",
    ),
    "arm-ttk tests every parameters file of the package.",
    in_each_parameters_file(match),
)
