"""Conversion gives a nullable parameter a default. Only with the UI at hand can one tell that arm-ttk minds it."""

from typing import Any

from armnorm.analysis.level import Level
from armnorm.diagnostics import Diagnostic
from armnorm.marketplace.inspection.controls import is_stand_in
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.origin import Origin
from armnorm.marketplace.remedies import BLANK_DEFAULT
from armnorm.marketplace.rules import size_selectors, ui_choices
from armnorm.reading.offers import MAIN, UI
from armnorm.reading.source import dump
from armnorm.template.structure import Template
from armnorm.transforms.repairs.blank_default import blank_default


def with_defaults_blanked(main: Origin, ui: Any) -> tuple[Template, list[Diagnostic]]:
    """The converted template, and a note for each repair. A default that its author wrote is the author's to change."""
    template, notes = main.converted, []
    parameters = template.get("parameters", {})
    offer = Inspected({MAIN: dump({"parameters": parameters}), UI: dump(ui)})
    minded = {found.default_of.lower() for rule in (ui_choices, size_selectors) for found in rule.RULE.match(offer)}
    for name in (name for name in parameters if name.lower() in minded):
        written = main.value(("parameters", name, "defaultValue"))
        if (written is None or is_stand_in(written)) and (level := blank_default(Level.read(template), name)):
            template = level.template
            notes.append(BLANK_DEFAULT.note(("parameters", name)))
    return template, notes
