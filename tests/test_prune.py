"""`--prune`: what goes, and what has to stay."""

import json

import pytest

import armnorm
from tests.builders import (
    BOOL,
    LOGIN,
    SITE,
    STORE,
    STRING,
    VERSION,
    as_arguments,
    existing,
    function,
    functions,
    loop,
    module,
    nullable,
    output,
    reader,
    site,
    template,
)
from tests.module_calls import DEPLOYMENTS, generated

ROOT = {"text": STRING, "flag": BOOL, "thing": {"type": "object"}, "secret": {"type": "securestring"}}
IS_SET = "[not(empty(parameters('p')))]"
GRAPH = template(
    {"app": {"import": "graph", "type": "Microsoft.Graph/applications@v1.0", "properties": {"uniqueName": "a"}}},
    imports={"graph": {"provider": "MicrosoftGraph", "version": "1.0.0"}},
)


def pruned(original, **options):
    return armnorm.convert(original, prune=True, **options)


def called(body, outputs=None, **arguments):
    """The module's body after pruning, and the arguments that are left."""
    root = template({"m": module("m", body, as_arguments(arguments))}, parameters=ROOT, outputs=outputs or {})
    properties = pruned(root)["resources"][0]["properties"]
    return properties["template"], properties.get("parameters", {})


def names(level):
    return [resource["name"] for resource in level["resources"]]


def site_id(name):
    return f"[resourceId('{SITE}', '{name}')]"


def test_a_module_is_specialised_to_its_call(json_snapshot):
    body = template(
        {
            "store": site("[parameters('name')]", properties={"sku": "[parameters('sku')]", "lock": IS_SET}),
            "lock": site("lock", condition=IS_SET, dependsOn=["store"]),
            "rules": module(
                "[format('r{0}', copyIndex())]", template(), copy=loop("rules", "[length(variables('all'))]")
            ),
        },
        definitions={"lock": {"type": "object", "properties": {"kind": STRING}}},
        parameters={
            "name": STRING | {"metadata": {"description": "Its name."}},
            "sku": STRING | {"allowedValues": ["S", "M"], "defaultValue": "S"},
            "p": {"$ref": "#/definitions/lock", "nullable": True},
            "rules": nullable("array"),
        },
        variables={"all": "[coalesce(parameters('rules'), createArray())]", "unused": {"a": 1}},
        functions=functions(unused=function("x")),
        outputs={"name": output("[parameters('name')]"), "host": output("[reference('store').host]")},
    )
    root = template(
        {"m": module("m", body, as_arguments({"name": "[parameters('text')]", "rules": []}))},
        parameters={"text": STRING | {"metadata": {"description": "Shown in the portal."}}},
        outputs={"host": output("[reference('m').outputs.host.value]")},
    )
    assert pruned(root) == json_snapshot


def test_the_roots_defaults_decide_nothing():
    root = template([site("a", condition="[parameters('on')]")], parameters={"on": BOOL | {"defaultValue": False}})
    root["parameters"]["unused"] = STRING
    assert pruned(root) == root


@pytest.mark.parametrize(
    ("argument", "deploys"),
    [
        ({"name": "[parameters('text')]"}, False),
        ({"name": "[parameters('text')]", "LOCK": "[parameters('thing')]"}, True),
        ("[if(parameters('flag'), createObject('name', parameters('text')), null())]", False),
        ("[if(parameters('flag'), createObject('lock', parameters('text')), null())]", True),
        ({"[parameters('text')]": 1}, True),
        ("[parameters('thing')]", True),
    ],
)
def test_a_known_member_of_a_partly_known_object_decides(argument, deploys):
    lock = site("lock", condition="[not(empty(tryGet(parameters('p'), 'lock')))]")
    body, _ = called(template({"lock": lock}, parameters={"p": nullable("object")}), p=argument)
    assert names(body) == ["lock"] * deploys


@pytest.mark.parametrize(("items", "deploys"), [([{"a": 1}, {"a": 2}], False), ([{"a": 1}, {"lock": "x"}], True)])
def test_what_all_items_of_a_loop_have_in_common_decides(items, deploys):
    inner = template({"lock": site("lock", condition=IS_SET)}, parameters={"p": nullable("string")})
    argument = as_arguments({"p": "[tryGet(parameters('items')[copyIndex()], 'lock')]"})
    each = module("[string(copyIndex())]", inner, argument, copy=loop("each", "[length(parameters('items'))]"))
    body, _ = called(template({"each": each}, parameters={"items": {"type": "array"}}), items=items)
    assert names(body["resources"][0]["properties"]["template"]) == ["lock"] * deploys


