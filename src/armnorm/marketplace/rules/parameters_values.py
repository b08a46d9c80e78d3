"""An entry of a parameters file has no value, or one that looks like an expression."""

import re
from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import items, key_of, member, members, text_of
from armnorm.marketplace.inspection.rule import Rule, in_each_parameters_file

_GUID = "-".join(f"[0-9a-f]{{{digits}}}" for digits in (8, 4, 4, 4, 12))
_VAULT_ID = rf"/subscriptions/{_GUID}/resourcegroups/[\w-]{{1,64}}/providers/microsoft\.keyvault/vaults/[\w-]{{3}}"
_IN_BRACKETS = r"\s?\[.*\]\s?$"


def match(file: Part) -> Iterator[Finding]:
    for name, entry in members(file.value, "parameters") if file.document.schema else ():
        if name.startswith("__"):
            continue
        if key := key_of(entry, "value"):
            # arm-ttk means only to warn about this, but its warning crashes, and so the test fails.
            if any(re.match(_IN_BRACKETS, text_of(each)) for each in items(entry[key])):
                yield file.finding(
                    ("parameters", name, key),
                    f"the value of '{name}' has a text in square brackets, on which arm-ttk fails",
                    "give that value in the template instead, or leave the file out of the package",
                )
            continue
        vault, secret = (
            text_of(member(entry, "reference", *keys)).lower() for keys in (("keyVault", "id"), ("secretName",))
        )
        if not (
            re.search(_VAULT_ID, vault)
            and 0 < len(secret) < 128
            and secret.isascii()
            and secret.replace("-", "0").isalnum()
        ):
            yield file.finding(("parameters", name), f"'{name}' has no `value`, and no complete `reference`")


RULE = Rule(
    "ARM825",
    Code(
        "error",
        "An entry of a parameters file has no plain value",
        "give it a `value`, or a `reference` with a vault's full id and a `secretName`",
        "DeploymentParameters Should Have Value",
    ),
    "arm-ttk tests every parameters file of the package. It also fails on a value in square brackets.",
    in_each_parameters_file(match),
)
