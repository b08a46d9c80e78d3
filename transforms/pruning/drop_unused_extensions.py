"""Drops the extensions that no resource belongs to.

"imports": {"graph": {..}}   ->   gone, once the last resource with `"import": "graph"` is
"""

from armnorm.analysis.level import Level
from armnorm.expressions.names import UNKNOWN
from armnorm.template.structure import lower_keys, resources_in, without


def drop_unused_extensions(level: Level) -> Level:
    """One that takes a configuration is part of the interface, and stays."""
    template = level.template
    for section in ("imports", "extensions"):
        declared = template.get(section)
        if type(declared) is not dict or not declared or level.sites(UNKNOWN):
            continue
        named = {str(each.get("import", each.get("extension"))).lower() for _, each in resources_in(template)}
        kept = {name: each for name, each in declared.items() if name.lower() in named or "config" in lower_keys(each)}
        template = template | {section: kept} if kept else without(template, section)
    return level.with_template(template)