def test_a_string_keeps_its_name_and_is_never_copied():
    uses = dict.fromkeys("abc", "[parameters('p')]")
    body, arguments = called(template({"r": reader(**uses)}, parameters={"p": STRING}), p="[[long]")
    assert (body["resources"][0]["properties"], arguments) == (uses, {"p": {"value": "[[long]"}})


@pytest.mark.parametrize("key", ["location", "vmSize", "adminUsername"])
def test_what_arm_ttk_wants_from_a_parameter_stays_an_expression(key):
    value = "[coalesce(parameters('p'), 'fallback')]"
    body, _ = called(template({"r": reader(**{key: value, "other": value})}, parameters={"p": nullable("string")}))
    assert body["resources"][0]["properties"][key].startswith("[coalesce(")
    assert body["resources"][0]["properties"]["other"] == "fallback"


@pytest.mark.parametrize("switch", [{"condition": False}, {"condition": "[false()]"}, {"copy": loop("b", 0)}])
def test_order_passes_through_a_dropped_resource(switch):
    root = template({"a": site("a"), "b": site("b", dependsOn=["a"], **switch), "c": site("c", dependsOn=["b"])})
    assert pruned(root)["resources"] == [site("a"), site("c", dependsOn=[site_id("a")])]


def test_order_passes_through_in_1_0_too():
    off = site("b", condition=False, dependsOn=[site_id("a")])
    result = pruned(template([site("a"), off, site("c", dependsOn=[site_id("b")])]))
    assert result["resources"] == [site("a"), site("c", dependsOn=[site_id("a")])]


def test_a_dead_resource_that_may_be_named_stays_as_a_shell():
    waiter = site("c", dependsOn=["[parameters('text')]"])
    result = pruned(template([site("b", condition=False, properties={"a": 1}), waiter], parameters=ROOT))
    assert result["resources"] == [site("b", condition=False), waiter]


def test_an_outside_resource_still_has_to_exist():
    resources = {"e": existing("kept"), "b": site("b", copy=loop("b", 0), dependsOn=["e"]), "c": reader("c", ["b"])}
    assert f"resourceId('{STORE}', 'kept')" in json.dumps(pruned(template(resources)))


def test_the_count_of_a_disabled_resource_can_still_fail():
    items = [{"name": "items", "count": "[length(parameters('thing').items)]", "input": 1}]
    assert names(pruned(template([site("a", condition=False, properties={"copy": items})], parameters=ROOT))) == ["a"]


@pytest.mark.parametrize(
    ("value", "stays"),
    [
        ("[format('{0}-x', toLower(parameters('p')))]", False),
        ("[if(equals(parameters('p'), 'x'), fail('no'), 1)]", True),
        ("[if(false(), fail('no'), 1)]", False),
        ("[split(parameters('p'), '/')[4]]", True),
        ("[json(parameters('p'))]", True),
        ("[json('{')]", True),
        ("[string(tryGet(createObject('a', 1), parameters('p')))]", True),
        ("[empty(createArray(int(parameters('p'))))]", True),
    ],
)
def test_an_unused_variable_stays_if_it_can_fail(value, stays):
    body, _ = called(template(parameters={"p": STRING}, variables={"v": value}), p="[parameters('text')]")
    assert body.get("variables") == ({"v": value} if stays else None)


@pytest.mark.parametrize(
    ("declaration", "argument", "stays"),
    [
        (STRING | {"allowedValues": ["a"]}, "a", False),
        (STRING | {"allowedValues": ["a"]}, "b", True),
        (STRING | {"maxLength": 3}, "[parameters('text')]", True),
        (STRING, "[parameters('text')]", False),
        (STRING, "[parameters('flag')]", True),
        (STRING, "[string(parameters('thing').missing)]", True),
        (STRING, None, True),
        (STRING | {"defaultValue": "[string(div(1, 0))]"}, None, True),
        ({"type": "object", "properties": {"a": BOOL}}, {"a": "[parameters('flag')]"}, False),
        ({"type": "object", "properties": {"a": BOOL}}, "[parameters('thing')]", True),
    ],
)
def test_an_unused_parameter_stays_unless_its_argument_is_proven_to_fit(declaration, argument, stays):
    body, arguments = called(template(parameters={"p": declaration}), p=argument)
    assert ("p" in body.get("parameters", ()), "p" in arguments) == (stays, stays)


