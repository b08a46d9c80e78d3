"""A password is written into a default."""

from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of
from armnorm.marketplace.inspection.documents import Finding, children
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import key_of, member, members
from armnorm.marketplace.inspection.rule import Rule
from armnorm.template.stand_ins import UNSET

_ENDINGS = ("password", "passwd", "pwd", "passphrase", "secret", "accountkey")
_SWITCHES = ("true", "false", "yes", "no", "enabled", "disabled", "none")


def match(offer: Inspected) -> Iterator[Finding]:
    for part in offer.levels:
        for name, declared in members(part.value, "parameters"):
            if not key_of(declared, "allowedValues") and _holds_password(name, member(declared, "defaultValue")):
                yield part.finding(
                    ("parameters", name, "defaultValue"), f"the default of '{name}' holds a password in clear"
                )
    for spot in offer.ui.whole.of_type("microsoft.common.passwordbox") if offer.ui else ():
        if offer.ui and _holds_password("password", member(spot.holder, "defaultValue")):
            message = f"the default of {name_of(spot)} is a password in clear"
            yield offer.ui.whole.finding((*spot.keys[:-1], "defaultValue"), message, "remove the default")


def _holds_password(name: str | int, value: Any) -> bool:
    if type(value) is str:
        is_text = bool(value.strip()) and not value.startswith(("[", UNSET)) and value.lower() not in _SWITCHES
        return is_text and str(name).lower().endswith(_ENDINGS)
    return any(_holds_password(key, child) for key, child in children(value))


RULE = Rule(
    "ARM832",
    Code("error", "A password is written into a default", "remove the default, and make the parameter secure"),
    "Every customer can read the package. Certification policy 300.4.4 forbids credentials in it "
    "([Microsoft](https://learn.microsoft.com/legal/marketplace/certification-policies#30044-parameters)).",
    match,
    everywhere=True,
)
