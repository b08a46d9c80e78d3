"""What `check` finds, and the reasons that it gives."""

import json

import pytest

import armnorm
from tests.builders import LOGIN, STRING, existing, function, functions, loop, module, nullable, output, site, template
from tests.cases.resources import GRAPH_MODULE

OPTIONAL = template(parameters={"p": nullable("string")})
PLAIN = template([])
GENERATED_NAME = "[format('m-{0}', uniqueString('m', deployment().name))]"


def carrier(kind, **properties):
    return {"type": kind, "apiVersion": "2022-02-01", "name": "carrier", "properties": properties}


def sites(name, count, **keys):
    return site(f"[format('{name}{{0}}', copyIndex())]", copy=loop(name, count), **keys)


def outer(name, body):
    deployment = module(name, body)
    del deployment["properties"]["expressionEvaluationOptions"]
    return deployment


def found_in(given, code, **options):
    return [
        f"{found.path}: {found.message}" for found in armnorm.check(given, **options).diagnostics if found.code == code
    ]


REASONS = {
    "function": template(functions=functions(f=function("x"))),
    "module-without-a-name": template({"m": module(GENERATED_NAME, PLAIN)}),
    "looped-module-without-a-name": template(
        {
            "m": module(
                "[format('m-{0}-{1}', copyIndex(), uniqueString('m', deployment().name))]", PLAIN, copy=loop("m", 2)
            )
        }
    ),
    "module-with-a-hashed-name": template({"other": module(GENERATED_NAME, PLAIN)}),
    "imported-variable": template(variables={"_1.prefix": "a"}),
    "secure-output-of-a-module": template({"m": module("m", template(outputs={"o": output("x", "securestring")}))}),
    "secure-member-of-a-module's-output": template(
        {
            "m": module(
                "m", template(definitions={"login": LOGIN}, outputs={"o": {"$ref": "#/definitions/login", "value": {}}})
            )
        }
    ),
    "a-2.0-module-is-no-reason": template({"m": module("m", OPTIONAL)}, variables={"v": "a"}),
    "union-in-place": template(parameters={"p": STRING | {"allowedValues": ["a", "b"]}}),
    "existing-resource-that-waits": template({"a": site("a"), "e": existing("e", dependsOn=["a"])}),
    "waiting-for-an-existing-resource-is-no-reason": template({"e": existing("e"), "a": site("a", dependsOn=["e"])}),
    "references": template({"s": sites("s", 2)}, outputs={"o": output("[references('s')]", "array")}),
    "this-exists": template({"a": site("a", properties={"new": "[empty(target('full'))]"})}),
    "experimental": template() | {"languageVersion": "2.1-experimental"},
    "references-in-1.0": template([sites("s", 2)], outputs={"o": output("[References('s')]", "array")}),
    "resource-info-in-a-1.0-module": template(
        [module("m", template([], outputs={"o": output("[resourceInfo('s').id]")}))]
    ),
    "nullable-in-1.0": template([], parameters={"p": nullable("string")}),
    "object-resources-in-outer-scope": template([outer("m", PLAIN | {"resources": {}})]),
}
CARRIED = {
    "application-definition": template(
        [carrier("Microsoft.Solutions/applicationDefinitions", mainTemplate="[variables('$fxv#0')]")],
        variables={"$fxv#0": OPTIONAL},
    ),
    "as-text": template([carrier("Microsoft.Solutions/applicationDefinitions", mainTemplate=json.dumps(OPTIONAL))]),
    "policy": template(
        [carrier("Microsoft.Authorization/policyDefinitions", policyRule={"deployment": {"template": OPTIONAL}})]
    ),
    "template-spec": template(
        [carrier("Microsoft.Resources/templateSpecs/versions", linkedTemplates=[{"path": "a", "template": OPTIONAL}])]
    ),
    "module-of-a-carried-1.0": template([], variables={"t": template([module("m", OPTIONAL)])}),
    "argument": template([module("m", template([], parameters={"t": {"type": "object"}}), {"t": {"value": OPTIONAL}})]),
    "default": template([], parameters={"t": {"type": "object", "defaultValue": OPTIONAL}}),
    "in-a-module": template([module("m", template([], variables={"t": OPTIONAL}))]),
}
PAST_A_LIMIT = {
    "two-loops": template([sites("a", 400), sites("b", 401)]),
    "disabled-items": template([sites("a", 800, condition=False), site("b")]),
    "count-in-a-variable": template([sites("a", "[length(variables('v'))]")], variables={"v": "[range(0, 801)]"}),
    "in-a-module": template([module("m", template([sites("a", 801)]))]),
    "in-outer-scope": template([outer("m", template([sites("a", 801)]))]),
    "name": template([module("m" * 65, PLAIN)]),
    "name-with-a-hash": template([module(f"[format('{'m' * 52}{{0}}', uniqueString('a'))]", PLAIN)]),
    "name-in-a-variable": template([module("[variables('v')]", PLAIN)], variables={"v": "m" * 65}),
}
FINE = {
    "functions": template([site("[fn.f()]")], functions=functions(f=function("x"))),
    "secure-output": template([], outputs={"o": output("x", "securestring")}),
    "a-carried-1.0": template([], variables={"t": PLAIN}),
    "a-property-called-language-version": template([site("a", properties={"languageVersion": "3.11"})]),
    "a-template-in-metadata": template([], metadata={"source": OPTIONAL}),
    "the-word-references": template([site("[concat('references(', 'a)')]")]),
    "computed-sections-in-outer-scope": template([outer("m", PLAIN | {"resources": "[createArray()]"})]),
    "800-items": template([sites("a", 400), sites("b", 400)]),
    "a-count-that-the-caller-chooses": template(
        [sites("a", "[parameters('n')]")], parameters={"n": {"type": "int", "defaultValue": 900}}
    ),
    "a-name-of-64": template([module(f"[format('{'m' * 51}{{0}}', uniqueString('a'))]", PLAIN)]),
    "a-name-that-is-cut": template([module(f"[take('{'m' * 65}', 64)]", PLAIN)]),
    "a-long-name-of-another-type": template([site("s" * 65)]),
}


