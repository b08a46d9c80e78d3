"""A UI output reads a control that does not exist."""

import re
from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import equal, items, member
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for name, value in offer.ui_outputs.items():
        texts = [each for each in (value.values() if isinstance(value, dict) else [value]) if type(each) is str]
        for text in texts:
            for function, first, element in re.findall(r"\[\s*(\w+)\(\s*'([^']+)'\s*\)?(?:\.(\w+))?", text):
                if function.lower() not in ("basics", "steps"):
                    continue
                found, keys = _named(member(ui.value, "parameters", function), first), ("parameters", "outputs", name)
                if not found:
                    yield ui.finding(keys, f"`{function}` has no '{first}'")
                elif function.lower() == "steps" and element and not _named(member(found, "elements"), element):
                    yield ui.finding(keys, f"the step '{first}' has no element '{element}'")


def _named(entries: Any, name: str) -> list[Any]:
    return [entry for entry in items(entries) if equal(member(entry, "name"), name)]


RULE = Rule(
    "ARM802",
    Code(
        "error", "A UI output reads a control that does not exist", "correct the name", "Controls In Outputs Must Exist"
    ),
    "The output would be empty. arm-ttk knows `steps('basics')` only if a step has that name.",
    in_ui(match),
)
