"""Whether Partner Center would accept an offer, as it stands."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from armnorm.diagnostics import Diagnostic, as_written
from armnorm.marketplace import offer_rules
from armnorm.reading.files import Input
from armnorm.reading.source import load
from armnorm.template.normalizing import normalized

_MAIN, _UI = "mainTemplate.json", "createUiDefinition.json"


class OfferFile(NamedTuple):
    """`data` is what ships. `source` is the user's file, and `original` its document if `data` was made from that."""

    data: bytes
    source: Input
    original: Any = None


def certify(files: Mapping[str, OfferFile], *, service_catalog: bool = False) -> list[Diagnostic]:
    """The placed findings on an offer's JSON files, which are given by their names in the package."""
    if _MAIN not in files:
        return []
    main = files[_MAIN]
    template = normalized(load(main.data))
    in_main = [] if service_catalog else offer_rules.missing_attribution(template)
    in_ui = []
    if _UI in files:
        ui = load(files[_UI].data)
        in_main += offer_rules.unmatched_parameters(ui, template)
        in_ui = files[_UI].source.placed(offer_rules.unmatched_outputs(ui, template))
    return in_ui + main.source.placed(as_written(main.original or template, each) for each in in_main)
