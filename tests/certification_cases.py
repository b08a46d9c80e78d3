"""Small offers for each certification rule: those that break it, and near misses that do not."""

import json

from tests.builders import STRING, module, output, site, template

UI_SCHEMA = "https://schema.management.azure.com/schemas/0.1.2-preview/CreateUIDefinition.MultiVm.json#"
PARAMETERS_SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#"
LOCATION = {"type": "string", "defaultValue": "[resourceGroup().location]"}
SECURE = {"type": "securestring", "defaultValue": ""}
TRACKING = module("pid-6f1d3c52-8a47-4be0-9c15-27d0e4b9a3f8-partnercenter", template([]))
LINK = {"type": "string", "defaultValue": "[deployment().properties.templateLink.uri]"}
KEYS = "[listKeys(resourceId('Microsoft.Storage/storageAccounts', 'a'), '2023-01-01').keys[0].value]"
VAULT = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/g/providers/Microsoft.KeyVault/vaults/safe"


def main(*resources, parameters=None, **sections):
    return template(list(resources), parameters={"location": LOCATION} | (parameters or {}), **sections)


def ui(*basics, steps=(), outputs=None, **keys):
    parameters = {"basics": basics, "steps": steps, "outputs": (outputs or {}) | {"location": "[location()]"}}
    head = {"$schema": UI_SCHEMA, "handler": "Microsoft.Azure.CreateUIDef", "version": "0.1.2-preview"}
    return head | {"parameters": parameters} | keys


def offer(main_template=None, definition=None, **others):
    """`others` are more JSON files, by their stems."""
    files = {"mainTemplate": main_template or main(), "createUiDefinition": definition or ui()} | others
    return {f"{stem}.json": each if type(each) is str else json.dumps(each, indent=2) for stem, each in files.items()}


def text(default="a", **keys):
    return {"type": "string", "defaultValue": default} | keys


def sending(variables=None, kind=None, parameters=None, **properties):
    resource = site("a", properties=properties) | ({"type": kind} if kind else {})
    return offer(main(resource, parameters=parameters, variables=variables or {}))


def declaring(**parameters):
    return offer(main(parameters=parameters))


def returning(name, value, kind="string"):
    return offer(main(parameters={"s": SECURE}, outputs={name: output(value, kind)}))


def calling(body, arguments=None, **parameters):
    return offer(main(TRACKING, module("m", body, arguments), parameters=parameters))


def passing(value, kind="string"):
    body = template([], parameters={"p": {"type": kind}})
    return calling(body, {"p": {"value": value}}, n={"type": "int", "defaultValue": 1})


def nesting(scope, body, **properties):
    deployment = module("m", body)
    deployment["properties"] |= {"expressionEvaluationOptions": {"scope": scope}} | properties
    return offer(main(TRACKING, deployment, parameters={"s": SECURE}))


def control(kind, **keys):
    return {"name": "c", "type": f"Microsoft.{kind}", "toolTip": "What it is for"} | keys


def showing(element, declared=None, value="[basics('c')]"):
    return offer(main(parameters={"p": declared or STRING}), ui(element, outputs={"p": value}))


def choices(*values):
    return control("Common.DropDown", constraints={"allowedValues": [{"label": "x", "value": v} for v in values]})


def text_box(pattern):
    return showing(control("Common.TextBox", constraints={"regex": pattern, "validationMessage": "No"}))


def password_box(declared=SECURE, pattern="^.{12,}$", **keys):
    return showing(control("Common.PasswordBox", constraints={"regex": pattern}, **keys), declared)


def script(key, command):
    return sending(parameters={"s": SECURE}, type="CustomScript", **{key: {"commandToExecute": command}})


def machine(profile, **variables):
    return sending(variables, "Microsoft.Compute/virtualMachines", storageProfile=profile)


def values(**keys):
    file = {"$schema": PARAMETERS_SCHEMA, "contentVersion": "1.0.0.0", "parameters": {"a": {"value": 1}}} | keys
    return offer(values={key: each for key, each in file.items() if each is not None})


def views(*entries):
    return offer(viewDefinition={"views": entries})


def tracked(name, **variables):
    return offer(main(TRACKING | {"name": name}, variables=variables))


def commented(files, before, comment="// A remark\n"):
    return files | {"mainTemplate.json": files["mainTemplate.json"].replace(before, comment + before, 1)}


