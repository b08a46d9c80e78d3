"""An administrator's password is written out."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.credentials import literal_credentials
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    for key in ("administratorloginpassword", "adminpassword"):
        yield from literal_credentials(part, key)


RULE = Rule(
    "ARM714",
    Code(
        "error",
        "An administrator's password is written out",
        "take it from a secure parameter",
        "adminPassword Should Not Be A Literal",
    ),
    "Every customer can read the template, and all would share the password.",
    in_each_level(match),
)
