"""What 2.0 rejects, the result rejects too, and nothing else. Here `expand` runs the checks."""

import json
import re

import pytest

import armnorm
from tests.builders import (
    INT,
    LOGIN,
    STRING,
    as_arguments,
    function,
    functions,
    loop,
    module,
    nullable,
    site,
    template,
)
from tests.cases.checks import CASES, EXPERIMENTAL, NAMES, OBJECT, SKU, calling
from tests.recorded_types import ROWS

TEMPLATES = {case.name: case.template for cases in CASES.values() for case in cases}
NODE = {"$ref": "#/definitions/node"}


def failure(original, allow=(), **values):
    """The message with which the converted template fails, if it does."""
    converted = armnorm.convert(original, allow=allow)
    try:
        armnorm.expand(converted, {"parameters": as_arguments(values)})
    except armnorm.Refusal as refusal:
        return refusal.diagnostics[0].message
    return None


def record(**members):
    return OBJECT | {"properties": members}


def checks_in(original):
    return re.findall(r'"(\w+)Check":', json.dumps(armnorm.convert(original)))


def refusal(original):
    """The code with which conversion refuses what it converts without checks."""
    assert armnorm.convert(original, allow=["no-checks"])
    with pytest.raises(armnorm.Refusal) as refused:
        armnorm.convert(original)
    assert "--allow no-checks" in refused.value.diagnostics[0].hint
    return refused.value.diagnostics[0].code


def asking(row, place):
    """A template in which the member `it` of the parameter `p` has to fit the row's type."""
    declared, value = row["type"], "[parameters('p').it]"
    shared = {"definitions": row.get("definitions", {}), "languageVersion": row.get("languageVersion", "2.0")}

    def calling_module(argument, **sections):
        return {"resources": {"m": module("m", template(**sections) | shared, as_arguments({"p": argument}))}}

    def calling_function(argument, parameter, output):
        called = {"parameters": [parameter | {"name": "x"}], "output": output}
        return {"functions": functions(f=called), "variables": {"v": f"[fn.f({argument})]"}}

    uses = {
        "module": calling_module(value, parameters={"p": declared}),
        "output": calling_module(
            "[parameters('p')]", parameters={"p": OBJECT}, outputs={"o": declared | {"value": value}}
        ),
        "argument": calling_function(value[1:-1], declared, INT | {"value": 1}),
        "result": calling_function("parameters('p')", OBJECT, declared | {"value": "[parameters('x').it]"}),
    }
    return template(parameters={"p": OBJECT}, **uses[place]) | shared


@pytest.mark.parametrize("place", ["root", "module", "output", "argument", "result"])
def test_the_recorded_answers_hold(place):
    wrong = []
    for row in ROWS:
        is_any = not row["type"].keys() & {"type", "Type", "$ref"} or row.get("definitions") == {"d": {}}
        if "pattern" in row["type"] or (is_any and place == "root"):
            continue  # These are refused.
        if place == "root":
            version = {"languageVersion": row.get("languageVersion", "2.0")}
            original = template(definitions=row.get("definitions", {}), parameters={"p": row["type"]}) | version
            message = failure(original, p=row["value"])
        else:
            message = failure(asking(row, place), p={"it": row["value"]})
        if row.get("except", {}).get(place, row["accepted"]) != (message is None):
            wrong.append(row["value"])
    # `expand` leaves letter case outside ASCII undecided, and the size of a number of type `any` is not checked.
    assert wrong == [{"e\u0301": 1}] + [1e30] * (place != "root")