def test_a_constant_that_breaks_a_type_still_fails():
    body, _ = called(template(parameters={"p": {"type": "object", "properties": {"a": BOOL}}}), p={"a": "yes"})
    assert "[fail('p.a must be" in json.dumps(body["variables"])


def test_only_the_unproven_part_of_a_type_is_still_checked():
    sized = STRING | {"maxLength": 3}
    declared = {"type": "object", "properties": {"known": sized, "open": sized}}
    body, _ = called(template(parameters={"p": declared}), p={"known": "a", "open": "[parameters('text')]"})
    assert ("p.open" in json.dumps(body), "p.known" in json.dumps(body)) == (True, False)


@pytest.mark.parametrize("name", ["[parameters(parameters('which'))]", "[deployment().properties.parameters]"])
def test_a_computed_read_keeps_every_parameter(name):
    body = template({"r": reader(x=name)}, parameters={"which": STRING, "p": BOOL})
    assert called(body, which="p", p=True)[1].keys() == {"which", "p"}


def test_a_secret_stays_a_secure_parameter_and_decides_nothing():
    properties = {"key": "[parameters('p')]", "guess": "[equals(parameters('p'), 'hunter2')]"}
    body, _ = called(template({"r": reader(**properties)}, parameters={"p": ROOT["secret"]}), p="hunter2")
    assert (body["parameters"], body["resources"][0]["properties"]) == ({"p": ROOT["secret"]}, properties)


def test_a_secure_member_still_hides_its_object():
    body = template({"r": reader(login="[parameters('p')]")}, parameters={"p": LOGIN})
    result, _ = called(body, p={"user": "me", "password": "[parameters('secret')]"})
    assert result["parameters"]["p"]["type"] == "secureObject"


@pytest.mark.parametrize(
    ("value", "stays"),
    [
        ("[reference('own').host]", False),
        (f"[listKeys('own', '{VERSION}').keys[0].value]", False),
        (f"[resourceId('{SITE}', parameters('p'))]", False),
        ("[if(parameters('on'), reference('maybe').host, '')]", False),
        ("[reference('maybe').host]", True),
        ("[reference('outside').host]", True),
        (f"[listSas('own', '{VERSION}', reference(parameters('p'), '{VERSION}')).token]", True),
        (f"[listKeys(parameters('p'), '{VERSION}').key]", True),
        ("[if(parameters('on'), 'a', fail('no'))]", True),
        ("[parameters('on')]", True),
    ],
)
def test_an_unread_output_stays_if_it_is_a_check(value, stays):
    resources = {
        "own": site("[parameters('p')]"),
        "maybe": site("maybe", condition="[parameters('on')]"),
        "outside": existing("outside"),
    }
    body = template(resources, parameters={"p": STRING, "on": BOOL}, outputs={"o": output(value)})
    assert ("outputs" in called(body, p="[parameters('text')]", on="[parameters('flag')]")[0]) == stays


TWO_OUTPUTS = template(outputs={"a": output("a"), "b": output("b")})


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        ("[reference('m').outputs.A.value]", "a"),
        ("[reference('m', '2022-09-01', 'full').properties.outputs.b.value]", "b"),
        ("[listOutputsWithSecureValues('m', '2022-09-01').b]", "b"),
        (f"[reference(resourceId('{DEPLOYMENTS}', 'm')).outputs.a.value]", "a"),
        ("[reference('m').outputs[parameters('text')].value]", "ab"),
        ("[string(reference('m'))]", "ab"),
    ],
)
def test_an_output_that_is_read_stays(value, kept):
    assert "".join(called(TWO_OUTPUTS, {"o": output(value)})[0]["outputs"]) == kept


@pytest.mark.parametrize("module_id", [f"resourceId('{DEPLOYMENTS}', 'm')", "parameters('id')"])
def test_an_output_that_another_level_may_read_by_id_stays(module_id):
    afar = template(
        {"r": reader(x=f"[reference({module_id}, '2022-09-01').outputs.b.value]")}, parameters={"id": STRING}
    )
    resources = {"m": module("m", TWO_OUTPUTS), "n": module("n", afar, as_arguments({"id": "[parameters('text')]"}))}
    result = pruned(template(resources, parameters=ROOT))
    assert list(result["resources"][0]["properties"]["template"]["outputs"]) == ["b"]


