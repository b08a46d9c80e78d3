"""A secure string has a default."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import calls_in
from armnorm.marketplace.inspection.powershell import is_one_of, member, members, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    for name, declared in members(part.value, "parameters"):
        default = member(declared, "defaultValue")
        if (
            is_one_of(member(declared, "type"), "securestring")
            and truthy(default)
            and "newguid" not in calls_in(text_of(default))
        ):
            yield part.finding(("parameters", name, "defaultValue"), f"the secure parameter '{name}' has a default")


RULE = Rule(
    "ARM708",
    Code(
        "error",
        "A secure string has a default",
        "remove the default, or make it empty or `[newGuid()]`",
        "Secure String Parameters Cannot Have Default",
    ),
    "Every customer can read the template, and so the default.",
    in_each_level(match),
)
