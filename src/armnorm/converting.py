"""`convert`: the pipeline, with the Marketplace's repairs and rules around it if they are asked for."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import Conversion, lower
from armnorm.diagnostics import Diagnostic
from armnorm.reading.source import private_copy, unshared
from armnorm.template.structure import Template


def convert(
    template: Mapping[str, Any],
    *,
    allow: Iterable[str] = (),
    root_only: bool = False,
    strict: bool = False,
    ignore: Iterable[str] = (),
    prune: bool = False,
    marketplace: bool = False,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> Template:
    """Returns `template` as plain 1.0, in a new dict. Raises `Refusal`, with every reason, if that is not possible.

    `allow` names the losses to accept, such as "null-outputs". `root_only` leaves modules as they are.
    `on_warning` is given each warning and note, and `strict` refuses if there is a warning.
    `ignore` names the codes to accept. `prune` drops what can never deploy. `marketplace` prunes, repairs, and refuses
    what Partner Center would.
    """
    result = convert_document(private_copy(template), Options.of(allow, root_only, strict, ignore, prune, marketplace))
    if on_warning:
        for found in result.diagnostics:
            on_warning(found)
    return dict(unshared(result.template))


def convert_document(document: Any, options: Options) -> Conversion:
    if not options.marketplace:
        return lower(document, options)
    from armnorm.marketplace.preparing import lower_for_marketplace

    return lower_for_marketplace(document, options)
