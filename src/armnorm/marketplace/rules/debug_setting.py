"""A deployment logs its requests."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import is_one_of, member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    if member(part.value, "resources") is None:
        yield part.finding((), "arm-ttk fails on a template without `resources`", 'add `"resources": []`')
    for spot in part.of_type("microsoft.resources/deployments", under="resources"):
        detail = member(spot.holder, "properties", "debugSetting", "detailLevel")
        if truthy(detail) and not is_one_of(detail, "none"):
            keys = (*spot.keys[:-1], "properties", "debugSetting")
            yield Finding(part.document.name, keys, "this deployment's `detailLevel` is not 'none'")


RULE = Rule(
    "ARM711",
    Code("error", "A deployment logs its requests", "remove `debugSetting`", "Deployment Resources Must Not Be Debug"),
    "The log can hold secrets.",
    in_each_level(match),
)