def test_a_template_that_an_expression_gives_may_read_any_output():
    body = template([reader(x=f"[[reference(resourceId('{DEPLOYMENTS}', 'm'), '2022-09-01').outputs.b.value]")])
    root = template([module("m", TWO_OUTPUTS), module("n", "[variables('body')]")], variables={"body": body})
    assert "b" in pruned(root)["resources"][0]["properties"]["template"]["outputs"]
    body["resources"] = [reader(x="[[resourceGroup().id]")]
    assert "outputs" not in pruned(root)["resources"][0]["properties"]["template"]


@pytest.mark.parametrize("number", ["json('1.0')", "float('1')", "json('[1.0]')[0]"])
def test_a_float_decides_nothing(number):
    root = template([reader(x=f"[equals(1, {number})]")])
    assert pruned(root) == root


def test_a_read_by_name_is_of_a_resource_and_never_of_a_loop():
    namesake = site("[format('s{0}', copyIndex())]", copy=loop("m", 2))
    root = template([namesake, module("m", TWO_OUTPUTS), reader(x="[reference('m').outputs.a.value]")])
    assert list(pruned(root)["resources"][1]["properties"]["template"]["outputs"]) == ["a"]


def test_an_item_of_a_loop_is_told_from_its_siblings_by_id():
    def looped(name):
        return module(f"[parameters('thing').{name}[copyIndex('{name}s')]]", TWO_OUTPUTS, copy=loop(f"{name}s", 1))

    read = reader(x=f"[reference(resourceId('{DEPLOYMENTS}', parameters('thing').y[0])).outputs.b.value]")
    *modules, _ = pruned(template([looped("x"), looped("y"), read], parameters=ROOT))["resources"]
    assert ["".join(each["properties"]["template"].get("outputs", "")) for each in modules] == ["", "b"]


@pytest.mark.parametrize("entry", [f"{SITE}/b/", f"{SITE}//b", f"[concat(resourceId('{SITE}', 'b'), '/')]"])
def test_a_spare_slash_in_an_id_hides_no_resource(entry):
    assert names(pruned(template([site("b", condition=False), site("c", dependsOn=[entry])]))) == ["b", "c"]


@pytest.mark.parametrize("target", [existing("e"), site("e", condition=False)])
def test_a_resource_stays_for_resource_info(target):
    name = "[resourceInfo('e').name]"
    assert names(pruned(template({"e": target, "r": reader(x=name)}))) == ["reader"]
    assert names(pruned(template({"e": target, "r": reader(x="[variables('v')]")}, variables={"v": name}))) == [
        "reader"
    ]


def test_a_long_list_is_not_copied_to_many_dependants():
    firsts = {f"a{n}": site(f"a{n}") for n in range(9)}
    lasts = {f"c{n}": site(f"c{n}", dependsOn=["b"]) for n in range(9)}
    root = template(firsts | {"b": site("b", condition=False, dependsOn=list(firsts))} | lasts)
    assert pruned(root) == armnorm.convert(root)


def test_a_shell_goes_with_its_dependants():
    gone = [site(f"c{n}", condition=False, dependsOn=["b"]) for n in range(9)]
    shell = site("b", condition=False, dependsOn=["x", "y"])
    waiters = [each | {"dependsOn": [site_id(name) for name in each["dependsOn"]]} for each in (shell, *gone)]
    root = template([site("x"), site("y"), *waiters, site("z", dependsOn=[site_id("b")])])
    assert names(pruned(root)) == ["x", "y", "z"]


def test_what_the_configuration_of_an_extension_reads_stays():
    config = {"kubeConfig": "[parameters('p')]", "namespace": "[variables('v')]"}
    body = template(
        {"s": {"import": "k", "type": "core/Secret@v1", "properties": {}}},
        imports={"k": {"provider": "Kubernetes", "version": "1.0.0", "config": config}},
        parameters={"p": ROOT["secret"]},
        variables={"v": "default"},
    )
    root = template([module("m", body, as_arguments({"p": "[parameters('secret')]"}))], parameters=ROOT)
    assert pruned(root, allow=["nested-2.0"]) == root


def test_a_text_that_a_loop_yields_may_become_any_value():
    items = [loop("items", 1, input="[parameters('text')]")]
    root = template([reader(x="[equals(variables('items')[0], true())]")], parameters=ROOT, variables={"copy": items})
    assert pruned(root) == root


