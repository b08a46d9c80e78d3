"""A parameters file's schema is wrong."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import is_one_of, member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_parameters_file

_SCHEMAS = tuple(
    f"https://schema.management.azure.com/schemas/{date}/deploymentparameters.json#"
    for date in ("2015-01-01", "2019-04-01")
)


def match(file: Part) -> Iterator[Finding]:
    schema = file.document.schema
    if (schema or truthy(member(file.value, "contentVersion"))) and not is_one_of(schema, *_SCHEMAS):
        yield file.finding(("$schema",), "`$schema` is missing, or is not that of a parameters file")


RULE = Rule(
    "ARM822",
    Code(
        "error",
        "A parameters file's schema is wrong",
        "use the one of 2019-04-01, or leave the file out of the package",
        "DeploymentParameters Should Have Schema",
    ),
    "arm-ttk tests every parameters file of the package.",
    in_each_parameters_file(match),
)
