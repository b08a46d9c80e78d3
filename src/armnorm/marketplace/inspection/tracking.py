"""Finds the deployment that attributes usage to the publisher."""

import re

from armnorm.diagnostics import Path
from armnorm.marketplace.inspection.documents import Document
from armnorm.marketplace.inspection.expression_text import names_in
from armnorm.marketplace.inspection.powershell import member, text_of


def tracking_deployments(main: Document) -> list[tuple[Path, str | None]]:
    """The path of each one's name, and that name if it is not put together. One inside a module does not count."""
    found: list[tuple[Path, str | None]] = []
    for spot in main.root.of_type("microsoft.resources/deployments", under="resources"):
        if len(spot.keys) == 3 and (name := text_of(member(spot.holder, "name"))):
            texts = [name]
            texts += (text_of(member(main.value, "variables", each)) for each in names_in(name, "variables"))
            for each in names_in(name, "parameters"):
                texts.append(text_of(member(main.value, "parameters", each, "defaultValue")))
            if text := next((text for text in texts if re.search("(?:^|')pid-", text, re.IGNORECASE)), None):
                found.append(((*spot.keys[:-1], "name"), None if text.startswith("[") else text))
    return found
