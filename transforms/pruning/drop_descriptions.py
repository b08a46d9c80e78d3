"""Drops the descriptions inside a module. The portal shows only those of the root.

"name": {"type": "string", "metadata": {"description": ".."}}   ->   "name": {"type": "string"}
"""

from typing import Any

from armnorm.analysis.level import Level
from armnorm.template.structure import entries, without


def drop_descriptions(level: Level) -> Level:
    template = _undescribed(level.template).copy()
    for section in ("parameters", "outputs"):
        if section in template:
            template[section] = {name: without(entry, "metadata") for name, entry in template[section].items()}
    resources = {key: _undescribed(resource) for key, resource in entries(template["resources"])}
    return level.with_template(template).with_resources(resources)


def _undescribed(holder: dict[str, Any]) -> dict[str, Any]:
    """The rest stays: arm-ttk goes by `_generator`."""
    if type(metadata := holder.get("metadata")) is not dict or "description" not in metadata:
        return holder
    rest = without(metadata, "description")
    return holder | {"metadata": rest} if rest else without(holder, "metadata")
