"""The offer's zip."""

import json
import os
import zipfile

import pytest

import armnorm
from tests.builders import STRING, module, nullable, reader, site, template
from tests.cases.declarations import MAYBE

MAIN = template({"r": reader(v="[parameters('name')]")}, parameters={"name": STRING, "tier": nullable("string")})
LINK = module("linked", None) | {"properties": {"templateLink": {"relativePath": "nested/linked.json"}}}


def ui(*outputs):
    return {"handler": "Microsoft.Azure.CreateUIDef", "parameters": {"outputs": dict.fromkeys(outputs, "x")}}


@pytest.fixture
def offer(save):
    save(MAIN, "offer/mainTemplate.json")
    save(ui("Name", "applicationResourceName"), "offer/createUiDefinition.json")
    return "offer"


def contents(file="offer.zip"):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_what_is_packed(armnorm_command, offer, save, snapshot):
    os.rename("offer/mainTemplate.json", "offer/MAINTEMPLATE.json")
    save("echo é", "offer/scripts/set up.sh")
    save("{ not json", "offer/data.json")
    for name in (
        ".env",
        ".git/config",
        "main.bicep",
        "main.bicepparam",
        "bicepconfig.json",
        "main.parameters.dev.json",
    ):
        save("left out", f"offer/{name}")
    save({"$schema": "https://x/deploymentParameters.json#", "parameters": {}}, "offer/dev.json")
    save({"$schema": "https://x/deploymentParameters.json#", "parameters": {}}, "offer/prod.json.bak")
    save({"password": {"value": "x"}}, "offer/bare.json")
    save("old package", "offer/offer.zip")
    save("outside", "secret.txt")
    for link, target in (
        ("out.txt", "../secret.txt"),
        ("up", ".."),
        ("hidden", ".env"),
        ("loop", "."),
        ("copy.sh", "scripts/set up.sh"),
    ):
        os.symlink(target, f"offer/{link}")
    done = armnorm_command("package", offer, "-o", "offer/offer.zip")
    assert done.returncode == 0
    assert done.stdout.decode() + done.stderr == snapshot
    packed = contents("offer/offer.zip")
    assert list(packed) == ["copy.sh", "createUiDefinition.json", "data.json", "mainTemplate.json", "scripts/set up.sh"]
    assert json.loads(packed["mainTemplate.json"]) == armnorm.convert(MAIN)
    assert packed["copy.sh"] == "echo é".encode()


def test_the_same_input_gives_the_same_bytes(offer, folder):
    armnorm.package(offer, "first.zip")
    os.utime("offer/mainTemplate.json", (10**9, 10**9))
    os.chmod("offer/createUiDefinition.json", 0o755)
    assert armnorm.package(folder / offer, "second.zip") == ["createUiDefinition.json", "mainTemplate.json"]
    assert (folder / "first.zip").read_bytes() == (folder / "second.zip").read_bytes()


def test_linked_templates_are_converted_and_keep_their_interface(armnorm_command, offer, save):
    save(
        MAIN | {"resources": {"pid": module("pid-1-partnercenter", template([])), "linked": LINK}},
        "offer/mainTemplate.json",
    )
    save(linked := template({"a": site("a")}, parameters={"p": nullable("array")}), "offer/nested/linked.json")
    save(linked, "offer/other.template")
    assert armnorm_command("package", offer, "-o", "offer.zip", "--strict").stderr == ""
    assert contents()["other.template"] == contents()["nested/linked.json"]
    assert json.loads(contents()["nested/linked.json"]) == armnorm.convert(linked)


