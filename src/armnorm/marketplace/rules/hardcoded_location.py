"""The customer cannot choose the location."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import looks_computed
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import Crash, is_one_of, member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule
from armnorm.reading.source import dump

IMPLIED_LOCATIONS = ("resourcegroup().location", "deployment().location")


def is_fit_default(default: Any, in_main: bool) -> bool:
    text = text_of(default).strip().lower()
    if in_main:
        return not truthy(default) or text in ("global", *(f"[{each}]" for each in IMPLIED_LOCATIONS))
    return default is None or any(each in text for each in IMPLIED_LOCATIONS)


def is_fit_location(location: Any) -> bool:
    with suppress(Crash):
        return is_one_of(location, "global") or looks_computed(location)
    return False


def match(offer: Inspected) -> Iterator[Finding]:
    for part, in_main in offer.roles():
        yield from _in_parameter(part, in_main)
    for part in offer.levels:
        yield from _implied(part, offer)
        yield from _in_resources(part)
        yield from _unreadable(part, offer)


def _in_parameter(part: Part, in_main: bool) -> Iterator[Finding]:
    declared, keys = member(part.value, "parameters", "location"), ("parameters", "location")
    if declared is not None and not is_one_of(member(declared, "type"), "string"):
        yield part.finding(keys, "the parameter 'location' is not a string", "give it the type `string`")
    if not is_fit_default(member(declared, "defaultValue"), in_main):
        hint = "make it `[resourceGroup().location]`, or remove it"
        yield part.finding((*keys, "defaultValue"), "the parameter 'location' has a default of its own", hint)


def _implied(part: Part, offer: Inspected) -> Iterator[Finding]:
    locator = offer.locators[part.document]
    deployments = (spot.keys[:-1] for spot in part.of_type("microsoft.resources/deployments"))
    excused, obstacle = locator.parameters(part)
    excused |= {keys for keys in deployments if not locator.obstacle(keys, part.keys)}
    for keys, text, line in part.texts_with(IMPLIED_LOCATIONS, excused):
        used = "resourceGroup().location" if IMPLIED_LOCATIONS[0] in text.lower() else "deployment().location"
        if obstacle and keys != part.keys and is_one_of(keys[len(part.keys)], "parameters"):
            yield obstacle._replace(message=f"{obstacle.message} hides from arm-ttk that {used} is a default")
        else:
            yield Finding(part.document.name, keys, f"this uses {used}", text=used.lower(), line=line)


def _in_resources(part: Part) -> Iterator[Finding]:
    for spot in part.find("location"):
        *_, section, position, _ = ("", "", *spot.keys[len(part.keys) :])
        if str(section).lower().endswith("resources") and type(position) is int and not is_fit_location(spot.value):
            yield part.finding_at(spot, "this location is neither 'global' nor an expression that arm-ttk recognises")


def _unreadable(part: Part, offer: Inspected) -> Iterator[Finding]:
    if not part.keys:
        return
    if not isinstance(part.value, dict):
        yield part.finding(
            (), "arm-ttk cannot read an inner-scope template that is no object", "write the template in place"
        )
    elif obstacle := offer.locators[part.document].obstacle(part.keys):
        yield obstacle._replace(message=f"{obstacle.message} hides a module from arm-ttk")
    elif offer.borrowers and part.document is offer.main and b'"template":' in dump(part.value).lower():
        message = (
            f"arm-ttk garbles a module that holds another, when it tests {offer.borrowers[0].name}, which has none"
        )
        yield part.finding(
            (), message, "add an empty inner-scope deployment to that linked template, as `armnorm package` does"
        )


RULE = Rule(
    "ARM702",
    Code(
        "error",
        "The customer cannot choose the location",
        "use `parameters('location')`, whose default is `[resourceGroup().location]`",
        "Location Should Not Be Hardcoded",
    ),
    "The portal passes the chosen region as `location`. This test also fails where arm-ttk cannot find a module in "
    "the file's text.",
    match,
)