@pytest.mark.parametrize(
    ("case", "values", "message"),
    [
        ("rewrites-a-sealed-object", {"sku": {"name": "S", "szie": 1}}, "sku.szie is not a member of its type"),
        ("rewrites-a-sealed-object", {"sku": {"name": "XL"}}, "sku.name is not an allowed value"),
        ("rewrites-a-sealed-object", {"sku": {"name": "S", "size": 1.5}}, "sku.size must be an integer"),
        ("rewrites-a-sealed-object", {"sku": {"name": "S", "size": 0}}, "sku.size must be at least 1"),
        ("rewrites-members-of-one-type-together", {"p": {"a": "x"}}, "p.b is required"),
        ("rewrites-the-bounds-of-a-nullable", {"prefix": "123456789"}, "prefix must have a length of at most 8"),
        ("rewrites-a-validator", {"p": "b"}, "p is not valid: start with an a"),
        ("rewrites-only-for-what-is-not-proven", {"name": "XL"}, "sku.name is not an allowed value"),
        ("rewrites-for-an-argument-of-no-known-type", {"any": {"sku": {}}}, "sku.name is required"),
        ("rewrites-those-of-the-template-and-of-a-resource", {"n": 0}, "the assertion some does not hold"),
        ("rewrites-those-of-the-template-and-of-a-resource", {"n": 3}, "the assertion few does not hold"),
        (
            "rewrites-an-argument-of-no-known-type",
            {"any": {"name": ["a"]}},
            "the argument text of first() must be a string",
        ),
    ],
)
def test_bad_input_fails_with_the_name_of_the_member(case, values, message):
    assert message in failure(TEMPLATES[case], **values)
    assert "Check" not in json.dumps(armnorm.convert(TEMPLATES[case], allow=["no-checks"]))
    assert "fail(" not in json.dumps(armnorm.convert(TEMPLATES[case], allow=["no-checks"]))


def test_a_member_whose_nullable_is_the_text_false_is_required():
    original = template(parameters={"p": record(size=INT | {"nullable": "false"}, more=INT | {"nullable": "true"})})
    assert failure(original, p={"size": 1}) is None
    assert "p.size is required" in failure(original, p={})


def test_an_output_is_checked():
    original = template(parameters={"p": OBJECT}, outputs={"o": NAMES | {"value": ["a", "[parameters('p').it]"]}})
    assert failure(original, p={"it": "b"}) is None
    assert "output o[1] must be a string" in failure(original, p={"it": 1})


def test_a_loop_that_is_an_output_is_checked():
    looped = {"copy": {"count": "[length(parameters('p'))]", "input": "[parameters('p')[copyIndex()]]"}}
    original = template(parameters={"p": {"type": "array"}}, outputs={"o": NAMES | {"maxLength": 1} | looped})
    assert failure(original, p=["a"]) is None
    assert "output o[*] must be a string" in failure(original, p=[1])
    assert "output o must have a length of at most 1" in failure(original, p=["a", "b"])


def test_a_loop_that_reads_checks_its_items_and_its_count():
    item = {"name": "[parameters('p')[copyIndex()]]", "kind": "[reference('s').kind]"}
    looped = {"type": "array", "maxLength": 1, "copy": {"count": "[length(parameters('p'))]", "input": item}}
    typed = looped | {"items": record(name=STRING | {"maxLength": 4})}
    original = template({"s": site("s")}, parameters={"p": {"type": "array"}}, outputs={"o": typed})
    assert [failure(original, p=[name]) for name in ("abcd", "[[ab]")] == [None, None]
    assert "output o[*].name must have a length of at most 4" in failure(original, p=["abcde"])
    assert "the length of output o must be at most 1" in failure(original, p=["a", "b"])


def test_a_checked_loop_that_sets_no_secure_member_stays_plain():
    login = record(user=STRING, password=nullable("securestring"))
    looped = {"type": "array", "items": login, "copy": {"count": 2, "input": {"user": "[parameters('p')]"}}}
    converted = armnorm.convert(template(parameters={"p": STRING}, outputs={"o": looped}))
    assert converted["outputs"]["o"]["type"] == "array"


def test_a_message_shows_no_key_of_a_secret():
    original = template(parameters={"login": LOGIN | {"additionalProperties": False}})
    message = failure(original, login={"user": "a", "password": "b", "hunter2": "c"})
    assert "login.* is not a member" in message
    assert "hunter2" not in message


