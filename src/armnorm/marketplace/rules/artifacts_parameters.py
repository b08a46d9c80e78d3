"""`_artifactsLocation` or its token is not declared as usual."""

from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import is_one_of, member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule

_LOCATION, _TOKEN = "_artifactsLocation", "_artifactsLocationSasToken"


def faults(template: Any, in_main: bool) -> Iterator[tuple[str, str]]:
    """Each as the parameter to point at, and the message."""
    location, token = (member(template, "parameters", name) for name in (_LOCATION, _TOKEN))
    if location is None:
        return
    if not is_one_of(member(location, "type"), "string", "securestring"):
        yield _LOCATION, f"'{_LOCATION}' is not a string"
    if token is None:
        yield _LOCATION, f"there is no '{_TOKEN}' beside '{_LOCATION}'"
    elif not is_one_of(member(token, "type"), "securestring"):
        yield _TOKEN, f"'{_TOKEN}' is not a secure string"
    defaults = {_LOCATION: member(location, "defaultValue"), _TOKEN: member(token, "defaultValue")}
    if not in_main:
        yield from (
            (name, f"'{name}' has a default outside the main template") for name in defaults if truthy(defaults[name])
        )
        return
    if "deployment().properties.templatelink" not in text_of(defaults[_LOCATION]).lower():
        yield _LOCATION, f"'{_LOCATION}' does not default to the template's own link"
    if token is not None and defaults[_TOKEN] is None:
        yield _TOKEN, f"'{_TOKEN}' has no default"


def match(offer: Inspected) -> Iterator[Finding]:
    for part, in_main in offer.roles():
        for name, message in faults(part.value, in_main):
            yield part.finding(("parameters", name), message)


RULE = Rule(
    "ARM716",
    Code(
        "error",
        "`_artifactsLocation` or its token is not declared as usual",
        "in the main template, give them the defaults `[deployment().properties.templateLink.uri]` and an empty "
        "secure string",
        "artifacts parameter",
    ),
    "The Marketplace decides where the package is served from. A linked template gets both values from its caller, "
    "and has no defaults.",
    match,
)
