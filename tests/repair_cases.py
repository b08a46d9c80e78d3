"""Templates that `--marketplace` repairs, and those whose fault it must leave in sight."""

import re

from tests.builders import LOGIN, STRING, existing, function, functions, loop, module, nullable, output, site, template
from tests.certification_cases import KEYS, LINK, SECURE, TRACKING, VAULT, text

SECRET = {"type": "securestring", "defaultValue": "[newGuid()]"}
LOOKUP = "[reference(resourceId('Microsoft.Resources/deployments', 'm')).outputs.o.value]"
SECURE_LOOKUP = "[listOutputsWithSecureValues(resourceId('Microsoft.Resources/deployments', 'm'), '2022-09-01').o]"
# The root's parameters stay open, so nothing that depends on them is pruned.
OPEN = {"t": text("[newGuid()]"), "n": {"type": "int", "defaultValue": 2}, "s": SECRET}
OPEN["o"] = {"type": "object", "defaultValue": {"size": "Standard_B1s", "list": ["a"]}}


def root(*resources, parameters=None, **sections):
    return template([TRACKING, *resources], parameters=OPEN | (parameters or {}), **sections)


def root_2_0(**sections):
    return template({"tracking": TRACKING}, **sections)


def using(name, declared, **sections):
    """A module that sends its one parameter to Azure."""
    resource = site("a", properties={"sent": f"[parameters('{name}')]"})
    return template([resource], parameters={name: declared}, **sections)


def giving(name, declared, value, *others, **sections):
    return root(module("m", using(name, declared, **sections), {name: {"value": value}}), *others)


READER = site("reader", dependsOn=["m"], properties={"a": LOOKUP})
SECURE_READER = site("reader", dependsOn=["m"], properties={"a": SECURE_LOOKUP})
PASSED_ON = template(
    [module("inner", using("value", STRING), {"value": {"value": "[parameters('passed')]"}})],
    parameters={"passed": STRING},
)
SIZE = {"size": "[parameters('o').size]", "pool": {"size": "[variables('size')]"}}
MACHINE = site("a", properties={"vmSize": "[variables('pool').size]"})
BRACES = site("a", properties={"a": "[replace(parameters('t'), '}}', '}')]", "b": "{"})
ARTIFACTS = {"_artifactsLocation": STRING, "_artifactsLocationSasToken": {"type": "securestring"}}
WITH_ARTIFACTS = using("_artifactsLocation", STRING) | {"parameters": ARTIFACTS}
OPTIONAL_PASSWORD = template(
    {"a": site("a", properties={"sent": "[parameters('dbPassword')]"})}, parameters={"dbPassword": nullable("string")}
)
MAYBE = "[tryGet(parameters('o'), 'a')]"


def running(value, key="settings"):
    return site("a", properties={"type": "CustomScript", key: {"commandToExecute": f"[concat('run ', {value})]"}})


def with_member(name):
    """The object is made secure for its name, and an output shows one member."""
    declared = {"passwords": {"type": "object", "defaultValue": {}}}
    return root(parameters=declared, outputs={"o": output(f"[parameters('passwords').{name}]")})


def showing(expression):
    """The variable `all` has a secret among its values, and `list` one in an item."""
    variables = {"all": {"a": "b", "c": "[parameters('s')]"}, "list": [{"name": "a", "value": "[parameters('s')]"}]}
    variables["named"] = {"[parameters('s')]": "a"}
    expression = re.sub(r"@(\w+)", r"variables('\1')", re.sub(r"\$(\w)", r"lambdaVariables('\1')", expression))
    return root(variables=variables, outputs={"o": output(f"[string({expression})]")})