def test_a_modules_default_is_checked():
    body = template(
        parameters={"size": INT, "sku": SKU | {"defaultValue": {"name": "S", "size": "[parameters('size')]"}}}
    )
    original = template({"m": module("m", body, as_arguments({"size": "[parameters('n')]"}))}, parameters={"n": INT})
    assert failure(original, n=1) is None
    assert "sku.size must be at least 1" in failure(original, n=0)


@pytest.mark.parametrize(
    "argument",
    [
        {"value": {"name": "S"}},
        {"value": None},
        {"value": "[parameters('skus')[0]]"},
        {"value": "[coalesce(tryGet(coalesce(parameters('apps'), createArray())[copyIndex()], 'sku'), null())]"},
        {"value": "[first(filter(concat(parameters('skus'), parameters('skus')), lambda('s', true())))]"},
        {"value": "[variables('sized')[0]]"},
        "[if(empty(parameters('skus')), createObject(), createObject('value', createObject('name', 'M')))]",
    ],
    ids=str,
)
def test_a_proven_argument_needs_no_check(argument):
    apps = {"type": "array", "nullable": True, "items": record(sku=SKU | {"nullable": True})}
    original = calling(argument, skus={"type": "array", "items": SKU}, apps=apps)
    original["variables"] = {"copy": [loop("sized", 1, input={"name": "[parameters('skus')[0].name]", "size": 1})]}
    original["resources"]["m"]["copy"] = loop("m", 1)
    assert checks_in(original) == ["skus", "apps"]


@pytest.mark.parametrize(
    "argument",
    [
        {"value": {"name": "s"}},
        {"value": "[parameters('open')]"},
        {"value": "[union(parameters('open'), createObject('name', 'S'))]"},
        {"value": {"name": "S", "[string(1)]": 1}},
        {"reference": {"keyVault": {"id": "vault"}, "secretName": "sku"}},
        "[parameters('open')]",
    ],
    ids=str,
)
def test_any_other_argument_is_checked(argument):
    assert checks_in(calling(argument, open=SKU | {"additionalProperties": True})) == ["open", "sku"]


def test_a_module_is_checked_only_where_its_argument_is_in_doubt():
    original = calling({"value": "[parameters('any')]"}, any=OBJECT)
    original["resources"]["sure"] = calling({"value": {"name": "S"}})["resources"]["m"] | {"name": "sure"}
    doubtful, sure = (each["properties"]["template"] for each in armnorm.convert(original)["resources"])
    assert ("skuCheck" in doubtful["variables"], "skuCheck" in sure["variables"]) == (True, False)


def test_a_1_0_parent_has_its_modules_checked():
    original = template([calling({"value": "[parameters('any')]"})["resources"]["m"]], parameters={"any": OBJECT})
    assert failure(original, any={"name": "S"}) is None
    assert "sku.name" in failure(original, any={})


@pytest.mark.parametrize(("depth", "is_checked"), [(1, True), (5, True), (6, False)])
def test_a_recursive_type_is_checked_five_deep(depth, is_checked):
    original = template(definitions={"node": record(n=INT, next=NODE | {"nullable": True})}, parameters={"p": NODE})
    value = {"n": "one"}
    for _ in range(depth - 1):
        value = {"n": 1, "next": value}
    assert (failure(original, p=value) is not None) == is_checked


def test_a_type_that_branches_into_itself_stays_small():
    members = {f"m{at}": {"type": "array", "nullable": True, "items": NODE, "maxLength": at + 1} for at in range(9)}
    original = template(definitions={"node": record(n=INT, **members)}, parameters={"p": NODE})
    assert len(json.dumps(armnorm.convert(original))) < 200_000
    assert "p.m3[*].n is required" in failure(original, p={"n": 1, "m3": [{}]})