ONE_DEEP = template([site("a")])
TWO_DEEP = template([module("inner", ONE_DEEP)])
WITH_HOST = template([], parameters={"h": text("a.blob.core.windows.net")})
NETWORK = control("Network.VirtualNetworkCombo")
SIZES = control("Compute.SizeSelector", constraints={"allowedSizes": ["Standard_B1s"]})
STEP = {"name": "s", "elements": [control("Common.CheckBox")]}
CHART = {"displayName": "a", "metrics": [{"name": "a", "aggregationType": "avg", "resourceType": "a"}]}

# By code: the offers that break the rule, and then those that come close. No offer breaks a rule but those it names.
CASES = {
    "ARM304": ({"module": offer(main(module("m", template([TRACKING]))))}, {"tracked": calling(ONE_DEEP)}),
    "ARM401": (
        {"root": offer(main() | {"languageVersion": "2.0", "resources": {}}), "module": calling(template())},
        {"data": sending(languageVersion="3.11")},
    ),
    "ARM502": (
        {
            "unknown": offer(definition=ui(outputs={"p": "a"})),
            "compared-with-namesake": offer(azuredeploy=template([])),
            "compared-with-linked": offer(nested=template([]), uninstall={"a": 1}),
        },
        {"portal's": offer(definition=ui(outputs={"managedResourceGroupId": "a"}))},
    ),
    "ARM503": ({"required": declaring(p=STRING)}, {"empty-default": declaring(p=text(""))}),
    "ARM701": (
        {
            "value": sending(url="https://a.vault.azure.net"),
            "second-module's-default": calling(template([module("inner", WITH_HOST)])),
            "comment": commented(offer(), '"contentVersion"', "// management.azure.com\n"),
        },
        {"default": declaring(h=text("a.vault.azure.net")), "module's-default": calling(WITH_HOST)},
    ),
    "ARM702": (
        {
            "default": declaring(location=text("westus")),
            "implied": sending(region="[resourceGroup().location]"),
            "child": offer(main(site("a", resources=[site("b", location="westus")]))),
            "index": offer(main(site("a", location="[variables('v')['a']]"))),
            "linked-default": offer(linked=template([], parameters={"location": text("global")})),
            "comment-before-parameters": commented(offer(), '"parameters"'),
            "comment-before-module": commented(calling(ONE_DEEP), '"template"'),
            "brace-in-module": calling(template([site("a", properties={"a": "{"})])),
            "module-borrowed-by-linked": offer(linked=ONE_DEEP) | calling(TWO_DEEP),
        },
        {
            "global": offer(main(site("a", location="global"))),
            "in-call": calling(template([], parameters={"p": STRING}), {"p": {"value": "[resourceGroup().location]"}}),
            "member-commented-out": commented(offer(), '"parameters"', '// "apiProfile": "a",\n'),
            "brace-without-module": sending(a="{"),
        },
    ),
    "ARM703": (
        {"two-lines": offer(main(site("a", location="[concat(\n'a')]")))},
        {"parameter": offer(main(site("a", location="[parameters('location')]")))},
    ),
    "ARM704": (
        {"one": declaring(n=text(minValue=1)), "text": declaring(n=text(minValue=1, maxValue="2"))},
        {"both": declaring(n=text(minValue=0, maxValue=2)), "length": declaring(n=text(minLength=1))},
    ),
    "ARM705": (
        {
            "list": returning("o", KEYS),
            "secure-output": returning("o", "[parameters('S')]", "securestring"),
            "name": returning("oldPassword", "a"),
        },
        {"prose": returning("o", "see, list(a) and parameters('s')")},
    ),
    "ARM706": (
        {
            "whole": passing("[parameters('n')]"),
            "converted": passing("[string(parameters('n'))]"),
            "empty-array": passing([], "array"),
            "empty-text": passing(""),
        },
        {"same": passing("[parameters('n')]", "int"), "combined": passing("[concat(parameters('n'), 'a')]")},
    ),
    "ARM707": (
        {"password": declaring(aPassword=text("")), "key": declaring(accountKey=text(""))},
        {"about": declaring(secretName=text()), "flag": declaring(usePassword={"type": "bool", "defaultValue": True})},
    ),
    "ARM708": (
        {"text": declaring(s=SECURE | {"defaultValue": "a"})},
        {"guid": declaring(s=SECURE | {"defaultValue": "[concat('A', newGuid())]"})},
    ),
    "ARM709": (
        {
            "parameter": nesting("outer", template([site("a", tags={"a": "[parameters('s')]"})])),
            "list": nesting("outer", template([site("a", tags={"a": f"[base64({KEYS[1:-1]})]"})])),
        },
        {"inner": nesting("inner", template([site("a", tags={"a": KEYS})]))},
    ),
    "ARM710": (
        {"parameter": script("settings", "[concat('run ', parameters('s'))]"), "list": script("settings", KEYS)},
        {"protected": script("protectedSettings", KEYS), "plain": script("settings", "run")},
    ),
    "ARM711": (
        {"on": nesting("inner", ONE_DEEP, debugSetting={"detailLevel": "requestContent"})},
        {"none": nesting("inner", ONE_DEEP, debugSetting={"detailLevel": "none"})},
    ),
    "ARM712": (
        {
            "text": sending(vmSize="Standard_B1s"),
            "two-variables": sending(
                {"a": "[variables('b')]", "b": "[parameters('location')]"}, vmSize="[variables('a')]"
            ),
            "argument": calling(template([], parameters={"vmSize": STRING}), {"vmSize": {"value": "Standard_B1s"}}),
        },
        {"one-variable": sending({"a": {"b": "[parameters('location')]"}}, vmSize="[variables('a').b]")},
    ),
    "ARM713": (
        {
            "sku": machine({"imageReference": {"sku": "24-preview"}}),
            "variable": machine("[variables('v')]", v={"imageReference": {"offer": "a-Preview"}}),
        },
        {"released": machine({"imageReference": {"sku": "preview-24"}})},
    ),
    "ARM714": (
        {"text": sending(adminPassword="a"), "variable": sending({"v": "a"}, adminPassword="[variables('v')]")},
        {"parameter": sending(parameters={"s": SECURE}, adminPassword="[parameters('s')]")},
    ),
    "ARM715": (
        {
            "text": sending(administratorLogin="a"),
            "in-variables": sending({"v": {"adminUsername": "a"}}),
            "in-argument": passing({"adminUsername": "a"}, "object"),
            "empty": passing({"adminUsername": ""}, "object"),
        },
        {"variable": sending({"v": "[parameters('location')]"}, adminUsername="[variables('v')]")},
    ),
    "ARM716": (
        {
            "no-token": declaring(_artifactsLocation=LINK),
            "fixed": declaring(_artifactsLocation=text("https://a.example/"), _artifactsLocationSasToken=SECURE),
            "linked": offer(linked=main(parameters={"_artifactsLocation": LINK, "_artifactsLocationSasToken": SECURE})),
        },
        {"usual": declaring(_artifactsLocation=LINK, _artifactsLocationSasToken=SECURE)},
    ),
    "ARM801": (
        {
            "choice": showing(choices("a", "b"), STRING | {"allowedValues": ["a"]}),
            "default": showing(choices("a"), text("b")),
            "unused": offer(definition=ui(choices("a") | {"name": "unused"})),
            "empty-output": offer(
                main(parameters={"e": STRING, "p": STRING}), ui(choices("a"), outputs={"e": "", "p": "[basics('c')]"})
            ),
        },
        {"default-allowed": showing(choices("a"), text("b", allowedValues=["a", "b"]))},
    ),
    "ARM802": (
        {
            "basics": offer(main(parameters={"p": STRING}), ui(outputs={"p": "[basics('c')]"})),
            "element": offer(main(parameters={"p": STRING}), ui(steps=[STEP], outputs={"p": "[steps('s').d]"})),
        },
        {"element": offer(main(parameters={"p": STRING}), ui(steps=[STEP], outputs={"p": "[steps('S').c]"}))},
    ),
    "ARM803": (
        {"case": offer(definition=ui(**{"$schema": UI_SCHEMA.lower()})), "version": offer(definition=ui(version="1"))},
        {"usual": offer()},
    ),
    "ARM804": (
        {"other": offer(definition=ui(handler="a"))},
        {"old": offer(definition=ui(handler="Microsoft.Compute.MultiVm"))},
    ),
    "ARM805": (
        {"hidden": password_box(options={"hideConfirmation": True})},
        {"shown": password_box(options={"hideConfirmation": False})},
    ),
    "ARM806": (
        {"name-only": showing(NETWORK, value="[basics('c').name]")},
        {
            "hidden": showing(NETWORK | {"options": {"hideExisting": True}}),
            "both": showing(NETWORK, value="[concat(basics('c').newOrExisting, basics('c').resourceGroup)]"),
        },
    ),
    "ARM807": ({"fixed": offer(definition=ui(parameters={"outputs": {"location": "westus"}}))}, {"usual": offer()}),
    "ARM808": ({"plain": password_box(STRING)}, {"secure": password_box()}),
    "ARM809": (
        {"any-length": password_box(pattern="^.+$"), "malformed": password_box(pattern="^(.{12,}$")},
        {"short": password_box(pattern="^.{4}$")},
    ),
    "ARM810": (
        {
            "none": showing(control("Common.TextBox", constraints={"required": True})),
            "no-message": showing(control("Common.TextBox", constraints={"regex": "a"})),
            "escape": text_box(r"^[a\_]$"),
            "range": text_box(r"^[a-\d]$"),
            "possessive": text_box("a++"),
            "group": text_box("(?P<a>b)"),
        },
        {"class-then-dash": text_box(r"^[\w-.]{1,9}$"), "dotnet": text_box(r"(?<a>\p{L})(?<!b+)\k<a>")},
    ),
    "ARM811": (
        {"blank": showing(control("Common.CheckBox", toolTip=" "))},
        {"section": showing(control("Common.Section", toolTip=""))},
    ),
    "ARM812": (
        {"default": showing(control("Compute.UserNameTextBox", defaultValue="a"))},
        {"empty": showing(control("Compute.UserNameTextBox", defaultValue=""))},
    ),
    "ARM813": (
        {"default": showing(SIZES, text("Standard_B2s")), "unused": offer(definition=ui(SIZES))},
        {"default": showing(SIZES, text("standard_b1s"))},
    ),
    "ARM814": (
        {"none": showing(control("Common.TextBox", constraints={"validations": [{"regex": "a"}]}))},
        {"one": showing(control("Common.TextBox", constraints={"validations": [{"regex": "a", "message": "No"}]}))},
    ),
    "ARM821": (
        {"cut-off": offer(data='{"a":'), "case": offer(data={"a": 1, "A": 2}), "empty": offer(data=[])},
        {"comment": offer(data='{"a": 1 /* b */}')},
    ),
    "ARM822": ({"old": values(**{"$schema": PARAMETERS_SCHEMA.replace("2019", "2014")})}, {"usual": values()}),
    "ARM823": (
        {"none": values(contentVersion=None), "number": values(contentVersion=1)},
        {"odd": values(contentVersion="a")},
    ),
    "ARM824": ({"none": values(parameters=None)}, {"empty": values(parameters={})}),
    "ARM825": (
        {
            "bare": values(parameters={"a": {}}),
            "short-id": values(parameters={"a": {"reference": {"keyVault": {"id": "a"}, "secretName": "a"}}}),
            "expression": values(parameters={"a": {"value": "[resourceGroup().id]"}}),
            "brackets-in-array": values(parameters={"a": {"Value": ["a", " [[b] "]}}),
        },
        {
            "reference": values(parameters={"a": {"reference": {"keyVault": {"id": VAULT}, "secretName": "a-1"}}}),
            "unseen-brackets": values(
                parameters={"a": {"value": ["a[b]", "[a\nb]", {"c": "[d]"}]}, "__b": {"value": "[a]"}}
            ),
        },
    ),
    "ARM831": (
        {
            "words": tracked("pid-YOUR-ID-partnercenter"),
            "zeros": tracked("pid-00000000-0000-0000-0000-000000000000"),
            "variable": tracked("[variables('v')]", v="pid-xxxxxxxx-xxxx-partnercenter"),
        },
        {"named": tracked("pid-acme-firewall-partnercenter"), "computed": tracked("[concat('pid-', variables('v'))]")},
    ),
    "ARM832": (
        {
            "parameter": declaring(dbPwd=text("hunter2")),
            "member": declaring(login={"type": "secureObject", "defaultValue": {"password": "hunter2"}}),
            "box": password_box(defaultValue="hunter2"),
        },
        {
            "choice": declaring(usePwd=text("ask", allowedValues=["ask"])),
            "computed": declaring(pwd=text("[newGuid()]")),
        },
    ),
    "ARM833": (
        {
            "no-array": offer(viewDefinition={"views": "a"}),
            "kind": views({"kind": "Chart"}),
            "metric": views({"kind": "Metrics", "properties": {"charts": [CHART | {"metrics": [{"name": "a"}]}]}}),
        },
        {"usual": views({"kind": "Overview"}, {"kind": "Metrics", "properties": {"charts": [CHART]}})},
    ),
}
FAILING = {f"{code}-{name}": files for code, (failing, _) in CASES.items() for name, files in failing.items()}
PASSING = {f"{code}-near-{name}": files for code, (_, passing) in CASES.items() for name, files in passing.items()}


def write(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder
