"""Changes that no typical parameter set shows. Neither `verify` nor `diff` may pass them."""

import json

import pytest

import armnorm
from tests.builders import BOOL, INT, STORE, STRING, existing, loop, module, reader, site, template

P, ARRAY, OBJECT = "parameters('p')", {"type": "array"}, {"type": "object"}
SWITCHES = dict.fromkeys("abcd", BOOL | {"defaultValue": False})
CHOICES = dict.fromkeys("ab", STRING | {"allowedValues": ["x", "y", "z"]})
TEXTS = dict.fromkeys("abc", STRING | {"defaultValue": ""})
READ = "length(environment().name)"


def sending(value, **parameters):
    return template([reader(v=f"[{value}]")], parameters=parameters)


def deploying_if(test, value=1, **parameters):
    return template([site("a"), site("b"), reader(v=value) | {"condition": f"[{test}]"}], parameters=parameters)


def only_if(test, parameters):
    return sending("'x'", **parameters), sending(f"if({test}, 'y', 'x')", **parameters)


def pair(build, old, new, **parameters):
    return build(old, **parameters), build(new, **parameters)


def looping(value, **parameters):
    items = {"copy": loop("l", f"[length({P})]"), "properties": {"v": f"[{value}]"}}
    return template({"r": site("[concat('s', copyIndex())]", **items)}, parameters=parameters)


def calling(declared):
    return template([module("m", sending("1", q=declared), {"q": {"value": f"[{P}]"}})], parameters={"p": ARRAY})


def behind_switches(value, **parameters):
    """No typical set deploys the reader, and none that does gives `p` a telling value."""
    test = "and(parameters('a'), not(parameters('b')), parameters('c'))"
    return deploying_if(test, f"[{value}]", **SWITCHES, **parameters)


def switched_off_loop(value, **parameters):
    whole = looping(value, **parameters, **CHOICES)
    return whole | {"resources": {"r": whole["resources"]["r"] | {"condition": "[equals(parameters('a'), 'y')]"}}}


FLAGS = ARRAY | {"items": OBJECT | {"properties": {"a": BOOL, "b": BOOL}}}
RARE = {
    "long-loop": pair(looping, "mod(copyIndex(), 3)", "mod(copyIndex(), 4)", p=ARRAY),
    "like-members": pair(looping, f"{P}[copyIndex()].a", f"{P}[copyIndex()].b", p=FLAGS),
    "capped-default": [
        sending("parameters('q')", p=ARRAY, q=INT | {"defaultValue": default})
        for default in (f"[length({P})]", f"[min(4, length({P}))]")
    ],
    "new-failure": pair(sending, "1", f"if(greater(length({P}), 9), fail('too many'), 1)", p=ARRAY),
    "module-limit": (calling(ARRAY), calling(ARRAY | {"maxLength": 30})),
    "attribution": [template([module(name, template([]))]) for name in ("pid-1", "pid-2")],
    "threshold": pair(deploying_if, f"greater(mul({P}, 2), 100)", f"greater(mul({P}, 2), 104)", p=INT),
    "letter-case": pair(deploying_if, f"equals(toLower({P}), 'prod')", f"equals({P}, 'prod')", p=STRING),
    "other-end": pair(deploying_if, f"startsWith({P}, 'a')", f"endsWith({P}, 'a')", p=STRING),
    "long-text": pair(deploying_if, f"greater(length({P}), 10)", f"greater(length({P}), 11)", p=STRING),
    "long-array": pair(sending, P, f"take({P}, 3)", p=ARRAY),
    "member": pair(deploying_if, f"contains({P}, 'b')", f"contains({P}, 'c')", p=OBJECT),
    "four-switches": only_if("and(parameters('a'), parameters('b'), not(parameters('c')), parameters('d'))", SWITCHES),
    "two-choices": only_if("and(equals(parameters('a'), 'z'), equals(parameters('b'), 'y'))", CHOICES),
    "one-left-empty": only_if(
        "and(empty(parameters('a')), not(empty(parameters('b'))), not(empty(parameters('c'))))", TEXTS
    ),
    "fixed-region": pair(sending, "resourceGroup().location", "'eastus'"),
    "fixed-default": [sending(P, p=STRING | {"defaultValue": d}) for d in ("[resourceGroup().location]", "eastus")],
    "other-region": pair(deploying_if, *(f"equals(resourceGroup().location, '{r}')" for r in ("westus", "westus2"))),
    "group-case": pair(sending, "resourceGroup().name", "toLower(resourceGroup().name)"),
    "long-deployment-name": pair(sending, "deployment().name", "take(deployment().name, 50)"),
    "fixed-group": [template([module("m", template([site("a")]), **keys)]) for keys in ({}, {"resourceGroup": "rg"})],
    "rare-resource": [deploying_if(f"equals(length({P}), 7)", value, p=ARRAY) for value in (1, 2)],
    "cap-behind-switches": pair(behind_switches, f"min({P}, 100)", f"min({P}, 200)", p=INT | {"defaultValue": 1}),
    "fallback-behind-switches": pair(
        behind_switches, *(f"if(empty({P}), '{text}', {P})" for text in "xy"), p=STRING | {"defaultValue": ""}
    ),
    "long-loop-behind-a-choice": pair(switched_off_loop, "mod(copyIndex(), 7)", "mod(copyIndex(), 8)", p=ARRAY),
    "api-profile": [template([site("a")], **keys) for keys in ({}, {"apiProfile": "2018-03-01-hybrid"})],
}
DOUBTFUL = {
    "run-time-threshold": pair(deploying_if, f"greater({READ}, 1)", f"greater({READ}, 2)"),
    "other-cloud": pair(deploying_if, *(f"equals(environment().name, '{name}')" for name in ("A", "B"))),
    "hash": [deploying_if(f"equals(uniqueString({P}), 'a')", value, p=STRING) for value in (1, 2)],
}


