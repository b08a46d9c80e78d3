"""Ways to break a converted template, one place at a time."""

import re

from armnorm.template.structure import with_value

GUARD = re.compile(r"\[if\((?P<test>.*?), (?P<kept>.*(?:reference|list)\w*\(.*), null\(\)\)\]", re.DOTALL)
LIMITS = {("maxLength",): -1, ("maxValue",): -1, ("minLength",): 1, ("minValue",): 1, ("allowedValues",): 0}
SWAPS = [
    ("not(", "bool("),
    ("and(", "or("),
    ("tryGet(", "contains("),
    ("copyIndex()", "0"),
    ("fail(", "string("),
    ("OrNull')", "')"),
    ("'__unset__'", "'__other__'"),
]


def places(value, path=()):
    yield path, value
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from places(child, (*path, key))


def mutations(template):
    """Yields the kind of each mutation, its path, and the value to put there."""
    for path, value in places(template):
        if path[-1:] == ("dependsOn",) and isinstance(value, list):
            for position in range(len(value)):
                yield "dependsOn", path, value[:position] + value[position + 1 :]
        elif isinstance(value, dict) and str(value.get("comments")).startswith("Reads the existing"):
            yield "gate", (*path, "condition"), False
        elif path[-1:] in LIMITS and isinstance(value, int | list):
            yield "limit", path, value[1:] or ["other"] if isinstance(value, list) else value + LIMITS[path[-1:]]
        elif isinstance(value, bool) and "metadata" not in path:
            yield "boolean", path, not value
        elif isinstance(value, str):
            if value.startswith("["):
                yield from ((old, path, value.replace(old, new, 1)) for old, new in SWAPS if old in value)
            if value == "secureObject":
                yield "secureObject", path, "object"
            if (guard := GUARD.fullmatch(value)) and guard["test"].count("(") == guard["test"].count(")"):
                yield "guard", path, f"[{guard['kept']}]"
            if "null()" in value and path[-1:] != ("description",):
                yield "null", path, value.replace("null()", "''")


def mutated(template, path, value):
    return with_value(template, path, value)
