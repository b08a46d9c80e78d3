"""Conversion with `--prune`: prunes, lowers, and reports in terms of the user's own file."""

from collections.abc import Callable, Iterable
from typing import Any

from armnorm.conversion.levels import Conversion
from armnorm.conversion.options import Options
from armnorm.conversion.pruned_paths import path_before
from armnorm.conversion.pruning import Pruner
from armnorm.conversion.size_note import size_note
from armnorm.diagnostics import Diagnostic, Refusal, as_written
from armnorm.template.documents import require_template


def lower_pruned(document: Any, options: Options, lower: Callable[[Any, Options], Conversion]) -> Conversion:
    pruner = Pruner(options.root_only)
    pruned = pruner.prune(require_template(document))

    def placed(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        moved = (found._replace(keys=path_before(found.keys, pruned, document)) for found in diagnostics)
        return list(dict.fromkeys(as_written(document, _hinted(found)) for found in moved))

    try:
        result = lower(pruned.template, options._replace(prune=False))
    except Refusal as refusal:
        raise Refusal(placed(refusal.diagnostics)) from None
    # Lowering adds expressions of its own, which the calls may decide too.
    last = pruner.prune(result.template) if result.changed else pruned
    while not last.is_final:
        last = pruner.prune(last.template)
    template = last.template
    notes = [] if "ARM309" in options.ignore else [size_note(document, template)]
    changed = result.changed or pruned.origin is not None
    return result._replace(
        template=template if changed else document, diagnostics=placed(result.diagnostics) + notes, changed=changed
    )


def _hinted(found: Diagnostic) -> Diagnostic:
    """The one limit that is about the whole file is its size, and the usual advice for that is to prune."""
    is_too_large = found.code in ("ARM206", "ARM306") and not found.keys
    return found._replace(hint="move part of it into a linked template") if is_too_large else found
