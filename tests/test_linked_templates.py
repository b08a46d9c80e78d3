"""A linked template and its parent still fit each other after `package`."""

import json

import pytest

import armnorm
from tests.builders import STRING, as_arguments, nullable, output, template
from tests.offers import as_2_0, call, choice, contents, link, linked, main, script, ui, url

OPTIONAL = template(parameters={"p": nullable("string")}, outputs={"o": output("[parameters('p')]", nullable=True)})
PLAIN = linked(outputs={"o": output("plain")})
ANY = template(parameters={"p": {}}, outputs={"o": output("[string(parameters('p'))]")})
READ = "[coalesce(tryGet(reference('child').outputs.o, 'value'), 'none')]"
EITHER = url("parameters('part'), '.json'")


@pytest.fixture
def pack(save):
    def run(document, **files):
        save(document, "offer/mainTemplate.json")
        save(ui(), "offer/createUiDefinition.json")
        for name, content in files.items():
            save(content, f"offer/{name}.json")
        armnorm.package("offer", "offer.zip", ignore="ARM517")
        return {name.removesuffix(".json"): json.loads(data) for name, data in contents().items()}

    return run


def outputs_with(parent, child):
    """The parent's outputs, with the child in the place of each link."""

    def inlined(resource):
        if "templateLink" not in resource["properties"]:
            return resource
        return call(resource["name"], child, resource["properties"].get("parameters"))

    resources = [inlined(each) for each in parent["resources"]]
    given = {"_artifactsLocation": "https://example.com/"} if "parameters" in parent else {}
    outputs = armnorm.expand(parent | {"resources": resources}, given)["outputs"]
    return {name: each["value"] for name, each in outputs.items()}


@pytest.mark.parametrize("form", [dict, as_2_0], ids=["1.0", "2.0"])
@pytest.mark.parametrize("target", [url("'a.json'"), {"relativePath": "a.json"}], ids=["uri", "relative"])
@pytest.mark.parametrize(("given", "expected"), [({}, "none"), ({"p": "given"}, "given")])
def test_a_nullable_output_reaches_the_parent(pack, form, target, given, expected):
    parent = main(link("child", target, parameters=as_arguments(given)), outputs={"o": output(READ)})
    packed = pack(form(parent), a=OPTIONAL)
    assert "languageVersion" not in packed["a"]
    assert outputs_with(packed["mainTemplate"], packed["a"]) == {"o": expected}


def test_a_linked_template_is_a_parent_too(pack):
    middle = linked(link("child", {"relativePath": "b.json"}), outputs={"o": output(READ)})
    packed = pack(main(link("middle", url("'a.json'"))), a=middle, b=OPTIONAL)
    assert outputs_with(packed["a"], packed["b"]) == {"o": "none"}


def test_an_any_parameter_reaches_the_linked_template(pack):
    parent = main(link("child", url("'a.json'"), parameters=as_arguments({"p": [1]})), outputs={"o": output(READ)})
    packed = pack(parent, a=ANY)
    assert outputs_with(packed["mainTemplate"], packed["a"]) == {"o": "[1]"}


@pytest.mark.parametrize(("given", "expected"), [({}, "unset"), ({"p": True}, "True"), ({"p": False}, "False")])
def test_a_nullable_bool_reaches_the_linked_template(pack, given, expected):
    value = output("[string(coalesce(parameters('p'), 'unset'))]")
    child = template(parameters={"p": nullable("bool")}, outputs={"o": value})
    parent = main(link("child", url("'a.json'"), parameters=as_arguments(given)), outputs={"o": output(READ)})
    packed = pack(parent, a=child)
    assert outputs_with(packed["mainTemplate"], packed["a"]) == {"o": expected}


def test_a_linked_template_still_checks_its_arguments(pack):
    declared = {"type": "object", "properties": {"name": STRING}, "additionalProperties": False}
    child = template(parameters={"p": declared}, outputs={"o": output("[parameters('p').name]")})

    def deployed(value):
        parent = main(
            link("child", url("'a.json'"), parameters=as_arguments({"p": value})), outputs={"o": output(READ)}
        )
        packed = pack(parent, a=child)
        return outputs_with(packed["mainTemplate"], packed["a"])

    assert deployed({"name": "a"}) == {"o": "a"}
    with pytest.raises(armnorm.Refusal):
        deployed({"name": "a", "misspelled": 1})


def test_a_link_to_one_of_several_is_right_for_each(pack):
    parameters = {"part": choice("a", "b")}
    reading = main(link("child", EITHER), parameters=parameters, outputs={"o": output(READ)})
    other = OPTIONAL | {"outputs": {"o": output("[if(empty(parameters('p')), 'b', null())]", nullable=True)}}
    packed = pack(reading, a=OPTIONAL, b=other)
    assert [outputs_with(packed["mainTemplate"], packed[name])["o"] for name in "ab"] == ["none", "b"]
    assert "b" in pack(main(link("child", EITHER), parameters=parameters), a=OPTIONAL, b=PLAIN)


ELSEWHERE = f"[if(empty(parameters('other')), {url(repr('a.json'))[1:-1]}, parameters('other'))]"
REFUSED = {
    "two-forms": main(link("child", EITHER), parameters={"part": choice("a", "b")}, outputs={"o": output(READ)}),
    "or-elsewhere": main(
        link("child", ELSEWHERE), parameters={"other": STRING | {"defaultValue": ""}}, outputs={"o": output(READ)}
    ),
    "also-a-file": main(link("child", url("'a.json'")), script(arguments=url("'a.json'"))),
    "values-in-a-file": main(link("child", url("'any.json'"), parametersLink={"uri": url("'values.json'")})),
    "module-read-from-another-file": main(call("child", OPTIONAL), link("reader", url("'reader.json'"))),
    "pruned-output-read-from-another-file": main(call("child", PLAIN), link("reader", url("'reader.json'"))),
    "read-from-afar": main(
        link("child", url("'a.json'")),
        link("reader", url("'reader.json'")),
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_caller_that_cannot_be_adapted_is_refused(pack, name):
    read = "[reference(resourceId('Microsoft.Resources/deployments', 'child'), '2025-04-01').outputs.o.value]"
    values = {"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#"}
    with pytest.raises(armnorm.Refusal, match="ARM111" if name == "values-in-a-file" else "ARM517"):
        pack(REFUSED[name], a=OPTIONAL, b=PLAIN, any=ANY, values=values, reader=linked(outputs={"o": output(read)}))
