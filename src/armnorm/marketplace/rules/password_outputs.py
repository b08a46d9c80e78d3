"""A password box does not lead to a secure parameter."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from operator import ne

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import name_of, output_like
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import SECURE_TYPES
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import is_one_of, member, text_of
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type("microsoft.common.passwordbox"):
        name = text_of(member(spot.holder, "name"))
        output = output_like(offer, f"*steps(*{name}*", f"*basics(*{name}*", in_objects=True)
        earlier = takewhile(partial(ne, output), offer.ui_outputs)
        if null := next((each for each in earlier if offer.ui_outputs[each] is None), None):
            yield ui.finding(("parameters", "outputs", null), f"arm-ttk fails on the null output '{null}'", "remove it")
        if output is None:
            yield ui.finding(spot.keys[:-1], f"no output uses {name_of(spot)}")
        elif not is_one_of(member(offer.parameter(output), "type"), *SECURE_TYPES):
            yield ui.finding(spot.keys[:-1], f"{name_of(spot)} goes to '{output}', which is no secure parameter")


RULE = Rule(
    "ARM808",
    Code(
        "error",
        "A password box does not lead to a secure parameter",
        "pass it to a `securestring` parameter",
        "Password Textboxes Must Be Used For Password Parameters",
    ),
    "A plain parameter shows in deployment history. arm-ttk takes the first output that mentions the box's name.",
    in_ui(match),
)
