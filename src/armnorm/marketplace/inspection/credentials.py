"""Finds an administrator's name or password that is written out."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import calls_in, looks_computed, names_in
from armnorm.marketplace.inspection.powershell import Crash, key_of, member


def literal_credentials(part: Part, lower_key: str) -> Iterator[Finding]:
    arguments = (spot._replace(value=_given(spot.value)) for spot in part.find(lower_key, under="resources"))
    spots = [spot for spot in (*arguments, *part.find(lower_key, under="variables")) if type(spot.value) is str]
    for spot in spots:
        if not spot.value.strip():
            message = f"`{spot.keys[-1]}` is empty, which arm-ttk takes for a fixed text"
            yield part.finding_at(spot, message, "leave it out, or take it from a parameter")
        elif "]" not in spot.value.partition("[")[2].lstrip("]"):
            yield part.finding_at(spot, f"`{spot.keys[-1]}` is a fixed text")
    # arm-ttk follows a variable only from the last of them.
    if spots and key_of(part.value, "variables") and calls_in(last := spots[-1].value)[:1] == ["variables"]:
        names = names_in(last, "variables")
        if names and (names[1:] or not _is_computed(member(part.value, "variables", names[0]))):
            yield part.finding_at(spots[-1], f"`{spots[-1].keys[-1]}` is the variable '{names[0]}', a fixed text")


def _given(value: Any) -> Any:
    return value if type(value) is str else member(value, "value")


def _is_computed(value: Any) -> bool:
    with suppress(Crash):
        return looks_computed(value)
    return False