def test_a_type_may_be_that_of_an_unused_parameter():
    parameters = {"unused": STRING | {"maxLength": 3, "defaultValue": "a"}, "p": {"$ref": "#/parameters/unused"}}
    body, _ = called(template({"r": reader(x="[parameters('p')]")}, parameters=parameters), p="[parameters('text')]")
    assert body["parameters"]["p"]["maxLength"] == 3


def test_a_result_that_is_too_large_is_not_told_to_prune(save, armnorm_command):
    large = template({f"s{n}": site(f"s{n}", properties={"a": "x" * 900_000}) for n in range(5)})
    plain, with_option = (armnorm_command(save(large), *options).stderr for options in ((), ("--prune",)))
    assert "--prune" in plain
    assert "linked template" in with_option
    assert "--prune" not in with_option


def test_the_first_of_no_keys_is_null():
    root = template([reader(x="[coalesce(first(objectKeys(parameters('thing'))), 'none')]")], parameters=ROOT)
    assert pruned(root) == root


def test_a_read_that_coalesce_skips_is_still_made():
    value = f"[coalesce('a', reference(resourceId('{STORE}', 'outside'), '{VERSION}').host)]"
    assert pruned(template([reader(x=value)]))["resources"] == [reader(x=value)]


def test_a_template_of_outer_scope_is_left_alone_and_keeps_what_it_reads():
    nested = module("outer", template([site("[variables('v')]", condition="[false()]")]))
    del nested["properties"]["expressionEvaluationOptions"]
    root = template([nested], variables={"v": "name"})
    assert pruned(root) == root


def test_root_only_leaves_modules_as_they_are():
    result = pruned(template({"m": module("m", TWO_OUTPUTS), "off": site("off", condition=False)}), root_only=True)
    assert result["resources"] == [module("m", TWO_OUTPUTS)]


def test_what_is_dead_is_no_reason_to_refuse():
    root = template({"graph": module("graph", GRAPH, condition="[empty('x')]")})
    with pytest.raises(armnorm.Refusal):
        armnorm.convert(root)
    assert pruned(root)["resources"] == []


def test_a_diagnostic_points_into_the_users_file():
    body = template({"off": site("off", condition=False), "a": site("a"), "b": site("b", dependsOn=["off", "a"])})
    body["resources"]["b"]["@options"] = {"onlyIfNotExists": []}
    outer = template([site("off", condition=False), module("inner", body)])
    root = template([site("off", condition=False), site("on"), module("outer", outer)])
    with pytest.raises(armnorm.Refusal) as refusal:
        pruned(root)
    assert [found.path for found in refusal.value.diagnostics] == [
        'resources[2].properties.template.resources[1].properties.template.resources.b."@options".onlyIfNotExists'
    ]


@pytest.mark.parametrize("fault", [{"properties": {"a": "[oops(]"}}, {"dependsOn": ["nothing"]}, {"dependsOn": 1}])
def test_a_fault_is_reported_as_without_pruning(fault):
    root = template([site("off", condition=False), module("m", template({"r": site("r", **fault)}))])
    refusals = []
    for prune in (False, True):
        with pytest.raises(armnorm.Refusal) as refusal:
            armnorm.convert(root, prune=prune)
        refusals.append(refusal.value.diagnostics)
    assert refusals[0] == refusals[1]


def test_the_command_prunes_1_0_and_reports_what_it_saved(save, armnorm_command):
    done = armnorm_command(save(template([module("m", template([]), condition=False)])), "--prune")
    assert (done.returncode, json.loads(done.stdout)["resources"]) == (0, [])
    assert "note ARM309: size: 463 bytes and 1 module before, 135 bytes and 0 modules after" in done.stderr


def test_values_that_double_are_given_up_on():
    doubled = "reduce(range(0, 200), 1, lambda('a', 'b', createArray(lambdaVariables('a'), lambdaVariables('a'))))"
    variables = {"v0": [1]} | {f"v{n + 1}": [f"[variables('v{n}')]"] * 2 for n in range(200)}
    outputs = {"a": output(f"[{doubled}]", "array"), "b": output("[variables('v200')]", "array")}
    root = template([], variables=variables, outputs=outputs)
    assert pruned(root) == root


@pytest.mark.parametrize("seed", [*range(40), 285, 1398])
def test_pruning_again_changes_nothing(seed):
    original, _ = generated(seed)
    once = pruned(original)
    assert original == generated(seed)[0]
    assert json.dumps(pruned(once)) == json.dumps(once)
