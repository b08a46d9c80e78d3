"""A UI definition's controls, and the outputs that arm-ttk takes to read them."""

from contextlib import suppress
from typing import Any

from armnorm.diagnostics import Path
from armnorm.marketplace.inspection.documents import Finding, Part, Spot
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import Crash, like, member, text_of
from armnorm.reading.source import dump
from armnorm.template.stand_ins import UNSET, UNSET_INT


def name_of(spot: Spot) -> str:
    """The control that holds `spot`, for a message."""
    return f"the control '{name}'" if (name := text_of(member(spot.holder, "name"))) else "this control"


def is_stand_in(default: Any) -> bool:
    return UNSET in text_of(default) or default == UNSET_INT


def default_misfit(ui: Part, keys: Path, parameter: str, default: Any, choices: str) -> Finding:
    """For a default that is not among `choices`. The user did not write a nullable parameter's."""
    message, hint = (
        f"the default of the parameter '{parameter}' is not among {choices}",
        "add it, or change the default",
    )
    if is_stand_in(default):
        message = f"in 1.0 the nullable parameter '{parameter}' gets a default for null, which is not among {choices}"
        is_repaired = not isinstance(default, dict) and not text_of(default).startswith("[")
        hint = (
            "build the zip with `armnorm package`, which repairs this"
            if is_repaired
            else f"make '{parameter}' required"
        )
    return ui.finding(keys, message, hint)._replace(default_of=parameter)


def output_like(offer: Inspected, *wildcards: str, in_objects: bool = False) -> str | None:
    """The first output that matches. Without `in_objects`, only an object's first level is seen."""
    with suppress(Crash):
        for name, value in offer.ui_outputs.items():
            text = dump(value).decode() if in_objects and isinstance(value, dict) else value
            if any(like(text, wildcard) for wildcard in wildcards):
                return name
    return None