def test_a_wide_type_stays_within_the_length_of_an_expression():
    wide = record(**{f"member{at}": nullable("string", maxLength=at + 1) for at in range(300)})
    original = template(parameters={"p": {"type": "array", "items": wide, "nullable": True}})
    assert max(map(len, armnorm.convert(original)["variables"]["pCheck"])) <= 24_576
    assert "p[*].member299 must be a string" in failure(original, p=[{"member299": 1}])


def chain_of_types(length, **members):
    """Each type holds the next, as `a` and in each of `members`."""
    links = ({"$ref": f"#/definitions/t{at + 1}", "nullable": True} for at in range(length))
    types = (record(a=link, **{name: wrap(link) for name, wrap in members.items()}) for link in links)
    return {f"t{at}": each for at, each in enumerate([*types, INT])}


def taking(declared, place, **sections):
    """`p` is given the type in one of the places that can have one."""
    value = "[parameters('p')]"
    same = {"parameters": [declared | {"name": "x"}], "output": OBJECT | {"value": "[parameters('x')]"}}
    calls = ", ".join(f"fn.same(union(parameters('p'), createObject('n', {at})))" for at in range(4))
    inner = template(parameters={"p": declared}, **sections)
    uses = {
        "parameter": {"parameters": {"p": declared}},
        "module": {"resources": {"m": module("m", inner, as_arguments({"p": value}))}},
        "output": {"outputs": {"o": declared | {"value": value}}},
        "function": {"functions": functions(same=same), "variables": {"v": f"[createArray({calls})]"}},
    }
    return template(**{"parameters": {"p": OBJECT}} | sections | uses[place])


def wide_type(width):
    """No two members share a test."""
    return record(**{f"m{at}": nullable("string", maxLength=at + 1) for at in range(width)})


@pytest.mark.parametrize(
    ("place", "width"), [("parameter", 3_000), ("module", 3_000), ("output", 120), ("function", 30)]
)
def test_a_large_type_is_checked_whole(place, width):
    original, last = taking(wide_type(width), place), f"m{width - 1}"
    assert failure(original, p={last: "x"}) is None
    assert f".{last} must be a string" in failure(original, p={last: 1})


@pytest.mark.parametrize("place", ["parameter", "module", "output", "function"])
@pytest.mark.parametrize(
    "definitions",
    [
        chain_of_types(32),
        chain_of_types(14, b=lambda link: nullable("array", items=link)),
        {"t0": record(size=STRING | {"allowedValues": [f"Standard_Size_{at}_v5" for at in range(4_000)]})},
    ],
    ids=["deep", "branching", "many-allowed-values"],
)
def test_a_type_that_is_too_large_to_check_is_refused(definitions, place):
    assert refusal(taking({"$ref": "#/definitions/t0"}, place, definitions=definitions)) == "ARM105"


def test_calls_whose_checks_outgrow_their_expression_are_refused():
    assert refusal(taking(wide_type(100), "function")) == "ARM105"


def test_a_type_is_checked_32_levels_deep():
    value = "no integer"
    for _ in range(31):
        value = {"a": value}
    original = taking({"$ref": "#/definitions/t0"}, "parameter", definitions=chain_of_types(31))
    assert f"p{'.a' * 31} must be an integer" in failure(original, p=value)


def test_a_large_type_does_not_shorten_the_check_of_a_recursive_member():
    declared = wide_type(500)
    declared["properties"]["list"] = NODE
    original = taking(declared, "parameter", definitions={"node": record(n=INT, next=NODE | {"nullable": True})})
    assert "p.list.next.n must be" in failure(original, p={"list": {"n": 1, "next": {"n": "2"}}})


def test_types_that_only_refine_one_definition_are_not_recursive():
    declared, value = INT, "no integer"
    for _ in range(7):
        declared, value = {"$ref": "#/definitions/base", "properties": {"a": declared}}, {"a": value}
    original = taking(record(a=declared), "parameter", definitions={"base": OBJECT})
    assert "must be an integer" in failure(original, p={"a": value})


