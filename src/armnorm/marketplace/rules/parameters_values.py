"""An entry of a parameters file has no value."""

import re
from collections.abc import Iterator

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.powershell import key_of, member, members, text_of
from armnorm.marketplace.inspection.rule import Rule, in_each_parameters_file

_GUID = "-".join(f"[0-9a-f]{{{digits}}}" for digits in (8, 4, 4, 4, 12))
_VAULT_ID = rf"/subscriptions/{_GUID}/resourcegroups/[\w-]{{1,64}}/providers/microsoft\.keyvault/vaults/[\w-]{{3}}"


def match(file: Part) -> Iterator[Finding]:
    for name, entry in members(file.value, "parameters") if file.document.schema else ():
        if name.startswith("__") or key_of(entry, "value"):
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
        "An entry of a parameters file has no value",
        "give it a `value`, or a `reference` with a vault's full id and a `secretName`",
        "DeploymentParameters Should Have Value",
    ),
    "arm-ttk tests every parameters file of the package.",
    in_each_parameters_file(match),
)
