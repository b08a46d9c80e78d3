""" "vmSize": "[variables('pool').size]"   ->   "[string('vmSize')]": "[variables('pool').size]"

arm-ttk wants the name of a parameter right in the value of each `vmSize`. A key that is computed comes to the same
request. A module's parameter of that name is renamed instead.
"""

from typing import Any

from armnorm.diagnostics import Path
from armnorm.expressions.nodes import call
from armnorm.expressions.syntax import unparse
from armnorm.template.structure import value_at, with_value
from armnorm.transforms.repairs.rename_parameter import rename_parameter
from armnorm.transforms.repairs.subject import Subject, with_key

_NEVER_EVALUATED = ("metadata", "template", "parameters")


def compute_size_key(subject: Subject, keys: Path) -> Subject | None:
    is_evaluated = keys[0] in ("resources", "variables", "outputs") and len(keys) > 2
    if not is_evaluated or any(key in _NEVER_EVALUATED for key in keys):
        return None
    return subject.with_value(keys[:-1], _with_computed_key(subject.value_at(keys[:-1]), keys[-1]))


def compute_size_key_in_argument(subject: Subject, keys: Path) -> Subject | None:
    if not keys[1:]:
        return rename_parameter(subject, name) if (name := subject.parameter_named(keys[0])) else None
    holder = value_at(subject.arguments, keys[:-1])
    return subject.with_arguments(with_value(subject.arguments, keys[:-1], _with_computed_key(holder, keys[-1])))


def _with_computed_key(holder: dict[str, Any], key: object) -> dict[str, Any]:
    return with_key(holder, key, unparse(call("string", str(key))))
