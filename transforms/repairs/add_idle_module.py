""" "resources": [..]   ->   "resources": [.., {"condition": false, "type": "Microsoft.Resources/deployments", ..}]

arm-ttk tests a linked template that has no module with those of the main template, and misjudges them there.
"""

from armnorm.analysis.resource_ids import SCHEMAS
from armnorm.expressions.bindings import fresh_name
from armnorm.rewriting.helper_deployments import API_VERSION
from armnorm.template.structure import DEPLOYMENT_TYPE, Template, empty_template, resources_in


def add_idle_module(template: Template) -> Template:
    """`template` is normalized."""
    name = fresh_name("armnorm-idle", {str(resource.get("name")).lower() for _, resource in resources_in(template)})
    idle = {
        "condition": False,
        "type": DEPLOYMENT_TYPE,
        "apiVersion": API_VERSION,
        "name": name,
        "properties": {
            "mode": "Incremental",
            "expressionEvaluationOptions": {"scope": "inner"},
            "template": empty_template(SCHEMAS["resourceGroup"]),
        },
    }
    return template | {"resources": [*template.get("resources", ()), idle]}