@pytest.mark.parametrize("name", REASONS)
def test_reason(name, snapshot):
    assert not armnorm.check(REASONS[name]).ok
    assert found_in(REASONS[name], "ARM401") == snapshot


@pytest.mark.parametrize("name", CARRIED)
def test_a_2_0_template_as_data(name, snapshot):
    assert not armnorm.check(CARRIED[name]).ok
    assert found_in(CARRIED[name], "ARM401") == snapshot
    assert armnorm.check(CARRIED[name], root_only=True).ok


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(name, snapshot):
    assert not armnorm.check(PAST_A_LIMIT[name]).ok
    assert found_in(PAST_A_LIMIT[name], "ARM206") == snapshot


@pytest.mark.parametrize("name", FINE)
def test_no_finding(name):
    assert armnorm.check(FINE[name]) == (True, True, [])


@pytest.mark.parametrize("kept", [GRAPH_MODULE, outer("m", OPTIONAL)], ids=["module", "outer-scope"])
def test_what_nested_2_0_left_in_place_passes_with_that_option(kept):
    original = template([kept, module("convertible", OPTIONAL)])
    converted = armnorm.convert(original, allow=["nested-2.0"])
    assert armnorm.check(converted, allow=["nested-2.0"]).ok
    assert not armnorm.check(converted).ok
    left_to_do = found_in(original, "ARM401", allow=["nested-2.0"])
    assert [found.partition(".")[0] for found in left_to_do] == ["resources[1]"]


def test_with_its_finding_ignored_check_says_only_whether_it_converts():
    assert armnorm.check(OPTIONAL, ignore=["ARM401"]) == (True, True, [])
    assert not armnorm.check(template({"m": GRAPH_MODULE}), ignore=["ARM401"]).ok
