"""Drops the symbolic names, and the language version that allowed them.

"languageVersion": "2.0", "resources": {"site": {...}}   ->   "resources": [{...}]
"""

from armnorm.analysis.level import Level
from armnorm.rewriting.context import Context, Transform
from armnorm.template.structure import entries, without


@Transform
def list_resources(level: Level, context: Context) -> Level:
    # ARM rejects "languageVersion": "1.0", so the key has to go.
    resources = [resource for _, resource in entries(level.resources)]
    return level.with_template(without(level.template, "languageVersion") | {"resources": resources})
