"""Keeps arm-ttk from testing the main template's modules once more, as those of a linked template."""

from armnorm.analysis.resource_ids import scope_of
from armnorm.conversion.pipeline import render
from armnorm.diagnostics import Diagnostic
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.marketplace.certification import findings
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.reading.offers import MAIN
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template
from armnorm.transforms.repairs.add_idle_module import add_idle_module


def with_own_modules(templates: dict[str, bytes], *, compact: bool) -> dict[str, bytes]:
    """The linked templates that get a module of their own. There are none unless that removes a finding."""
    if len(templates) < 2 or MAIN not in templates:
        return {}
    borrowers = {each.name: normalized(each.value) for each in Inspected(templates).borrowers}
    if not borrowers or not all(map(_has_room, borrowers.values())):
        return {}
    if _findings_in_main(templates) == _findings_in_main({MAIN: templates[MAIN]}):
        return {}
    return {name: render(add_idle_module(template), compact=compact) for name, template in borrowers.items()}


def _has_room(template: Template) -> bool:
    """At any other scope than a resource group, a deployment needs a location."""
    is_in_group = scope_of(template) == "resourceGroup"
    resources = template.get("resources")
    return is_in_group and type(resources) is list and len(resources) < ARM_SECTION_ENTRIES["resources"]


def _findings_in_main(templates: dict[str, bytes]) -> set[Diagnostic]:
    return {found for name, found in findings(templates, {}) if name == MAIN}
