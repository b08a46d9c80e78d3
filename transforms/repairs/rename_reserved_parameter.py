""" "_artifactsLocation": {"type": "string"}   ->   "artifactsBase": {"type": "string"}

arm-ttk wants `_artifactsLocation` and `location` declared in a module as in the template that holds it. A module's
names are private to it and its one caller.
"""

from armnorm.diagnostics import Path
from armnorm.expressions.syntax import is_expression
from armnorm.template.structure import lower_keys
from armnorm.transforms.repairs.rename_parameter import rename_parameter
from armnorm.transforms.repairs.subject import Subject


def rename_artifacts_location(subject: Subject, keys: Path) -> Subject | None:
    return _renamed(subject, "_artifactsLocation", "artifactsBase")


def rename_location(subject: Subject, keys: Path) -> Subject | None:
    is_its_declaration = [str(key).lower() for key in keys[:2]] == ["parameters", "location"]
    return _renamed(subject, "location", "region") if is_its_declaration else None


def _renamed(subject: Subject, reserved: str, wanted: str) -> Subject | None:
    """A value that is written out, as the argument or else as the default, is a real fault."""
    name, argument = subject.parameter_named(reserved), lower_keys(subject.arguments).get(reserved.lower())
    if not name:
        return None
    default = subject.template["parameters"][name].get("defaultValue")
    value = default if argument is None else lower_keys(argument).get("value", argument)
    return rename_parameter(subject, name, wanted) if is_expression(value) else None
