"""`expand`, and the evaluator behind it."""

import json

import jmespath
import pytest

import armnorm
from tests.builders import (
    BOOL,
    INT,
    OTHER_SUBSCRIPTION,
    SITE,
    STRING,
    VERSION,
    as_arguments,
    functions,
    loop,
    module,
    output,
    reader,
    site,
    template,
)
from tests.expression_samples import EXPRESSIONS, evaluated
from tests.folders import EXAMPLES, ROOT
from tests.recorded_types import ROWS

FAULTS = ROOT / "tests/faults/evaluate"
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


@pytest.mark.parametrize(
    ("name", "query", "expected"),
    [
        ("artifacts-location", "resources[0].body.properties.u", "https://offer.invalid/a.sh"),
        ("parse-uri", "outputs.o.value", ["a.invalid"]),
        ("like", "outputs.a.value", True),
        ("fromend", "outputs.x.value", 3),
        ("coerced-body", "resources[0].body.[sku.size, sku.capacity, tags]", ["5", 2, {"a": "1", "b": "True"}]),
        ("outer-scope-symbolic-name", "ends_with(resources[0].id, '/sites/<newGuid()>')", True),
    ],
)
def test_what_the_engine_would_send(name, query, expected):
    assert jmespath.search(query, armnorm.expand(FAULTS / f"{name}.json")) == expected


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("null-kind", 1, "resources.r.kind"),
        ("same-loop-name", 1, "another loop has the same name"),
        ("invalid-original", 1, "where 2.0 needs its symbol"),
        ("computed-variable-name", 3, "needs the value of the parameter 'size'"),
    ],
)
def test_what_does_not_expand(armnorm_command, name, code, said):
    done = armnorm_command("expand", FAULTS / f"{name}.json")
    assert (done.returncode, said in done.stderr) == (code, True)


def is_accepted(row, place):
    kind = row["type"]
    sections = {
        "parameter": {"parameters": {"p": kind}},
        "argument": {
            "functions": functions(f={"parameters": [kind | {"name": "a"}], "output": output(1, "int")}),
            "outputs": {"o": output("[fn.f(parameters('p').it)]", "int")},
        },
        "output": {"outputs": {"o": kind | {"value": "[parameters('p').it]"}}},
    }[place]
    value = row["value"] if place == "parameter" else {"it": row["value"]}
    given = template(**{"definitions": row.get("definitions", {}), "parameters": {"p": {"type": "object"}}} | sections)
    try:
        armnorm.expand(given | {"languageVersion": row.get("languageVersion", "2.0")}, as_arguments({"p": value}))
    except armnorm.Refusal as refusal:
        return None if refusal.diagnostics[0].code == "ARM603" else False
    return True


@pytest.mark.parametrize("place", ["parameter", "argument", "output"])
def test_types_admit_what_the_engine_admits(place):
    answers = [(row, is_accepted(row, place)) for row in ROWS]
    wrong = [row for row, answer in answers if answer == (not row.get("except", {}).get(place, row["accepted"]))]
    assert wrong == []
    assert sum(answer is None for _, answer in answers) < 5


def test_an_outside_child_is_read_after_its_deployed_parent():
    keys = f"[listKeys(resourceId('{SITE}/host', 'a', 'default'), '{VERSION}').key]"
    expansion = armnorm.expand(template([reader(v=keys), site("a"), site("other")]))
    assert [each["id"].rpartition("/")[2] for each in expansion["resources"]][-1] == "reader"
    with pytest.raises(armnorm.Refusal, match="circular"):
        armnorm.expand(template([reader("a", v=keys)]))


def test_the_link_can_be_set(armnorm_command):
    options = ["--template-url", "https://example.invalid/v2/main.json", "--query", "resources[0].body.properties.u"]
    done = armnorm_command("expand", FAULTS / "artifacts-location.json", *options)
    assert json.loads(done.stdout) == "https://example.invalid/v2/a.sh"


def test_an_external_input_is_symbolic():
    given = template({"r": reader(v="[parameters('p')]")}, parameters={"p": STRING})
    file = {
        "parameters": {"p": {"expression": "[externalInputs('0')]"}},
        "externalInputDefinitions": {"0": {"kind": "sys.envVar", "config": "P"}},
    }
    assert properties_of(armnorm.expand(given, file))["v"]["$symbolic"] == "parameters('p')"
    assert armnorm.verify(given, parameters=file).verdict == "equivalent"


def test_the_flat_template_has_what_modules_deploy(armnorm_command, save, json_snapshot):
    uses = {
        "https": "[parameters('https')]",
        "text": "[[kept]",
        "pw": "[parameters('pw')]",
        "host": "[parameters('host')]",
    }
    lock = {"type": "Microsoft.Authorization/locks", "apiVersion": VERSION, "name": "l", "scope": f"{SITE}/reader"}
    declared = {"https": BOOL, "pw": {"type": "securestring"}, "host": STRING}
    body = template({"r": reader(**uses), "l": lock | {"dependsOn": ["r"]}}, parameters=declared)
    arguments = as_arguments({"https": False, "pw": "s3cr3t", "host": "[reference('a[0]').host]"})
    given = template({"a": site("[format('a{0}', copyIndex())]", copy=loop("a", 2)), "m": module("m", body, arguments)})
    flat = json.loads(armnorm_command("expand", save(given), "--format", "template").stdout)
    assert flat == json_snapshot
    assert flat == armnorm.expand(given, flat=True)
    ids = [[each["id"] for each in armnorm.expand(side)["resources"]] for side in (given, flat)]
    assert sorted(ids[0]) == sorted(ids[1])


def test_a_property_loop_is_evaluated_twice_unless_it_reads():
    item = {"plain": "[concat('[[a', ']')]", "reading": "[if(empty(reference('a', '2023-01-01', 'full')), '', '[[a]')]"}
    given = template([site("a"), site("r", properties={"copy": [loop("x", 1, input=item)]})])
    assert properties_of(armnorm.expand(given)) == {"x": [{"plain": "[a]", "reading": "[[a]"}]}


@pytest.mark.parametrize("is_2_0", [False, True])
def test_a_disabled_resource_still_counts_its_loops(is_2_0):
    def disabled(count, item):
        resource = reader(copy=[{"name": "l", "count": count, "input": item}]) | {"condition": False}
        return template({"r": resource} if is_2_0 else [resource])

    assert armnorm.expand(disabled(1, "[createArray()[0]]"))["resources"] == []
    with pytest.raises(armnorm.Refusal, match="ARM601"):
        armnorm.expand(disabled("[createArray()[0]]", 1))
