"""A size selector does not fit its parameter."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.controls import default_misfit, name_of, output_like
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import equal, is_one_of, items, member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule, in_ui


def match(ui: Part, offer: Inspected) -> Iterator[Finding]:
    for spot in ui.of_type("microsoft.compute.sizeselector"):
        name, keys = text_of(member(spot.holder, "name")), spot.keys[:-1]
        if len(keys) > 3 and is_one_of(keys[1], "steps"):
            output = output_like(offer, f"*steps(*{text_of(member(spot.parents[-3], 'name'))}*)*.{name}*")
        else:
            output = output_like(offer, f"*basics(*{name}*")
        if output is None or not truthy(declared := offer.parameter(output)):
            yield ui.finding(keys, f"no output passes {name_of(spot)} to a parameter")
            continue
        sizes, default = member(spot.holder, "constraints", "allowedSizes"), member(declared, "defaultValue")
        if truthy(sizes) and truthy(default) and not any(equal(size, default) for size in items(sizes)):
            yield default_misfit(ui, keys, output, default, f"the `allowedSizes` of {name_of(spot)}")


RULE = Rule(
    "ARM813",
    Code(
        "error",
        "A size selector does not fit its parameter",
        "pass the size to a parameter whose default is among `allowedSizes`",
        "VMSizes Must Match Template",
    ),
    "The size that the customer picks must reach the template.",
    in_ui(match),
)
