"""Offers whose nullable parameter `p` gets a default that is not among the choices of its control."""

import json

import armnorm
from tests.builders import nullable, site, template
from tests.certification_cases import LOCATION, SIZES, choices, offer, ui, write
from tests.offers import contents


def behind(control, declared, key="sent", value="parameters('p')"):
    resources = {"a": site("a", properties={key: f"[{value}]"})}
    source = template(resources, parameters={"location": LOCATION, "p": declared})
    return offer(source, ui(control, outputs={"p": "[basics('c')]"}))


# Each with values for `p`: those that the original accepts, and those that it rejects.
BLANKED = {
    "string": (behind(choices("a", "b"), nullable("string")), ["a", ""], []),
    "long-string": (behind(choices("abc"), nullable("string", minLength=3)), ["abc"], ["", "ab"]),
    "int": (behind(choices(1, 2), nullable("int")), [1, 0], []),
    "positive": (behind(choices(2, 3), nullable("int", minValue=2, maxValue=3)), [2], [0, 1, 4]),
    "negative": (behind(choices(-2), nullable("int", minValue=-3, maxValue=-2)), [-2], [0, -1]),
    "array": (behind(choices("a", "b"), nullable("array")), [["a"], []], []),
    "fallback": (behind(choices("a"), nullable("string"), value="coalesce(parameters('p'), 'z')"), ["a", ""], []),
    "bool": (behind(choices(False), nullable("bool"), value="coalesce(parameters('p'), true())"), [False, True], []),
    "size": (behind(SIZES, nullable("string"), "vmSize"), ["Standard_B1s", ""], []),
    "allowed-size": (
        behind(SIZES, nullable("string", allowedValues=["Standard_B1s"]), "vmSize"),
        ["Standard_B1s"],
        [""],
    ),
}


def packed(files, folder, **options):
    """The codes of the repairs, and the main template as it ships."""
    said = []
    armnorm.package(write(files, folder / "offer"), folder / "offer.zip", on_warning=said.append, **options)
    shipped = json.loads(contents(folder / "offer.zip")["mainTemplate.json"])
    return [found.code for found in said if found.code >= "ARM7"], shipped
