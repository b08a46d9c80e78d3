"""An administrator's name is written out."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.credentials import literal_credentials
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    for key in ("administratorlogin", "adminusername"):
        yield from literal_credentials(part, key)


RULE = Rule(
    "ARM715",
    Code(
        "error",
        "An administrator's name is written out",
        "take it from a parameter of the main template, and ask for that in the UI",
        "adminUsername Should Not Be A Literal",
    ),
    "A name that every customer shares is half of a guessed login. arm-ttk finds the key at any depth, "
    "also inside a module's argument.",
    in_each_level(match),
)
