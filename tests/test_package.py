"""`package`: finding the offer, and writing its zip."""

import json
import os
import random
import tracemalloc
import zipfile

import pytest

import armnorm
from tests.builders import module, nullable, site, template
from tests.cases.declarations import MAYBE
from tests.cases.resources import GRAPH_MODULE
from tests.offers import TRACKING_ID, as_2_0, call, contents, link, linked, main, script, tracking, ui, url

MAIN = as_2_0(main(script(arguments="[parameters('tier')]"), parameters={"tier": nullable("string")}))
VIEW = {"$schema": "https://x/viewdefinition.json#", "contentVersion": "0.0.0.1", "views": []}
FIXED = ["createUiDefinition.json", "mainTemplate.json"]


@pytest.fixture
def offer(save):
    save(MAIN, "offer/mainTemplate.json")
    save(ui(), "offer/createUiDefinition.json")
    return "offer"


def test_the_report_says_what_was_taken_and_what_was_left(armnorm_command, offer, save, snapshot):
    os.remove("offer/mainTemplate.json")
    save(main(script(primaryScriptUri=url("'scripts/set up é.sh'"))), "offer/AzureDeploy.json")
    save(VIEW, "offer/ViewDefinition.json")
    for name in ("scripts/set up é.sh", ".env", "key.pem", "README.md", "main.parameters.json", "old/run.sh"):
        save("x", f"offer/{name}")
    for number in range(60):
        save("x", f"offer/node_modules/a/{number}.js")
    save("old", "offer/offer.zip")
    os.symlink("../elsewhere", "offer/link")
    arguments = ("package", offer, "-o", "offer/offer.zip", "--exclude", "old", "--strict")
    done = armnorm_command(*arguments)
    assert (done.returncode, done.stdout.decode() + done.stderr) == (0, snapshot)
    report = json.loads(armnorm_command(*arguments, "--format", "json").stdout)
    assert (report["main"], len(report["leftOut"])) == ("offer/AzureDeploy.json", 65)
    assert report["packed"] == list(contents("offer/offer.zip"))


def test_the_same_input_gives_the_same_bytes(offer, folder):
    armnorm.package(offer, "first.zip")
    os.utime("offer/mainTemplate.json", (10**9, 10**9))
    os.chmod("offer/createUiDefinition.json", 0o755)
    assert armnorm.package(folder / offer, "new/folder/second.zip") == FIXED
    assert (folder / "first.zip").read_bytes() == (folder / "new/folder/second.zip").read_bytes()
    assert armnorm.check(json.loads(contents("first.zip")["mainTemplate.json"])).ok


@pytest.mark.parametrize(
    ("templates", "definitions", "options", "expected"),
    [
        (["main.json"], ["ui/createUiDefinition.json"], [], ["main.json", "ui/createUiDefinition.json"]),
        (
            ["azuredeploy.json", "MainTemplate.json"],
            ["CreateUIDefinition.json"],
            [],
            ["MainTemplate.json", "CreateUIDefinition.json"],
        ),
        (
            ["src/main.json", "vendor/main.json"],
            ["src/createUiDefinition.json"],
            [],
            ["src/main.json", "src/createUiDefinition.json"],
        ),
        (["main.json", "azuredeploy.json"], ["createUiDefinition.json"], [], "ARM509"),
        (["main.json"], ["a/createUiDefinition.json", "b/createUiDefinition.json"], [], "ARM509"),
        (["x.json", "vendor/main.json"], ["createUiDefinition.json"], [], "ARM501"),
        (
            ["infra/main.json", "infra/network/main.json"],
            ["portal/createUiDefinition.json"],
            [],
            ["infra/main.json", "portal/createUiDefinition.json"],
        ),
        (["a/main.json", "b/main.json"], ["createUiDefinition.json"], [], "ARM509"),
        (["mainTemplate.json", "x.json"], ["y.json"], ["--main", "x.json", "--ui", "r/y.json"], ["x.json", "y.json"]),
    ],
)
def test_the_template_and_the_ui_are_found(armnorm_command, save, templates, definitions, options, expected):
    for name in templates:
        save(main(script(origin=name)), f"r/{name}")
    for name in definitions:
        save(ui(), f"r/{name}")
    report = json.loads(armnorm_command("package", "r", "-o", "offer.zip", *options, "--format", "json").stdout)
    if isinstance(expected, str):
        assert [(found["code"], "--" in found["hint"]) for found in report["diagnostics"]] == [(expected, True)]
    else:
        assert [report["main"], report["ui"], report["packed"]] == [*(f"r/{name}" for name in expected), FIXED]
        assert f'"origin": "{expected[0]}"'.encode() in contents()["mainTemplate.json"]


