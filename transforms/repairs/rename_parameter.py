""" "keyVaultSecretId": {"type": "string"}   ->   "keyVaultItemId": {"type": "string"}

arm-ttk judges a parameter by its name. A module's names are private to it and its one caller.
"""

import re

from armnorm.diagnostics import Path
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import call
from armnorm.transforms.repairs.subject import Subject, with_key

_NEUTRAL_WORDS = {"password": "signIn", "secret": "item", "accountkey": "access", "vmsize": "machineSize"}
# A name that ends in one of these says something about a secret, and holds none.
_ABOUT = (
    r"(ids?|names?|types?|kind|mode|path|ur[il]s?|config(uration)?s?|polic(y|ies)|ref(erence)?s?|expir[a-z]+|length)$"
)


def rename_lookalike(subject: Subject, keys: Path) -> Subject | None:
    """Only a parameter that is given no secret, and whose name or type shows that it is meant for none."""
    name, declared = str(keys[1]), subject.value_at(keys)
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    is_about = bool(re.match(_ABOUT, words[-1].lower())) or "nonsecret" in name.lower()
    if is_about or "allowedValues" in declared or declared.get("type", "").lower() == "int":
        return None if subject.flow.secret_in(call("parameters", name)) else rename_parameter(subject, name)
    return None


def rename_parameter(subject: Subject, name: str, wanted: str = "") -> Subject | None:
    """Unless a name is `wanted`, only the words that arm-ttk objects to are replaced."""
    if not subject.may_change_parameters:
        return None

    def neutral(word: re.Match[str]) -> str:
        new = _NEUTRAL_WORDS[word[0].lower()]
        return new[0].upper() + new[1:] if word[0][0].isupper() else new

    taken = {each.lower() for each in (*subject.template["parameters"], *(subject.arguments or ()))}
    new = fresh_name(wanted or re.sub("|".join(_NEUTRAL_WORDS), neutral, name, flags=re.IGNORECASE), taken)
    subject = subject.reading(name, call("parameters", new))
    subject = subject.with_value(("parameters",), with_key(subject.template["parameters"], name, new))
    return subject.with_arguments(with_key(subject.arguments or {}, subject.argument_named(name), new))