@pytest.mark.parametrize("name", RARE)
def test_the_input_that_shows_it_is_found(name):
    old, new = RARE[name]
    assert armnorm.verify(old, new).verdict == "different"
    assert armnorm.diff(old, new).changes


@pytest.mark.parametrize("name", DOUBTFUL)
def test_what_no_input_shows_is_in_doubt(name):
    old, new = DOUBTFUL[name]
    assert armnorm.verify(old, new).verdict == "inconclusive"
    assert armnorm.diff(old, new).undecided


@pytest.mark.parametrize("name", RARE | DOUBTFUL)
def test_a_new_version_number_is_no_change(name):
    old = (RARE | DOUBTFUL)[name][0]
    new = old | {"contentVersion": "2.0.0.0"}
    assert (armnorm.verify(old, new).verdict, armnorm.diff(old, new)[:2]) == ("equivalent", ([], []))


def test_another_wording_of_a_condition_is_no_change():
    old, new = pair(deploying_if, f"greater({P}, 5)", f"greaterOrEquals({P}, 6)", p=INT)
    assert armnorm.diff(old, new).changes == []


def test_a_part_of_an_id_is_not_tried_as_the_name_of_a_group():
    group = f"format('/subscriptions/{{0}}/resourceGroups/{{1}}', subscription().subscriptionId, {P})"
    uses_it = reader(depends_on=["store"], id=f"[extensionResourceId({group}, '{STORE}', 'st')]")
    original = template({"store": existing("st", resourceGroup=f"[{P}]"), "r": uses_it}, parameters={"p": STRING})
    assert armnorm.verify(original).verdict == "equivalent"


def test_a_parameter_that_becomes_secure_is_a_change():
    changes = armnorm.diff(sending(P, p=STRING), sending(P, p={"type": "securestring"})).changes
    assert [change.details[0].message for change in changes] == ["is now secure"]


def test_a_region_that_the_user_chose_is_kept():
    old, new = pair(sending, "resourceGroup().location", "'westus'")
    assert armnorm.verify(old, new, location="westus").verdict == "equivalent"


def test_an_edit_that_no_set_reaches_is_in_doubt():
    old, new = (deploying_if("equals(uniqueString(string(parameters('a'))), 'a')", v, a=BOOL) for v in (1, 2))
    assert armnorm.diff(old, new).undecided == ["resources[2] differs, and no parameter set reaches it"]


def offers(folder, parameter, **metadata):
    """Two that differ only in a linked template."""
    link = {"mode": "Incremental", "templateLink": {"uri": f"[concat(parameters('{parameter}'), '/nested.json')]"}}
    default = {parameter: STRING | {"defaultValue": "https://example.invalid/offer", "metadata": metadata}}
    main = template([module("m", {}) | {"properties": link}], parameters=default)
    for value in (1, 2):
        (offer := folder / str(value)).mkdir()
        (offer / "mainTemplate.json").write_text(json.dumps(main))
        (offer / "nested.json").write_text(json.dumps(template([reader(v=value)])))
        yield offer


@pytest.mark.parametrize(("name", "metadata"), [("_artifactsLocation", {}), ("base", {"artifactsBaseUrl": ""})])
def test_a_fixed_artifacts_location_is_pointed_at_the_offer(tmp_path, name, metadata):
    result = armnorm.verify(*offers(tmp_path, name, **metadata))
    assert (result.reason, result.coverage.unfollowed) == ("1 became 2", [])


def test_a_certification_finding_does_not_stop_verify(tmp_path):
    script = {"type": "Microsoft.Compute/virtualMachines/extensions", "name": "vm/script"}
    settings = {"commandToExecute": "[variables('command')]"}
    properties = {"publisher": "Microsoft.Azure.Extensions", "type": "CustomScript", "settings": settings}
    main = template([site("", properties=properties) | script], parameters={"p": {"type": "securestring"}})
    main["variables"] = {"command": f"[concat('sh run.sh ', {P})]"}
    (tmp_path / "mainTemplate.json").write_text(json.dumps(main))
    with pytest.raises(armnorm.Refusal, match="ARM732"):
        armnorm.convert(main, marketplace=True)
    assert armnorm.verify(tmp_path).verdict == "equivalent"


def test_an_edited_template_that_no_link_leads_to_is_in_doubt(tmp_path):
    old, new = offers(tmp_path, "base")
    assert armnorm.verify(old, new).verdict == "inconclusive"
    assert armnorm.diff(old, new).undecided == ["nested.json differs, and no parameter set reaches it"]
