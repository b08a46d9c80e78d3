"""A host of the public cloud is written out."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.rule import Rule

_HOSTS = (
    "api.loganalytics.io",
    "asazure.windows.net",
    "azuredatalakeanalytics.net",
    "azuredatalakestore.net",
    "core.windows.net",
    "database.windows.net",
    "datalake.azure.net",
    "gallery.azure.com",
    "graph.windows.net",
    "login.microsoftonline.com",
    "management.azure.com",
    "vault.azure.net",
)
_EXCUSED_AFTER = ("https://schema.", "https://devopsgallerystorage.blob.")


def hosts_in(text: str) -> list[str]:
    return [
        host for host in _HOSTS if any(not before.endswith(_EXCUSED_AFTER) for before in text.lower().split(host)[:-1])
    ]


def match(offer: Inspected) -> Iterator[Finding]:
    for part in offer.levels:
        for keys, text, line in part.texts_with(_HOSTS, offer.locators[part.document].parameters(part)[0]):
            for host in hosts_in(text):
                yield Finding(part.document.name, keys, f"this names the host {host}", text=host, line=line)


RULE = Rule(
    "ARM701",
    Code(
        "error",
        "A host of the public cloud is written out",
        "take it from `environment()`, or from a parameter",
        "DeploymentTemplate Must Not Contain Hardcoded Uri",
    ),
    "Other clouds have other hosts. Only a template's own `parameters` may name one. Descriptions and comments count.",
    match,
)
