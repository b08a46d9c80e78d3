""" "resources": [..]   ->   "resources": [.., {"condition": false, "type": "Microsoft.Resources/deployments", ..}]

arm-ttk tests a linked template that has no module with those of the main template, and misjudges them there.
"""

from armnorm.expressions.bindings import fresh_name
from armnorm.template.structure import Template, resources_in


def add_idle_module(template: Template) -> Template:
    """`template` is normalized."""
    name = fresh_name("armnorm-idle", {str(resource.get("name")).lower() for _, resource in resources_in(template)})
    schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    idle = {
        "condition": False,
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2025-04-01",
        "name": name,
        "properties": {
            "mode": "Incremental",
            "expressionEvaluationOptions": {"scope": "inner"},
            "template": {"$schema": schema, "contentVersion": "1.0.0.0", "resources": []},
        },
    }
    return template | {"resources": [*template.get("resources", ()), idle]}
