"""viewDefinition.json is malformed."""

from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics import Path
from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import key_of, member, text_of
from armnorm.marketplace.inspection.rule import Rule

# What each kind of view requires in its `properties`, and each entry of the arrays below them.
_VIEWS = {
    "Overview": (),
    "Metrics": ("charts",),
    "CustomResources": ("displayName", "resourceType"),
    "Associations": ("displayName", "targetResourceType"),
}
_ENTRIES = {
    "charts": ("displayName", "metrics"),
    "metrics": ("name", "aggregationType", "resourceType"),
    "commands": ("displayName", "path"),
    "columns": ("key", "displayName"),
}


def match(offer: Inspected) -> Iterator[Finding]:
    for document in offer.documents:
        if document.name.lower() == "viewdefinition.json":
            faults = [((), "it is not JSON")] if document.unreadable else _faults(member(document.value, "views"))
            yield from (document.whole.finding(keys, message) for keys, message in faults)


def _faults(views: Any) -> Iterator[tuple[Path, str]]:
    if type(views) is not list:
        yield ("views",), "`views` is not an array"
        return
    for position, view in enumerate(views):
        if kind := key_of(_VIEWS, text_of(member(view, "kind"))):
            yield from _missing(member(view, "properties"), _VIEWS[kind], ("views", position, "properties"))
        else:
            yield ("views", position, "kind"), f"a view's `kind` is one of {', '.join(_VIEWS)}"


def _missing(holder: Any, required: tuple[str, ...], keys: Path) -> Iterator[tuple[Path, str]]:
    yield from ((keys, f"`{name}` is missing") for name in required if member(holder, name) is None)
    for name, needs in _ENTRIES.items():
        if type(entries := member(holder, name)) is list:
            for position, entry in enumerate(entries):
                yield from _missing(entry, needs, (*keys, name, position))
        elif entries is not None:
            yield (*keys, name), f"`{name}` is not an array"


RULE = Rule(
    "ARM833",
    Code("error", "viewDefinition.json is malformed", "correct it, or leave it out of the package"),
    "The portal builds the managed application's pages from it ([Microsoft](https://learn.microsoft.com/azure/azure-"
    "resource-manager/managed-applications/concepts-view-definition)).",
    match,
    everywhere=True,
)