def test_names_start_at_the_template_and_then_at_the_top(save):
    save(main(script(uris=[url("'a.sh'"), url("'shared/b.sh'")])), "r/src/main.json")
    save(ui(), "r/createUiDefinition.json")
    for name in ("src/a.sh", "a.sh", "shared/b.sh"):
        save(name, f"r/{name}")
    assert armnorm.package("r", "offer.zip", main="src/main.json") == ["a.sh", *FIXED, "shared/b.sh"]
    assert contents()["a.sh"] == b"src/a.sh"


def test_the_view_definition_may_lie_beside_the_ui(save):
    save(main(), "r/main.json")
    save(ui(), "r/ui/createUiDefinition.json")
    save(VIEW, "r/ui/viewDefinition.json")
    assert armnorm.package("r", "offer.zip") == [*FIXED, "viewDefinition.json"]
    assert armnorm.package("r", "offer.zip", exclude="ui") == FIXED


def test_utf_16_ships_as_utf_8(save):
    files = {"mainTemplate.json": main(link("a", url("'a.json'"))), "a.json": linked(), "createUiDefinition.json": ui()}
    packed = []
    for encoding in ("utf-8", "utf-16"):
        for name, document in (files | {"viewDefinition.json": VIEW}).items():
            save(json.dumps(document).encode(encoding), f"r/{name}")
        armnorm.package("r", "offer.zip")
        packed.append(contents())
    assert packed[0] == packed[1]


def test_an_exclusion_that_matches_nothing_is_noted(armnorm_command, offer):
    for pattern, is_noted in (("typo", True), ("*.json", False)):
        assert ("ARM518" in armnorm_command("package", offer, "-o", "a.zip", "--exclude", pattern).stderr) == is_noted


def test_json_beside_its_bicep_source_is_taken_with_a_warning(armnorm_command, offer, save):
    save("", "offer/mainTemplate.bicep")
    assert "ARM506" in armnorm_command("package", offer, "-o", "offer.zip").stderr
    assert (
        armnorm_command("package", offer, "-o", "offer.zip", "--main", "mainTemplate.json", "--strict").returncode == 0
    )


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("mainTemplate.json", None, 1),
        ("createUiDefinition.json", None, 1),
        ("createUiDefinition.json", MAIN, 2),
        ("CreateUIDefinition.json", ui(), 1),
        ("nested/a.json", None, 1),
        ("nested/a.json", json.dumps(MAYBE)[:200], 2),
        ("nested/a.json", ui(), 2),
        ("nested/a.json", GRAPH_MODULE["properties"]["template"], 1),
    ],
    ids=["no-template", "no-ui", "not-a-ui", "two-spellings", "no-link", "cut-link", "odd-link", "refused-link"],
)
def test_a_faulty_offer_writes_nothing(armnorm_command, offer, save, folder, snapshot, name, content, code):
    save(main(link("a", url("'nested/a.json'"))), "offer/mainTemplate.json")
    save(linked(), "offer/nested/a.json")
    if content is None:
        os.remove(f"offer/{name}")
    else:
        save(content, f"offer/{name}")
    done = armnorm_command("package", offer, "-o", save("old", "offer.zip"))
    assert (done.returncode, done.stdout, (folder / "offer.zip").read_text()) == (code, b"", "old")
    assert done.stderr == snapshot


