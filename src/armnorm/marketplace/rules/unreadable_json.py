"""A JSON file cannot be read."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import truthy
from armnorm.marketplace.inspection.rule import Rule


def match(offer: Inspected) -> Iterator[Finding]:
    for document in offer.documents:
        for cause in document.unreadable:
            yield Finding(document.name, cause.keys, cause.message, line=cause.line)
        if not document.unreadable and not truthy(document.value):
            yield Finding(document.name, (), "arm-ttk takes a file with an empty value for unreadable")
        for keys in document.bad_keys:
            yield Finding(
                document.name,
                keys,
                f"'{keys[-1]}' differs from another key only in case" if keys[-1] else "a key is empty",
            )


RULE = Rule(
    "ARM821",
    Code(
        "error", "A JSON file cannot be read", "correct it, or leave it out of the package", "JSONFiles Should Be Valid"
    ),
    "arm-ttk reads every JSON file of the package, with PowerShell. That refuses an empty key, and two that differ "
    "only in case.",
    match,
)
