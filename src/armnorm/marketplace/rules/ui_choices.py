"""A control's choices do not fit its parameter."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import default_misfit, output_like
from armnorm.marketplace.inspection.documents import Finding, Part, Spot
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import (
    Crash,
    equal,
    is_one_of,
    items,
    key_of,
    like,
    member,
    searched_texts,
    text_of,
    truthy,
)
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    output = None  # A control with no name, as in a grid, is compared with the output of the one before it.
    for spot in ui.filled("allowedvalues"):
        control, group = (text_of(member(each, "name")) for each in (*spot.parents, None, None)[:2])
        if control:
            output, empty = _output_of(control, group, offer)
            for name in empty:
                message = f"arm-ttk fails on the output '{name}', which is or holds an empty value"
                yield ui.finding(
                    ("parameters", "outputs", name), message, "remove it, and give the parameter that default"
                )
        elif any(is_one_of(key, "config") for key in spot.keys[1:]):
            output = output_like(offer, f"*{spot.keys[-2]}(*")
        if output is None:
            if f".{control.lower()}" not in ui.document.text.lower():
                yield ui.finding_at(spot, f"no output uses the control '{control}'", "use the control, or remove it")
        elif not truthy(declared := offer.parameter(output)):
            yield ui.finding_at(spot, f"these choices go to '{output}', which is no parameter", "add the parameter")
        else:
            yield from _misfits(ui, spot, output, declared)


def _output_of(control: str, step: str, offer: Inspected) -> tuple[str | None, list[str]]:
    """The first output that reads the control, and the empty ones before it."""
    control, step = re.escape(control), re.escape(step)
    reads = rf"steps\(\s*'{step}'\s*\)[\w.]*\.{control}" if step else rf"basics\(\s*'{control}'\s*\)"
    empty: list[str] = []
    for name, value in offer.ui_outputs.items():
        try:
            if any(re.search(reads, text, re.IGNORECASE) for text in searched_texts(value)):
                return name, empty
        except Crash:
            empty.append(name)
    return None, empty


def _misfits(ui: Part, spot: Spot, output: str, declared: Any) -> Iterator[Finding]:
    choices = [
        each
        for item in items(spot.value)
        for each in (items(member(item, "value")) if key_of(item, "value") else [item])
    ]
    allowed, default = member(declared, "allowedValues"), member(declared, "defaultValue")

    def is_allowed(value: Any) -> bool:
        with suppress(Crash):
            return like(items(allowed), f"*{text_of(value)}*")
        return False

    if truthy(allowed) and not all(map(is_allowed, choices)):
        yield ui.finding_at(spot, f"the parameter '{output}' does not allow all of these choices")
    if not truthy(default) or "".join(text_of(default).lower().split()) == "[resourcegroup().location]":
        return
    if not all(any(equal(choice, each) for choice in choices) for each in items(default)) and not is_allowed(default):
        yield default_misfit(ui, spot.keys, output, default, "these choices")


RULE = Rule(
    "ARM801",
    Code(
        "error",
        "A control's choices do not fit its parameter",
        "give the control and the parameter the same values",
        "Allowed Values Should Actually Be Allowed",
    ),
    "A choice that the parameter rejects fails the deployment. arm-ttk also wants the parameter's default among the "
    "choices, and every list of choices used.",
    in_ui(match),
)