def test_a_long_list_of_allowed_values_is_checked():
    sizes = [f"Standard_Size_{at}_v5" for at in range(3_000)]
    original = taking(record(size=STRING | {"allowedValues": sizes}), "parameter")
    assert failure(original, p={"size": sizes[-1]}) is None
    assert "p.size is not an allowed value" in failure(original, p={"size": "Standard"})


@pytest.mark.parametrize(("allowed", "takes_null"), [(["a", 1], False), (["a", None], True), ([], True)])
def test_a_null_item_of_type_any_has_to_be_allowed(allowed, takes_null):
    original = template(parameters={"p": {"type": "array", "items": {"allowedValues": allowed}}})
    assert failure(original, p=["a"]) is None
    assert (failure(original, p=[None]) is None) == takes_null


def test_a_loop_that_reads_resources_cannot_be_compared_with_whole_arrays():
    looped = {"copy": {"count": 2, "input": "[reference(format('s[{0}]', copyIndex())).host]"}}
    original = template(
        {"s": site("[string(copyIndex())]", copy=loop("s", 2))},
        outputs={"o": {"type": "array", "allowedValues": [["a", "b"]]} | looped},
    )
    assert refusal(original) == "ARM105"


def test_a_tuple_may_be_a_loop_that_reads_resources():
    item = "[if(equals(copyIndex(), 0), reference(format('s[{0}]', copyIndex())).host, parameters('p').it)]"
    pair = {"type": "array", "prefixItems": [STRING, INT], "items": False}
    original = template(
        {"s": site("[string(copyIndex())]", copy=loop("s", 3))},
        parameters={"p": OBJECT},
        outputs={"o": pair | {"copy": {"count": "[parameters('p').n]", "input": item}}},
    )
    assert failure(original, p={"n": 2, "it": 1}) is None
    assert "output o[1] must be an integer" in failure(original, p={"n": 2, "it": "1"})
    assert all("the length of output o" in failure(original, p={"n": n, "it": 1}) for n in (1, 3))


@pytest.mark.parametrize(("steps", "checks"), [("o", []), ("o.inner", []), ("o.value", ["sku"])])
def test_a_secure_output_has_no_step_after_its_name(steps, checks):
    name = {"name": STRING | {"allowedValues": ["S"]}, "size": INT | {"minValue": 1}}
    wanted = record(**name)
    declared = record(**name, inner=wanted, value=OBJECT) | {"type": "secureObject"}
    value = {"name": "S", "size": 1, "inner": {"name": "S", "size": 1}, "value": {}}
    read = f"[listOutputsWithSecureValues('source', '2022-09-01').{steps}]"
    resources = {
        "source": module("source", template(outputs={"o": declared | {"value": value}})),
        "m": module("m", template(parameters={"sku": wanted}), as_arguments({"sku": read}), dependsOn=["source"]),
    }
    assert checks_in(template(resources)) == checks


@pytest.mark.parametrize(("kind", "said"), [("string", "no hunter2 here"), ("securestring", "the template calls it")])
def test_expand_shows_a_message_unless_it_holds_a_secret(kind, said):
    failing = "[fail(format('no {0} here', parameters('p')))]"
    original = template(parameters={"p": {"type": kind}}, variables={"v": failing})
    assert failure(original, p="hunter2").endswith(f"fail(): {said}")


def test_checks_share_a_variable_where_there_is_no_room():
    original = template(parameters={"a": NAMES, "b": NAMES}, variables={f"v{at}": at for at in range(511)})
    assert len(armnorm.convert(original)["variables"]) == 512
    assert "b[*] must be a string" in failure(original, a=[], b=[1])


