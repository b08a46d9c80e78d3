"""`expand`, and the evaluator behind it."""

import json

import pytest

import armnorm
from tests.builders import (
    BOOL,
    INT,
    LOGIN,
    OTHER_SUBSCRIPTION,
    STRING,
    as_arguments,
    loop,
    module,
    output,
    reader,
    site,
    template,
)
from tests.expression_samples import EXPRESSIONS, evaluated
from tests.folders import EXAMPLES, ROOT

API_CONNECTION = ROOT / "examples/api-connection"


def properties_of(expansion):
    return expansion["resources"][-1]["body"]["properties"]


def test_built_in_functions(json_snapshot):
    assert {expression: evaluated(expression) for expression in EXPRESSIONS} == json_snapshot


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
@pytest.mark.parametrize("style", ["text", "mermaid"])
def test_views(armnorm_command, snapshot, example, style):
    done = armnorm_command("expand", example / "main.json", "-p", example / "main.parameters.json", "--format", style)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.decode() == snapshot


def test_a_run_time_type_flows_through_a_module_output_into_an_id(armnorm_command):
    query = 'resources[-1].body.properties.parameters."$connections".value.servicebus.id.sources[].path'
    done = armnorm_command("expand", API_CONNECTION / "mainTemplate.json", "--query", query)
    assert json.loads(done.stdout)[:2] == ["properties.api.type", "properties.api.name"]


@pytest.mark.parametrize(
    "expression",
    [
        "split(X, '/')[8]",
        "first(map(filter(X, lambda('x', empty(lambdaVariables('x')))), lambda('x', lambdaVariables('x').a)))",
        "union(X, createObject('a', 1))",
        "add(int(X), 1)",
        "if(contains(X, 'a'), X.a, cidrSubnet(X, 24, 0))",
        "dateTimeAdd(X, 'P1D')",
        "resourceId(X, X)",
        "string(createObject(X, createArray(X)))",
        "createObject('a', 1)[X]",
    ],
)
def test_a_symbolic_value_flows_through(expression):
    given = template({"a": site("a"), "r": reader(v="[" + expression.replace("X", "reference('a').value") + "]")})
    sources = properties_of(armnorm.expand(given))["v"]["sources"]
    assert sources[0]["resource"].endswith("/sites/a")
    assert sources[0]["path"].startswith("properties.value")


def test_an_omitted_parameter_is_symbolic_unless_the_shape_needs_it(armnorm_command, save):
    parameters = {"name": STRING, "on": BOOL, "n": INT}
    given = template({"r": reader(v="[toLower(parameters('name'))]")}, parameters=parameters)
    assert properties_of(armnorm.expand(given))["v"]["sources"] == [{"parameter": "name", "path": ""}]
    for name, keys in (("on", {"condition": "[parameters('on')]"}), ("n", {"copy": loop("r", "[parameters('n')]")})):
        done = armnorm_command("expand", save(template({"r": site("r", **keys)}, parameters=parameters)))
        assert (done.returncode, done.stdout) == (3, b"")
        assert f"needs the value of the parameter '{name}'" in done.stderr


def test_a_condition_on_a_run_time_value_is_assumed_aloud():
    body = template({"r": site("r", condition="[not(empty(parameters('id')))]")}, parameters={"id": STRING})
    expansion = armnorm.expand(
        template({"a": site("a"), "m": module("m", body, {"id": {"value": "[reference('a').id]"}})})
    )
    assert len(expansion["resources"]) == 2
    assert expansion["assumptions"] == ["empty(reference(Microsoft.Web/sites/a).properties.id) is false"]


@pytest.mark.parametrize("style", ["text", "json", "mermaid"])
def test_secrets_are_masked(armnorm_command, save, style):
    uses = {
        "plain": "[parameters('pw')]",
        "derived": "[base64(concat('a', parameters('pw')))]",
        "piece": "[split(parameters('pw'), '-')[0]]",
        "parsed": "[json(format('{{\"{0}\": 1}}', parameters('pw')))]",
        "member": "[parameters('login')]",
        "beside": "[format('{0}{1}', reference('a').host, parameters('pw'))]",
        "[parameters('pw')]": 1,
    }
    given = template(
        {"a": site("[parameters('pw')]"), "r": reader(**uses)},
        parameters={"pw": {"type": "securestring"}, "login": LOGIN},
        outputs={"o": output("literal-s3cr3t", "securestring")},
    )
    values = {"parameters": as_arguments({"pw": "s3cr3t-pw", "login": {"user": "admin", "password": "s3cr3t-login"}})}
    done = armnorm_command("expand", save(given), "-p", save(values, "p.json"), "--format", style)
    assert done.returncode == 0
    assert b"s3cr3t" not in done.stdout
    assert b"YXMzY3Iz" not in done.stdout


def test_the_target_can_be_set(armnorm_command, save):
    options = ["--subscription", OTHER_SUBSCRIPTION, "--resource-group", "mine", "--location", "norwayeast"]
    file = save(template({"r": site("r", location="[resourceGroup().location]")}))
    done = armnorm_command("expand", file, *options, "--query", "resources[0].[id, body.location]")
    group = f"/subscriptions/{OTHER_SUBSCRIPTION}/resourceGroups/mine"
    assert json.loads(done.stdout) == [f"{group}/providers/Microsoft.Web/sites/r", "norwayeast"]


@pytest.mark.parametrize(("value", "code"), [("[createArray()[0]]", 1), ("[novel()]", 3)])
def test_a_failure_and_an_unknown_function_name_their_place(armnorm_command, save, snapshot, value, code):
    done = armnorm_command("expand", save(template({"m": module("m", template({"r": reader(v=value)}))})))
    assert (done.returncode, done.stdout) == (code, b"")
    assert done.stderr == snapshot


def test_parameters_must_be_a_parameters_file(armnorm_command, save):
    done = armnorm_command("expand", save(template()), "-p", "main.json")
    assert (done.returncode, "not a parameters file" in done.stderr) == (2, True)


def test_a_small_template_that_describes_a_huge_value_is_inconclusive():
    doubling = {f"v{n + 1}": [f"[variables('v{n}')]"] * 2 for n in range(60)}
    with pytest.raises(armnorm.Refusal, match="ARM603"):
        armnorm.expand(template(variables={"v0": 1} | doubling))