# Each with the notes and warnings that it gets.
REPAIRED = {
    "bound": ("ARM741", root(parameters={"n": {"type": "int", "defaultValue": 2, "minValue": 1}})),
    "bound-in-module": ("ARM741", giving("count", {"type": "int", "maxValue": 5}, "[parameters('n')]")),
    "lookalike": ("ARM742", giving("keyVaultSecretId", STRING, "[parameters('t')]")),
    "lookalike-given-a-secret": ("ARM743", giving("secretId", STRING, "[concat(parameters('s'), 'a')]")),
    "password": ("ARM743 ARM744", giving("dbPassword", STRING, "[parameters('t')]")),
    "password-with-default": ("ARM743", giving("passwordHint", text("none given"), "[tryGet(parameters('o'), 'a')]")),
    "secret-array": ("ARM743", giving("secrets", {"type": "array"}, "[parameters('o').list]")),
    "secret-object-at-root": ("ARM743", root(parameters={"secrets": {"type": "object", "defaultValue": {}}})),
    "converted-argument": ("ARM744", giving("p", STRING, "[string(parameters('n'))]")),
    "secret-passed-down": ("ARM744", root(module("m", PASSED_ON, {"passed": {"value": "[parameters('s')]"}}))),
    "empty-item": ("ARM745", giving("p", {"type": "array"}, ["[parameters('t')]", "", None])),
    "secure-output": (
        "ARM746",
        giving("p", SECRET, "[parameters('s')]", SECURE_READER, outputs={"o": output(KEYS, "securestring")}),
    ),
    "tested-secret": ("ARM746", root(outputs={"o": output("[empty(parameters('s'))]", "bool")})),
    "size-behind-variables": ("ARM747", root(MACHINE, variables=SIZE)),
    "size-argument": ("ARM747", giving("vmSize", STRING, "[variables('size')]") | {"variables": SIZE}),
    "fixed-size-argument": (
        "ARM731 ARM747",
        giving("pool", {"type": "object"}, {"vmSize": "Standard_B1s", "name": "[parameters('t')]"}),
    ),
    "braces": (
        "ARM748",
        root(module("m", template([BRACES], parameters={"t": STRING}), {"t": {"value": "[parameters('t')]"}})),
    ),
    "nullable-password": (
        "ARM743",
        template(
            {
                "tracking": TRACKING,
                "m": module("m", OPTIONAL_PASSWORD, {"dbPassword": {"value": MAYBE}}),
            },
            parameters=OPEN,
        ),
    ),
    "artifacts-in-module": (
        "ARM750",
        root(
            module(
                "m",
                WITH_ARTIFACTS,
                {
                    "_artifactsLocation": {"value": "[parameters('t')]"},
                    "_artifactsLocationSasToken": {"value": "[parameters('s')]"},
                },
            )
        ),
    ),
    "location-default-in-module": ("ARM751", giving("location", text("eastus"), "[parameters('t')]")),
    "implied-location": ("ARM749", root(module("m", template([site("a", location="[resourceGroup().location]")])))),
}