def test_nested_deployments_without_attribution_and_links_that_lead_out(armnorm_command, offer, save):
    save(MAIN | {"resources": {"linked": LINK}}, "offer/mainTemplate.json")
    done = armnorm_command("package", offer, "-o", "offer.zip")
    assert (done.returncode, "ARM501: the package has no 'nested/linked.json'" in done.stderr) == (1, True)
    elsewhere = LINK | {"properties": {"templateLink": {"uri": "https://example.com/other.json"}}}
    save(MAIN | {"resources": {"linked": elsewhere}}, "offer/mainTemplate.json")
    done = armnorm_command("package", offer, "-o", "offer.zip", "--query", "diagnostics[].code")
    assert (done.returncode, json.loads(done.stdout)) == (0, ["ARM302", "ARM304"])


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("mainTemplate.json", None, 1),
        ("createUiDefinition.json", None, 1),
        ("createUiDefinition.json", ui("name", "unknown"), 1),
        ("createUiDefinition.json", ui("tier"), 1),
        ("createUiDefinition.json", MAIN, 2),
        ("CreateUIDefinition.json", ui("name"), 1),
        ("nested/linked.json", MAYBE, 1),
        ("nested/cut.json", json.dumps(MAYBE)[:200], 2),
    ],
    ids=[
        "no-template",
        "no-ui",
        "unknown-output",
        "no-output",
        "not-a-ui",
        "two-spellings",
        "refused-link",
        "cut-link",
    ],
)
def test_a_faulty_offer_writes_nothing(armnorm_command, offer, save, folder, snapshot, name, content, code):
    if content is None:
        os.remove(f"offer/{name}")
    else:
        save(content, f"offer/{name}")
    done = armnorm_command("package", offer, "-o", save("old", "offer.zip"))
    assert (done.returncode, done.stdout, (folder / "offer.zip").read_text()) == (code, b"", "old")
    assert done.stderr == snapshot


def test_an_earlier_package_is_left_out_and_other_zips_are_not(armnorm_command, offer, save):
    armnorm.package(offer, "offer/1.0.zip")
    save("not a zip", "offer/broken.zip")
    with zipfile.ZipFile("offer/site.zip", "w") as archive:
        archive.writestr("index.html", "")
    done = armnorm_command("package", offer, "-o", "offer.zip", "--query", "diagnostics[].[code, file]")
    assert json.loads(done.stdout) == [["ARM508", "offer/1.0.zip"]]
    assert list(contents()) == ["broken.zip", "createUiDefinition.json", "mainTemplate.json", "site.zip"]


@pytest.mark.parametrize(
    "arguments",
    [("check", "offer.zip"), ("check", "offer"), ("package", "offer", "-o", "-"), ("chek", "offer/mainTemplate.json")],
    ids=["zip", "folder", "package-to-stdout", "mistyped-command"],
)
def test_a_slip_is_named(armnorm_command, offer, folder, snapshot, arguments):
    armnorm.package(offer, "offer.zip")
    done = armnorm_command(*arguments)
    assert (done.returncode, sorted(os.listdir(folder))) == (2, ["offer", "offer.zip"])
    assert done.stderr.partition(" Did you mean")[0].strip() == snapshot


def test_the_package_does_not_replace_a_source(armnorm_command, offer):
    assert armnorm_command("package", offer, "-o", "offer/mainTemplate.json").returncode == 2
    assert armnorm_command("offer/mainTemplate.json", "-o", "main.bicep").returncode == 2


def test_without_bicep_it_says_how_to_install_it(armnorm_command, save, folder):
    done = armnorm_command(save("param a string", "main.bicep"), env={"PATH": str(folder)})
    assert (done.returncode, "ARM007" in done.stderr, "az bicep install" in done.stderr) == (2, True, True)


def test_az_is_used_where_there_is_no_bicep(armnorm_command, save, folder):
    os.chmod(save(f"#!/bin/sh\necho \"$@\" > called\necho '{json.dumps(template())}' > $6\n", "az"), 0o755)
    done = armnorm_command(save("", "main.bicep"), env={"PATH": str(folder)})
    assert json.loads(done.stdout) == template([])
    assert (folder / "called").read_text().startswith(f"bicep build --file {folder}/main.bicep --outfile ")
