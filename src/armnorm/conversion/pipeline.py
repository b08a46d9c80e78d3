"""From a loaded document to the bytes of its 1.0 form, or to a refusal."""

from typing import Any

from armnorm.conversion.levels import Conversion, converted
from armnorm.conversion.options import Options
from armnorm.diagnostics import Diagnostic, Refusal, as_written, has_errors, strict_failure
from armnorm.diagnostics.limits import ARM_TEMPLATE_BYTES, deep_input_allowed
from armnorm.reading.source import dump
from armnorm.template.documents import require_template
from armnorm.template.structure import Template

__all__ = ["Conversion", "Options", "lower", "refuse_if_needed", "render"]


def render(template: Template, *, compact: bool) -> bytes:
    """Indentation counts towards ARM's 4 MB, so it is left out where it alone would break that limit."""
    if not compact and len(indented := dump(template, indent=True)) <= ARM_TEMPLATE_BYTES:
        return indented
    return dump(template) + b"\n"


@deep_input_allowed()
def lower(document: Any, options: Options) -> Conversion:
    """Converts plain JSON data, or raises `Refusal`."""
    if options.prune:
        from armnorm.conversion.pruned_lowering import lower_pruned

        return lower_pruned(document, options, lower)
    try:
        result = converted(require_template(document), options)
        found = result.diagnostics
    except Refusal as refusal:
        result, found = Conversion(document, []), list(refusal.diagnostics)
    diagnostics = refuse_if_needed(list(dict.fromkeys(as_written(document, each) for each in found)), options)
    return result._replace(template=result.template if result.changed else document, diagnostics=diagnostics)


def refuse_if_needed(diagnostics: list[Diagnostic], options: Options) -> list[Diagnostic]:
    """Returns those that the user has not asked to ignore."""
    diagnostics = [found for found in diagnostics if found.code not in options.ignore]
    if has_errors(diagnostics):
        raise Refusal(diagnostics)
    if options.strict and (first := next((found for found in diagnostics if found.severity == "warning"), None)):
        raise Refusal([*diagnostics, strict_failure(first)])
    return diagnostics