def test_only_a_link_that_leads_out_is_warned_of(armnorm_command, offer, save):
    save(main(link("a", url("'a.json'")), link("b", {"id": "[resourceGroup().tags.spec]"})), "offer/mainTemplate.json")
    save(linked(), "offer/a.json")
    done = armnorm_command("package", offer, "-o", "offer.zip", "--query", "diagnostics[].[code, path]")
    assert (done.returncode, json.loads(done.stdout)) == (0, [["ARM302", "resources[3].properties.templateLink"]])


def test_the_package_replaces_no_file_of_the_offer(armnorm_command, offer, save, folder):
    save(main(script(primaryScriptUri=url("'named.zip'"))), "offer/mainTemplate.json")
    save("named", "offer/named.zip")
    with zipfile.ZipFile("offer/site.zip", "w") as archive:
        archive.writestr("index.html", "")
    os.symlink("offer/mainTemplate.json", "link.zip")
    before = {path: path.read_bytes() for path in (folder / offer).iterdir()}
    inside = ("mainTemplate.json", "viewDefinition.json", "named.zip", "site.zip")
    for output in (*(f"offer/{name}" for name in inside), "link.zip", "offer", "new/", "-"):
        done = armnorm_command("package", offer, "-o", output)
        assert (done.returncode, "ARM006" in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in (folder / offer).iterdir()} == before
    assert armnorm_command("offer/mainTemplate.json", "-o", "main.bicep").returncode == 2


def test_an_earlier_package_is_replaced_and_never_packed(offer):
    for output in ("offer/1.zip", "offer/2.zip", "offer/2.zip"):
        assert armnorm.package(offer, output, include="**") == FIXED


def test_a_large_file_is_streamed_and_a_larger_one_refused(armnorm_command, offer, save):
    save(main(script(primaryScriptUri=url("'disk.img'"))), "offer/mainTemplate.json")
    os.truncate(save("", "offer/disk.img"), 160 * 2**20)
    tracemalloc.start()
    try:
        armnorm.package(offer, "offer.zip")
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()
    with zipfile.ZipFile("offer.zip") as archive:
        assert archive.getinfo("disk.img").file_size == 160 * 2**20
    os.truncate("offer/disk.img", 2**30 + 1)
    done = armnorm_command("package", offer, "-o", "offer.zip")
    assert (done.returncode, "ARM005: the file is larger than 1 GB" in done.stderr) == (2, True)


def test_the_service_catalog_takes_less(offer, save, folder, monkeypatch):
    monkeypatch.setattr("armnorm.marketplace.archive.SERVICE_CATALOG_BYTES", 2**20)
    save(random.Random(0).randbytes(2**20), "offer/noise")
    with pytest.raises(armnorm.Refusal, match=r"ARM005.*the service catalog"):
        armnorm.package(offer, "offer.zip", include="noise", service_catalog=True)
    assert os.listdir(folder) == ["offer"]
    found = []
    armnorm.package(offer, "offer.zip", include="noise", strict=True, on_warning=found.append)
    assert "ARM515" in [each.code for each in found]


GUID = TRACKING_ID.removeprefix("pid-").removesuffix("-partnercenter")
OLD = "pid-00000000-0000-0000-0000-000000000000-partnercenter"


def without_tracking(*resources, **sections):
    document = main(*resources, **sections)
    return document | {"resources": document["resources"][1:]}


@pytest.mark.parametrize("given", [GUID, TRACKING_ID])
@pytest.mark.parametrize(
    "document",
    [
        main(),
        without_tracking(call("m", linked(script() | {"location": "global"}))),
        as_2_0(without_tracking()),
        without_tracking(tracking(OLD)),
        without_tracking(tracking("[concat('pid-', 'GUID', '-partnercenter')]")),
    ],
    ids=["right", "absent", "absent-in-2.0", "placeholder", "computed"],
)
def test_the_tracking_id_is_added_or_corrected(offer, save, document, given):
    save(document, "offer/mainTemplate.json")
    armnorm.package(offer, "offer.zip", tracking_id=given, strict=True)
    resources = json.loads(contents()["mainTemplate.json"])["resources"]
    (added,) = (each for each in resources if "pid-" in each["name"])
    assert (added["name"], added["properties"]["mode"]) == (TRACKING_ID, "Incremental")


