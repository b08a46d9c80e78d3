"""A parameter that is named like a secret is not secure."""

from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import SECURE_TYPES
from armnorm.marketplace.inspection.powershell import is_one_of, member, members
from armnorm.marketplace.inspection.rule import Rule, in_each_level

_ABOUT_A_SECRET = ("name", "permission", "uri", "url", "version")


def is_misdeclared(name: str, declared: Any) -> bool:
    name = name.lower()
    if is_one_of(member(declared, "type"), "bool", *SECURE_TYPES):
        return False
    if "secret" in name:
        return not any(word in name for word in _ABOUT_A_SECRET)
    return "password" in name or "accountkey" in name


def match(part: Part) -> Iterator[Finding]:
    for name, declared in members(part.value, "parameters"):
        if is_misdeclared(name, declared):
            yield part.finding(
                ("parameters", name), f"the parameter '{name}' is named like a secret, and is not secure"
            )


RULE = Rule(
    "ARM707",
    Code(
        "error",
        "A parameter that is named like a secret is not secure",
        "make it secure, or rename it if it holds no secret",
        "Password params must be secure",
    ),
    "Plain parameters show in deployment history. arm-ttk goes by `password`, `secret` or `accountKey` in the name.",
    in_each_level(match),
)
