"""The two sides of a module call differ in type."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, has_inner_scope
from armnorm.marketplace.inspection.expression_text import names_in
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.inspection.powershell import Crash, member, members, text_of
from armnorm.marketplace.inspection.rule import Rule
from armnorm.rewriting.guessed_types import may_be_whole_parameter


def match(offer: Inspected) -> Iterator[Finding]:
    for module in offer.main.inner if offer.main else ():
        properties, *around = module.parents
        for name, argument in members(properties, "parameters") if has_inner_scope(properties) else ():
            found = Finding(module.document.name, (*module.keys[:-1], "parameters", name), "")
            try:
                sources = names_in(argument, "parameters")
            except Crash:
                hint = "write it as an expression, such as `[createArray()]`, or leave it out"
                yield found._replace(
                    message=f"arm-ttk fails on the argument '{name}', which is or holds an empty value", hint=hint
                )
                continue
            text = member(argument, "value") if isinstance(argument, dict) else argument
            if len(sources) == 1 and type(text) is str and may_be_whole_parameter(text):
                taken = text_of(member(module.value, "parameters", name, "type")).lower()
                given = (text_of(member(holder, "parameters", sources[0], "type")).lower() for holder in around)
                if other := next((each for each in given if each not in ("", taken)), None):
                    message = f"'{name}' has the type '{taken}', and is given '{sources[0]}', whose type is '{other}'"
                    yield found._replace(message=message)


RULE = Rule(
    "ARM706",
    Code(
        "error",
        "The two sides of a module call differ in type",
        "give both parameters the same type",
        "Parameter Types Should Be Consistent",
    ),
    "arm-ttk compares a module's parameter with every parameter around it that has the name in the argument. It also"
    " fails on an empty argument.",
    match,
)