def test_an_added_placeholder_is_not_blamed_on_a_module(offer, save):
    save(template({"network": module("network", template([site("s", location="global")]))}), "offer/mainTemplate.json")
    with pytest.raises(armnorm.Refusal) as refused:
        armnorm.package(offer, "offer.zip", tracking_id="00000000-0000-0000-0000-000000000000")
    assert [found.path for found in refused.value.diagnostics if found.code == "ARM831"] == ["resources"]


def test_what_waits_for_the_old_tracking_id_follows_it(offer, save):
    def document(name):
        waits = [name, f"[resourceId('Microsoft.Resources/deployments', '{name}')]"]
        return without_tracking(tracking(name), script(note=OLD) | {"dependsOn": waits})

    save(document(OLD), "offer/mainTemplate.json")
    armnorm.package(offer, "offer.zip", tracking_id=GUID)
    assert json.loads(contents()["mainTemplate.json"])["resources"] == document(TRACKING_ID)["resources"]


OLD_ID = "pid-11111111-2222-4333-8444-555555555555-partnercenter"


@pytest.mark.parametrize("name", [OLD_ID, "[variables('id')]"])
@pytest.mark.parametrize(
    "dependency",
    [OLD_ID, "[variables('id')]", f"[resourceId('Microsoft.Resources/deployments', concat('pid', '{OLD_ID[3:]}'))]"],
)
def test_the_old_tracking_id_is_followed_however_it_is_spelled(offer, save, name, dependency):
    document = main(script(arguments="[variables('id')]") | {"dependsOn": [dependency]}, variables={"id": OLD_ID})
    save(document | {"resources": [tracking(name), *document["resources"][1:]]}, "offer/mainTemplate.json")
    armnorm.package(offer, "offer.zip", tracking_id=TRACKING_ID)
    waiting = json.loads(contents()["mainTemplate.json"])["resources"][-1]
    assert (TRACKING_ID in waiting["dependsOn"][0], waiting["properties"]["arguments"]) == (True, "[variables('id')]")


def test_a_tracking_id_that_is_switched_off_is_switched_on_and_a_second_one_refused(offer, save):
    document = main()
    document["resources"][0]["condition"] = False
    save(document, "offer/mainTemplate.json")
    armnorm.package(offer, "offer.zip", tracking_id=TRACKING_ID)
    assert json.loads(contents()["mainTemplate.json"])["resources"][0] == tracking()
    save(main(tracking(OLD_ID)), "offer/mainTemplate.json")
    with pytest.raises(armnorm.Refusal, match="ARM509"):
        armnorm.package(offer, "offer.zip", tracking_id=TRACKING_ID)


def test_a_module_that_is_named_like_a_tracking_id_keeps_its_name(offer, save):
    save(without_tracking(call("pid-controller", linked(script() | {"location": "global"}))), "offer/mainTemplate.json")
    armnorm.package(offer, "offer.zip", tracking_id=GUID)
    names = [each["name"] for each in json.loads(contents()["mainTemplate.json"])["resources"]]
    assert names == ["first", "pid-controller", TRACKING_ID]


@pytest.mark.parametrize("given", ["", "my offer", "[deployment().name]", "pid-" + "a" * 61])
def test_a_malformed_tracking_id_is_refused(armnorm_command, offer, given):
    done = armnorm_command("package", offer, "-o", "offer.zip", "--tracking-id", given)
    assert (done.returncode, "--tracking-id" in done.stderr) == (2, True)


def test_a_mistyped_command_is_named(armnorm_command, offer):
    done = armnorm_command("chek", "offer/mainTemplate.json")
    assert (done.returncode, "No such command 'chek'" in done.stderr) == (2, True)
