"""Drops the symbolic names, and the language version that allowed them.

"languageVersion": "2.0", "resources": {"site": {...}}   ->   "resources": [{...}]
"""

from armnorm.rewriting.context import Context, transform
from armnorm.template.structure import Template, entries, without


@transform
def list_resources(template: Template, context: Context) -> Template:
    # ARM rejects "languageVersion": "1.0", so the key has to go.
    return without(template, "languageVersion") | {"resources": [item for _, item in entries(template["resources"])]}
