"""Makes a template ready for the Marketplace: prunes it, converts it, and repairs what can be repaired."""

from collections.abc import Iterator
from typing import Any

from armnorm.analysis.level import Level
from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import Conversion, lower, refuse_if_needed, render
from armnorm.diagnostics import Diagnostic
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.marketplace.added_defaults import with_defaults_blanked
from armnorm.marketplace.certification import findings, is_nested_2_0
from armnorm.marketplace.leaks import beyond_arm_ttk, leaks
from armnorm.marketplace.origin import Origin
from armnorm.marketplace.real_faults import fixed_sizes, repairable
from armnorm.marketplace.repairing import Round, is_converted
from armnorm.reading.offers import MAIN
from armnorm.reading.source import dump
from armnorm.template.modules import Module, fold_levels, modules_in, with_bodies
from armnorm.template.structure import Template
from armnorm.transforms.repairs.subject import Subject


@deep_input_allowed()
def prepare(document: Any, options: Options, ui: Any = None) -> Conversion:
    """One template of an offer, as it should ship. It refuses as `lower` does. A main template comes with its `ui`."""
    conversion = _repaired(document, options, ui)
    return conversion._replace(diagnostics=refuse_if_needed(conversion.diagnostics, options))


@deep_input_allowed()
def lower_for_marketplace(document: Any, options: Options) -> Conversion:
    """Like `prepare`, for a main template on its own. It also refuses if a blocker or a leak remains."""
    conversion = _repaired(document, options)
    shipped = {MAIN: render(conversion.template, compact=False)}
    remaining = [found for _, found in findings(shipped, {MAIN: document}) if not is_nested_2_0(found)]
    leaked = leaks({MAIN: Origin(conversion.template, document)}, lambda *_: (), root_only=options.root_only)
    diagnostics = [found for found in conversion.diagnostics if found.code != "ARM304"]
    diagnostics += beyond_arm_ttk((found for _, found in leaked), remaining) + remaining
    return conversion._replace(diagnostics=refuse_if_needed(list(dict.fromkeys(diagnostics)), options), changed=True)


def _repaired(document: Any, options: Options, ui: Any = None) -> Conversion:
    conversion = lower(document, options._replace(prune=True, strict=False))

    def modules(level: Template) -> Iterator[Module]:
        return (each for each in modules_in(level) if is_converted(each.body, options.root_only))

    template: Template = fold_levels(conversion.template, lambda level, bodies, _: with_bodies(level, bodies), modules)
    name, notes = "linked.json" if options.as_module else MAIN, list[Diagnostic]()
    if ui:
        template, blanked = with_defaults_blanked(origin := Origin(template, document), ui)
        notes += _traced(blanked, origin)
    while True:  # Each repair removes its own cause, and may uncover the next, one call further down.
        origin, found = Origin(template, document), [each for _, each in findings({name: dump(template)}, {})]
        attempt = Round(tried := repairable(found, origin), modules)
        if tried:
            template = attempt.repaired(Subject(Level.read(template), origin.is_public)).template
        if not attempt.done:
            break
        notes += _traced([*attempt.done, *fixed_sizes(attempt.done, origin)], origin)
    conversion = conversion._replace(diagnostics=list(dict.fromkeys([*conversion.diagnostics, *notes])))
    return conversion._replace(template=template, changed=True) if notes else conversion


def _traced(diagnostics: list[Diagnostic], origin: Origin) -> Iterator[Diagnostic]:
    return (found._replace(keys=origin.path(found.keys)) for found in diagnostics)
