"""Short ways to write templates in tests."""

SCHEMAS = {
    "resourceGroup": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    "subscription": "https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#",
    "managementGroup": "https://schema.management.azure.com/schemas/2019-08-01/managementGroupDeploymentTemplate.json#",
    "tenant": "https://schema.management.azure.com/schemas/2019-08-01/tenantDeploymentTemplate.json#",
}
SITE, STORE, VERSION = "Microsoft.Web/sites", "Microsoft.Storage/storageAccounts", "2023-01-01"
OTHER_SUBSCRIPTION = "00000000-0000-0000-0000-000000000002"
STRING, BOOL, INT = {"type": "string"}, {"type": "bool"}, {"type": "int"}
LOGIN = {"type": "object", "properties": {"user": STRING, "password": {"type": "securestring"}}}


def template(resources=None, scope="resourceGroup", **sections):
    """A 2.0 template, or a 1.0 one if `resources` is a list."""
    version = {} if isinstance(resources, list) else {"languageVersion": "2.0"}
    outputs = {"outputs": sections.pop("outputs")} if "outputs" in sections else {}
    head = {"$schema": SCHEMAS[scope], **version, "contentVersion": "1.0.0.0"}
    return head | sections | {"resources": {} if resources is None else resources} | outputs


def site(name, **keys):
    return {"type": SITE, "apiVersion": VERSION, "name": name} | keys


def reader(name="reader", depends_on=(), **properties):
    return site(name, properties=properties) | ({"dependsOn": list(depends_on)} if depends_on else {})


def existing(name, **keys):
    return {"existing": True, "type": STORE, "apiVersion": VERSION, "name": name} | keys


def module(name, body, arguments=None, **keys):
    properties = {"expressionEvaluationOptions": {"scope": "inner"}, "mode": "Incremental"}
    properties |= {"parameters": arguments} if arguments else {}
    deployment = {"type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01", "name": name}
    return deployment | keys | {"properties": properties | {"template": body}}


def loop(name, count, **keys):
    return {"name": name, "count": count} | keys


def output(value, kind="string", **keys):
    return {"type": kind, "value": value} | keys


def nullable(kind, **keys):
    return {"type": kind, "nullable": True} | keys


def function(body, *parameters, returns="string"):
    """A parameter is a name, which takes a string, or a pair of name and type."""
    pairs = [(parameter, "string") if isinstance(parameter, str) else parameter for parameter in parameters]
    return {"parameters": [{"name": name, "type": kind} for name, kind in pairs], "output": output(body, returns)}


def functions(**members):
    return [{"namespace": "fn", "members": members}]


def as_arguments(values):
    return {name: {"value": value} for name, value in values.items()}


def linking():
    """Converts with a warning, ARM302."""
    return template(
        {
            "m": {
                "type": "Microsoft.Resources/deployments",
                "apiVersion": "2022-09-01",
                "name": "m",
                "properties": {"mode": "Incremental", "templateLink": {"relativePath": "m.json"}},
            }
        }
    )
