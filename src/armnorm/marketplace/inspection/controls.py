"""A UI definition's controls, and the outputs that arm-ttk takes to read them."""

from contextlib import suppress

from armnorm.marketplace.inspection.documents import Spot
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import Crash, like, member, text_of
from armnorm.reading.source import dump


def name_of(spot: Spot) -> str:
    """The control that holds `spot`, for a message."""
    return f"the control '{name}'" if (name := text_of(member(spot.holder, "name"))) else "this control"


def output_like(offer: Inspected, *wildcards: str, in_objects: bool = False) -> str | None:
    """The first output that matches. Without `in_objects`, only an object's first level is seen."""
    with suppress(Crash):
        for name, value in offer.ui_outputs.items():
            text = dump(value).decode() if in_objects and isinstance(value, dict) else value
            if any(like(text, wildcard) for wildcard in wildcards):
                return name
    return None
