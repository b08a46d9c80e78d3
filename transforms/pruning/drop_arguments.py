"""The caller's half of pruning a module: its new body, without the arguments for the parameters that it has lost.

"parameters": {"name": {"value": ".."}, "enableTelemetry": {"value": false}}   ->   "parameters": {"name": ..}
"""

from collections.abc import Mapping
from typing import Any

from armnorm.analysis.level import Level
from armnorm.template.structure import Template, without


def drop_arguments(level: Level, modules: Mapping[Any, tuple[Template, frozenset[str]]]) -> Level:
    """`modules` holds, by the key of its resource, each body and the lower-case names of its lost parameters."""
    resources, changed = level.resources, {}
    for key, (body, lost) in modules.items():
        properties = resources[key]["properties"] | {"template": body}
        if lost and "parameters" in properties:
            kept = {name: each for name, each in properties["parameters"].items() if name.lower() not in lost}
            properties = properties | {"parameters": kept} if kept else without(properties, "parameters")
        changed[key] = resources[key] | {"properties": properties}
    return level.with_entries("resources", changed)
