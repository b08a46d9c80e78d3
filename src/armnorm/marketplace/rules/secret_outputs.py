"""An output may hold a secret."""

from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part, children
from armnorm.marketplace.inspection.expression_text import calls_list, secure_parameters_in
from armnorm.marketplace.inspection.powershell import members, text_of
from armnorm.marketplace.inspection.rule import Rule, in_each_level
from armnorm.reading.source import dump


def match(part: Part) -> Iterator[Finding]:
    for name, output in members(part.value, "outputs"):
        keys = ("outputs", name)
        if "password" in name.lower():
            yield part.finding(keys, f"the output '{name}' is named like a password", "remove or rename the output")
        if calls_list(dump(_shallow(output)).decode()):
            yield part.finding(keys, f"the output '{name}' calls a `list*` function")
        for parameter in secure_parameters_in(dump(output).decode(), part.value):
            yield part.finding(keys, f"the output '{name}' uses the secure parameter '{parameter}'")


def _shallow(value: Any, depth: int = 3) -> Any:
    """arm-ttk looks for the calls in a copy that is cut off at this depth."""
    if not isinstance(value, dict | list):
        return value
    return {str(key): _shallow(child, depth - 1) for key, child in children(value)} if depth else text_of(value)


RULE = Rule(
    "ARM705",
    Code(
        "error",
        "An output may hold a secret",
        "remove the output, and let its reader fetch the secret itself",
        "Outputs Must Not Contain Secrets",
    ),
    "Outputs stay in deployment history. arm-ttk objects to a `list*` call, a secure parameter or `password` in the "
    "name, even if the output is secure.",
    in_each_level(match),
)
