"""The JSON pointers by which `$ref` names a type."""

from typing import Any

from armnorm.template.structure import lower_keys


def pointer_keys(reference: str) -> list[str]:
    """None of them for what is no pointer into the same template."""
    if not reference.startswith("#/"):
        return []
    segments = reference[2:].split("/")
    if "%" in reference:
        from urllib.parse import unquote

        segments = list(map(unquote, segments))
    return [segment.replace("~1", "/").replace("~0", "~") for segment in segments]


def pointed_at(value: Any, reference: str) -> Any:
    """Like all names of types, a pointer's keys ignore case."""
    for key in (keys := pointer_keys(reference)):
        if type(value) is list:
            value = next((item for position, item in enumerate(value) if str(position) == key), None)
        else:
            value = value[key] if type(value) is dict and key in value else lower_keys(value).get(key.lower())
    return value if keys else None
