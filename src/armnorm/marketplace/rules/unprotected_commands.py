"""A script's command shows a secret."""

from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.expression_text import calls_in, is_secure, names_in
from armnorm.marketplace.inspection.powershell import Crash, member, text_of, truthy
from armnorm.marketplace.inspection.rule import Rule, in_each_level


def match(part: Part) -> Iterator[Finding]:
    for spot in part.filled("commandtoexecute"):
        is_script = "customscript" in text_of(member(spot.parents[0] if spot.parents else None, "type")).lower()
        if not is_script or any(truthy(member(each, "protectedSettings", "commandToExecute")) for each in spot.parents):
            continue
        try:
            secure = [name for name in names_in(spot.value, "parameters") if is_secure(part.value, name)]
        except Crash:
            yield part.finding_at(spot, "arm-ttk fails on an empty command", "remove it")
            continue
        if any(name.startswith("list") for name in calls_in(text_of(spot.value))):
            yield part.finding_at(spot, "this command calls a `list*` function")
        elif secure:
            yield part.finding_at(spot, f"this command uses the secure parameter '{secure[0]}'")


RULE = Rule(
    "ARM710",
    Code(
        "error",
        "A script's command shows a secret",
        "move `commandToExecute` to `protectedSettings`",
        "CommandToExecute Must Use ProtectedSettings For Secrets",
    ),
    "Anyone who can read the virtual machine can read an extension's `settings`.",
    in_each_level(match),
)