SHOWN = {"o": output("[parameters('p')]")}
# Each with the errors that remain.
KEPT = {
    "secret-in-output": ("ARM705", root(outputs={"o": output("[parameters('s')]")})),
    "key-in-output": ("ARM705", root(outputs={"o": output(KEYS)})),
    "key-after-line-break": ("ARM730", root(outputs={"o": output(KEYS.replace("[", "[\n", 1))})),
    "secret-through-variables": (
        "ARM730",
        root(variables={"a": {"b": ["[base64(parameters('s'))]"]}}, outputs={"o": output("[variables('a').b[0]]")}),
    ),
    "secret-through-loop": (
        "ARM730",
        root(
            variables={"copy": [loop("a", 1, input={"b": "[parameters('s')]"})]},
            outputs={"o": output("[variables('a')[0].b]")},
        ),
    ),
    "secret-in-deployment": ("ARM730", root(outputs={"o": output("[deployment()]", "object")})),
    "secret-by-deployment": ("ARM732", root(running("deployment().properties.parameters.s.value"))),
    "secret-through-default": ("ARM730", root(parameters={"p": text("[parameters('s')]")}, outputs=SHOWN)),
    "secret-through-module": ("ARM730", giving("p", STRING, "[concat(parameters('s'), 'a')]", READER, outputs=SHOWN)),
    "secure-output-shown": (
        "ARM705",
        giving("p", STRING, "a", outputs={"o": output("a", "securestring")})
        | {"outputs": {"o": output(SECURE_LOOKUP)}},
    ),
    "nullable-secret": (
        "ARM730",
        root_2_0(parameters={"p": nullable("securestring")}, outputs={"o": output("[coalesce(parameters('p'), '')]")}),
    ),
    "secure-member": (
        "ARM705",
        root_2_0(parameters={"p": LOGIN}, outputs={"o": output("[parameters('p').password]")}),
    ),
    "password-shown-by-module": (
        "ARM705",
        giving("password", STRING, "[parameters('t')]", READER, outputs={"o": output("[parameters('password')]")}),
    ),
    "secret-as-value": ("ARM730", showing("map(items(@all), lambda('e', $e.value))")),
    "secret-in-entry": ("ARM730", showing("map(items(@all), lambda('e', 'i', $e))")),
    "secret-as-name": ("ARM730", showing("objectKeys(@named)")),
    "secret-made-a-name": ("ARM730", showing("objectKeys(toObject(@list, lambda('e', $e.value)))")),
    "secret-in-kept-item": ("ARM730", showing("toObject(@list, lambda('e', $e.name)).a")),
    "secret-in-mapped-value": ("ARM730", showing("mapValues(@all, lambda('v', base64($v)))")),
    "secret-behind-namesake": (
        "ARM730",
        showing("map(createArray(@list), lambda('e', map($e, lambda('e', $e.value))))"),
    ),
    "secret-from-vault": (
        "ARM730",
        root(
            module(
                "m",
                using("p", STRING, outputs=SHOWN),
                {"p": {"reference": {"keyVault": {"id": VAULT}, "secretName": "a"}}},
            ),
            READER,
        ),
    ),
    "secret-in-outer-scope-output": (
        "ARM730",
        root(
            module("m", None)
            | {
                "properties": {
                    "mode": "Incremental",
                    "template": template([], outputs={"o": output("[variables('v')]")}),
                }
            },
            variables={"v": "[parameters('s')]"},
        ),
    ),
    "secret-in-command": ("ARM710", root(running("parameters('s')"))),
    "nullable-secret-in-command": (
        "ARM732",
        template({"tracking": TRACKING, "a": running("parameters('p')")}, parameters={"p": nullable("securestring")}),
    ),
    "fixed-location-default": ("ARM702", root(module("m", using("location", text("eastus"))))),
    "member-of-passwords": ("ARM705", with_member("admin")),
    "password-at-root": ("ARM707", root(parameters={"password": STRING})),
    "password-default": ("ARM707 ARM832", giving("password", text("hunter2"), "[tryGet(parameters('o'), 'a')]")),
    "wrong-type": ("ARM706", giving("p", STRING, "[parameters('n')]")),
    "fixed-size": ("ARM712", root(site("a", properties={"vmSize": "Standard_B1s"}))),
    "fixed-size-in-module": ("ARM712", root(module("m", template([site("a", properties={"vmSize": "Standard_B1s"})])))),
    "fixed-size-variable": ("ARM712", root(MACHINE, variables={"pool": {"size": "Standard_B1s"}})),
    "implied-location-at-root": ("ARM702", root(site("a", location="[resourceGroup().location]"))),
    "host-in-function": (
        "ARM701",
        template(
            {"tracking": TRACKING, "a": site("a", tags=dict.fromkeys("ab", "[fn.host(parameters('t'))]"))},
            functions=functions(host=function("[concat(parameters('name'), '.core.windows.net')]", "name")),
            parameters=OPEN,
        ),
    ),
}
# These come near a secret, and show none.
HARMLESS = {
    "names": showing("objectKeys(@all)"),
    "names-of-entries": showing("map(items(@all), lambda('e', 'i', $e.key))"),
    "plain-members": showing("toObject(@list, lambda('e', $e.name), lambda('e', toUpper($e.name)))"),
    "tested-values": showing("mapValues(@all, lambda('v', empty($v)))"),
    "plain-parts-of-deployment": root(
        outputs={"o": output("[concat(deployment().name, deployment().properties.parameters.t.value)]")}
    ),
    "deployment-in-2.0": root_2_0(parameters={"s": SECURE}, outputs={"o": output("[deployment()]", "object")}),
    "label-among-passwords": with_member("vaultName"),
    "protected-command": root(running("variables('v')", "protectedSettings"), variables={"v": "[parameters('s')]"}),
    "token-of-the-package": root(
        running("variables('v')"),
        parameters={"_artifactsLocation": LINK, "_artifactsLocationSasToken": SECURE},
        variables={"v": "[parameters('_artifactsLocationSasToken')]"},
    ),
    "nullable-named-like-a-password": root_2_0(parameters={"dbPwd": nullable("string")}),
}
# Conversion reads a resource that must wait through a helper, whose outputs are secure as a precaution.
WAITING = {"tracking": TRACKING, "store": existing("a", dependsOn=["tracking"])}
DELAYED_READ = template(WAITING, outputs={"o": output("[reference('store').primaryEndpoints.blob]")})
PLAIN_MEMBER = root_2_0(parameters={"p": LOGIN}, outputs={"o": output("[parameters('p').user]")})
