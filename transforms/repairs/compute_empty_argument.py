"""{"value": []}   ->   {"value": "[createArray()]"}

arm-ttk fails on an argument that is null, `""` or `[]`, or is an array with null or `""` in it.
"""

from typing import Any

from armnorm.diagnostics import Path
from armnorm.template.structure import lower_keys
from armnorm.transforms.repairs.subject import Subject


def compute_empty_argument(subject: Subject, keys: Path) -> Subject | None:
    argument = lower_keys((subject.arguments or {}).get(str(keys[0])))
    if "value" not in argument:
        return None
    value = argument["value"]
    computed = ([_computed(item) for item in value] or "[createArray()]") if type(value) is list else _computed(value)
    return None if computed == value else subject.with_argument(str(keys[0]), argument | {"value": computed})


def _computed(value: Any) -> Any:
    return "[null()]" if value is None else "[string('')]" if value == "" else value
