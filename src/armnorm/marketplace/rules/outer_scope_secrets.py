"""A secret enters an outer-scope template."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import first_list_call_is_nested, secure_parameters_in
from armnorm.marketplace.inspection.powershell import is_one_of, member, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_level
from armnorm.reading.source import dump


def match(part: Part) -> Iterator[Finding]:
    if member(part.value, "resources") is None:
        yield part.finding((), "arm-ttk fails on a template without `resources`", 'add `"resources": []`')
    for spot in part.of_type("microsoft.resources/deployments", under="resources"):
        scope = member(spot.holder, "properties", "expressionEvaluationOptions", "scope")
        if truthy(scope) and not is_one_of(scope, "outer"):
            continue
        text = dump(member(spot.holder, "properties", "template")).decode()
        found = Finding(part.document.name, (*spot.keys[:-1], "properties", "template"), "")
        for name in secure_parameters_in(text, part.value):
            yield found._replace(message=f"this outer-scope template uses the secure parameter '{name}'")
        if first_list_call_is_nested(text):
            yield found._replace(message="this outer-scope template calls a `list*` function")


RULE = Rule(
    "ARM709",
    Code(
        "error",
        "A secret enters an outer-scope template",
        "give the deployment inner scope, and pass the secret as a secure parameter",
        "Secure Params In Nested Deployments",
    ),
    "The parent writes the value into the nested template, which deployment history keeps.",
    in_each_level(match),
)