@pytest.mark.parametrize("place", ["parameter", "module"])
def test_a_check_joins_a_variable_where_there_is_none_to_spare(place):
    variables = {"list": [], "text": "[[a]"} | {f"v{at}": at for at in range(510)}
    original = taking(
        record(n=INT), place, variables=variables, outputs={"o": STRING | {"value": "[variables('text')]"}}
    )
    assert (
        armnorm.expand(armnorm.convert(original), {"parameters": as_arguments({"p": {"n": 1}})})["outputs"]
        == (armnorm.expand(original, {"parameters": as_arguments({"p": {"n": 1}})})["outputs"])
    )
    assert "p.n must be an integer" in failure(original, p={"n": "1"})


def test_a_check_that_reads_a_variable_joins_none():
    variables = {f"v{at}": at for at in range(512)}
    assert (
        refusal(template(variables=variables, asserts={"none": "[equals(variables('v0'), 0)]"}) | EXPERIMENTAL)
        == "ARM105"
    )


def test_a_check_names_no_host_and_leaves_no_bracket_open():
    allowed = ["privatelink.blob.core.windows.net", "{", "]]"]
    original = template(parameters={"p": record(**{"[": STRING | {"allowedValues": allowed}})})
    text = json.dumps(armnorm.convert(original)["variables"])
    assert "windows.net" not in text
    assert (text.count("{"), text.count("[")) == (text.count("}"), text.count("]"))
    assert [failure(original, p={"[": each}) is None for each in [*allowed, "}"]] == [True, True, True, False]


def test_a_validator_may_call_a_function():
    is_short = functions(isShort=function("[less(length(parameters('s')), 3)]", "s", returns="bool"))
    body = template(
        functions=is_short, parameters={"p": STRING | {"validate": ["[lambda('x', fn.isShort(lambdaVariables('x')))]"]}}
    )
    original = template(
        {"m": module("m", body | EXPERIMENTAL, as_arguments({"p": "[parameters('q')]"}))}, parameters={"q": STRING}
    )
    assert failure(original, q="ab") is None
    assert "p is not valid" in failure(original, q="abc")


def validated_argument(**others):
    """`fn.f` takes a `short`, whose validator calls `fn.isShort`."""
    short = STRING | {"validate": ["[lambda('x', fn.isShort(lambdaVariables('x')))]"]}
    takes_short = function("[parameters('s')]") | {"parameters": [{"name": "s", "$ref": "#/definitions/short"}]}
    sections = {"definitions": {"short": short}, "functions": functions(f=takes_short, **others)}
    return template({"s": site("[fn.f(parameters('p'))]")}, parameters={"p": STRING}, **sections) | EXPERIMENTAL


def test_what_a_validator_passes_to_a_function_is_checked_too():
    is_short = function("[true()]", returns="bool") | {"parameters": [STRING | {"name": "s", "maxLength": 2}]}
    original = validated_argument(isShort=is_short)
    assert failure(original, p="ab") is None
    assert "the argument s of isShort() must have a length of at most 2" in failure(original, p="abc")
    assert armnorm.convert(original, prune=True) == armnorm.convert(original)


def test_a_validator_that_would_run_within_itself_is_refused():
    is_short = function("[true()]", returns="bool") | {"parameters": [{"name": "s", "$ref": "#/definitions/short"}]}
    assert refusal(validated_argument(isShort=is_short)) == "ARM105"


@pytest.mark.parametrize(
    ("test", "valid", "invalid"),
    [
        ("not(equals(lambdaVariables('x'), resourceGroup().location))", "westus", "eastus"),
        ("endsWith(lambdaVariables('x'), '.blob.core.windows.net')", "a.blob.core.windows.net", "a"),
    ],
)
def test_a_validator_gives_arm_ttk_nothing_new_to_block(test, valid, invalid):
    declared = STRING | {"validate": [f"[lambda('x', {test})]", "not resourceGroup().location"]}
    original = template({"s": site("[parameters('p')]")}, parameters={"p": declared}) | EXPERIMENTAL
    assert armnorm.convert(original, marketplace=True)
    assert failure(original, p=valid) is None
    assert failure(original, p=invalid).endswith("p is not valid: not resourceGroup().location")
