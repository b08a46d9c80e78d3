""" "defaultValue": "global"   ->   "defaultValue": "[if(true(), 'global', resourceGroup().location)]"

arm-ttk takes `global` and an empty text as the default of `location` in the main template, but in no linked one.
"""

from armnorm.diagnostics import Path
from armnorm.expressions.nodes import TRUE, call, get
from armnorm.expressions.syntax import unparse
from armnorm.transforms.repairs.subject import Subject


def respell_location_default(subject: Subject, keys: Path) -> Subject | None:
    if [str(key).lower() for key in keys] != ["parameters", "location", "defaultvalue"]:
        return None
    if type(default := subject.value_at(keys)) is not str or default.lower() not in ("", "global"):
        return None
    return subject.with_value(keys, unparse(call("if", TRUE, default, get(call("resourceGroup"), "location"))))
