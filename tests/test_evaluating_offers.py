"""`expand`, `verify` and `diff` on an offer's folder or zip."""

import json
import shutil

import pytest

import armnorm
from tests.builders import STRING, as_arguments, nullable, output, reader, site, template
from tests.offers import link, main, ui, url


def child(value="[parameters('p')]"):
    resources = {"r": reader(v=value), "next": link("next", {"relativePath": "leaf.json"})}
    parameters = {"p": STRING, "q": nullable("string")}
    return template(resources, parameters=parameters, outputs={"q": output("[parameters('q')]", nullable=True)})


@pytest.fixture
def offer(save):
    def write(name="offer", **files):
        calls = link("child", url("'nested/child.json'"), parameters=as_arguments({"p": "given"}))
        reads = reader("after", v="[tryGet(reference('child').outputs.q, 'value')]")
        usual = {"mainTemplate": main(calls, reads), "createUiDefinition": ui(), "nested/child": child()}
        for file, document in (usual | {"nested/leaf": template([site("leaf")])} | files).items():
            save(document, f"{name}/{file}.json")
        return name

    return write


def bodies(expansion):
    return {each["id"].rpartition("/")[2]: each["body"].get("properties") for each in expansion["resources"]}


@pytest.mark.parametrize("zipped", [False, True])
def test_links_are_followed(offer, zipped):
    path = shutil.make_archive("offer", "zip", offer()) if zipped else offer()
    found = bodies(armnorm.expand(path))
    assert (found["reader"], found["after"], "leaf" in found) == ({"v": "given"}, {"v": None}, True)
    result = armnorm.verify(path)
    assert (result.verdict, result.coverage.reached, result.coverage.resources) == ("equivalent", 6, 6)


def test_the_template_is_found_where_package_finds_it(offer):
    offer("old/deploy/azure"), offer("new/arm", **{"nested/child": child("other")})
    assert bodies(armnorm.expand("old"))["reader"] == {"v": "given"}
    result = armnorm.verify("old")
    assert (result.verdict, result.coverage.reached, result.coverage.unreached) == ("equivalent", 6, [])
    assert [change.details[0].path for change in armnorm.diff("old", "new").changes] == ["properties.v"]


def test_a_link_must_keep_its_sas_token(offer):
    def linking(name, *token):
        parameters = {
            "_artifactsLocation": STRING | {"defaultValue": "[deployment().properties.templateLink.uri]"},
            "_artifactsLocationSasToken": {"type": "securestring", "defaultValue": ""},
        }
        address = f"[uri(parameters('_artifactsLocation'), concat({', '.join([repr('nested/leaf.json'), *token])}))]"
        return offer(name, mainTemplate=template([link("leaf", address)], parameters=parameters))

    with_token, without = linking("with", "parameters('_artifactsLocationSasToken')"), linking("without")
    assert armnorm.verify(with_token, without).reason == "no longer has the same SAS token"
    assert armnorm.verify(without, with_token).verdict == "equivalent"


def test_a_parameters_link_is_followed(offer):
    calls = link("child", url("'nested/child.json'"), parametersLink={"uri": url("'values.json'")})
    path = offer(mainTemplate=main(calls), values={"parameters": as_arguments({"p": "from a file"})})
    assert bodies(armnorm.expand(path))["reader"] == {"v": "from a file"}


def test_a_link_to_elsewhere_is_listed_unless_the_offer_is_there(offer):
    address = "https://example.invalid/v1/"
    path = offer(mainTemplate=main(link("leaf", f"{address}nested/leaf.json")))
    assert [each.rpartition("/")[2] for each in armnorm.expand(path)["unfollowed"]] == ["leaf"]
    assert armnorm.expand(path, template_url=f"{address}mainTemplate.json")["unfollowed"] == []


def test_a_change_in_a_linked_file_shows(offer, armnorm_command):
    old, new = offer("old"), offer("new", **{"nested/child": child("other")})
    assert armnorm.verify(old, new).reason == '"given" became "other"'
    done = armnorm_command("diff", old, shutil.make_archive("new", "zip", new), "--query", "changes[].details[].path")
    assert (done.returncode, json.loads(done.stdout)) == (1, ["properties.v"])


def test_a_failure_points_into_the_linked_file(offer, armnorm_command):
    done = armnorm_command("expand", offer(**{"nested/child": child("[createArray()[0]]")}))
    assert (done.returncode, done.stderr.partition(":")[0]) == (1, "offer/nested/child.json")


def test_a_file_that_links_to_itself_is_inconclusive(offer):
    with pytest.raises(armnorm.Refusal, match="ARM603"):
        armnorm.expand(offer(**{"nested/leaf": template([link("again", {"relativePath": "leaf.json"})])}))
