"""Small offers that pass certification, for the tests of `package`."""

import zipfile

from tests.builders import STRING, module, template

TRACKING_ID = "pid-7f3c2a91-5b64-4e0d-9c18-2d6e8a4b1f05-partnercenter"
VERSION = "2025-04-01"
BASE, SAS = "parameters('_artifactsLocation')", "parameters('_artifactsLocationSasToken')"
LOCATION = {"location": {"type": "string", "defaultValue": "[resourceGroup().location]"}}
ARTIFACTS = {
    "_artifactsLocation": {"type": "string", "defaultValue": "[deployment().properties.templateLink.uri]"},
    "_artifactsLocationSasToken": {"type": "securestring", "defaultValue": ""},
}
KEY = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64 + "\n-----END PRIVATE KEY-----\n"


def ui(**outputs):
    return {
        "$schema": "https://schema.management.azure.com/schemas/0.1.2-preview/CreateUIDefinition.MultiVm.json#",
        "handler": "Microsoft.Azure.CreateUIDef",
        "version": "0.1.2-preview",
        "parameters": {"basics": [], "steps": [], "outputs": {"location": "[location()]"} | outputs},
    }


def url(path):
    return f"[uri({BASE}, concat({path}, {SAS}))]"


def script(name="setup", **properties):
    kind = {"type": "Microsoft.Resources/deploymentScripts", "apiVersion": "2023-08-01"}
    return kind | {"name": name, "location": "[parameters('location')]", "properties": properties}


def call(name, body, arguments=None, **keys):
    return module(name, body, arguments, **keys) | {"apiVersion": VERSION}


def link(name, target, **properties):
    """`target` is a `templateLink`, or else its `uri`."""
    target = target if isinstance(target, dict) else {"uri": target}
    return call(name, None) | {"properties": {"mode": "Incremental", "templateLink": target} | properties}


def tracking(name=TRACKING_ID):
    return call(name, None) | {"properties": {"mode": "Incremental", "template": template([])}}


def main(*resources, parameters=None, **sections):
    """Plain 1.0. It has the parameters of an offer with artifacts, and uses them."""
    first = script("first", home=f"[empty(concat({BASE}, {SAS}))]")
    return template([tracking(), first, *resources], parameters=LOCATION | ARTIFACTS | (parameters or {}), **sections)


def as_2_0(document):
    resources = {each["name"].partition("-")[0]: each for each in document["resources"]}
    return template(resources, **{key: document[key] for key in document if key not in ("resources", "$schema")})


def linked(*resources, **sections):
    return template(list(resources), **sections)


def choice(*values):
    return STRING | {"defaultValue": values[0], "allowedValues": list(values)}


def contents(file="offer.zip"):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
