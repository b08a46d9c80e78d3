"""`--marketplace`: what it repairs, and what it leaves in sight."""

import json
import zipfile

import pytest

import armnorm
from tests import offers
from tests.builders import nullable, site, template
from tests.certification_cases import LOCATION, commented, main, offer, write
from tests.repair_cases import DELAYED_READ, HARMLESS, KEPT, PLAIN_MEMBER, REPAIRED


def as_offer(template, folder):
    return write(offer(template | {"parameters": template["parameters"] | {"location": LOCATION}}), folder)


@pytest.mark.parametrize("name", REPAIRED)
def test_a_blocker_is_repaired(name, tmp_path, json_snapshot):
    codes, template = REPAIRED[name]
    assert not armnorm.check_offer(as_offer(template, tmp_path)).ok
    said = []
    repaired = armnorm.convert(template, marketplace=True, on_warning=said.append)
    assert sorted({found.code for found in said if found.code >= "ARM7"}) == codes.split()
    assert armnorm.check_offer(as_offer(repaired, tmp_path)) == (True, [])
    assert list(repaired["parameters"]) == list(template["parameters"])
    assert armnorm.convert(repaired, marketplace=True) == repaired
    assert repaired == json_snapshot


@pytest.mark.parametrize("name", KEPT)
def test_a_real_fault_stays(name):
    codes, template = KEPT[name]
    with pytest.raises(armnorm.Refusal) as refusal:
        armnorm.convert(template, marketplace=True)
    errors = [found.code for found in refusal.value.diagnostics if found.severity == "error"]
    # Conversion may read a parameter through a variable, which moves a leak from arm-ttk's sight to armnorm's.
    assert sorted(code.replace("730", "705") for code in errors) == codes.replace("730", "705").split()
    assert armnorm.convert(template, marketplace=True, ignore=errors)


@pytest.mark.parametrize("name", HARMLESS)
def test_what_shows_no_secret_passes(name):
    assert armnorm.convert(HARMLESS[name], marketplace=True)["parameters"].keys() == HARMLESS[name]["parameters"].keys()


def test_the_plain_member_of_a_secure_object_may_be_an_output():
    assert armnorm.convert(PLAIN_MEMBER, marketplace=True)["parameters"]["p"]["type"] == "secureObject"


def test_what_a_helper_hides_as_a_precaution_is_no_secret():
    assert armnorm.convert(DELAYED_READ, marketplace=True)["outputs"]["o"]["type"] == "string"


def test_what_inlining_repeats_is_reported_at_the_function():
    with pytest.raises(armnorm.Refusal) as refusal:
        armnorm.convert(KEPT["host-in-function"][1], marketplace=True)
    paths = [found.path for found in refusal.value.diagnostics if found.code == "ARM701"]
    assert paths == ["functions[0].members.host.output.value"]


def test_the_command_lists_its_repairs(armnorm_command, save, snapshot):
    done = armnorm_command("--marketplace", save(REPAIRED["password"][1]), "-o", "out.json")
    assert (done.returncode, done.stderr) == (0, snapshot)


def test_package_repairs_by_default(tmp_path):
    armnorm.package(as_offer(REPAIRED["bound"][1], tmp_path / "offer"), tmp_path / "offer.zip")
    assert armnorm.check_offer(tmp_path / "offer.zip").ok
    with zipfile.ZipFile(tmp_path / "offer.zip") as archive:
        assert json.loads(archive.read("mainTemplate.json"))["parameters"]["n"]["maxValue"] == 2**63 - 1


@pytest.mark.parametrize(("before", "is_kept"), [('"parameters"', False), ('"contentVersion"', True)])
def test_package_drops_comments_only_if_arm_ttk_stumbles_on_one(before, is_kept, tmp_path):
    folder = write(commented(offer(main()), before), tmp_path / "offer")
    assert armnorm.check_offer(folder).ok == is_kept
    armnorm.package(folder, tmp_path / "offer.zip")
    with zipfile.ZipFile(tmp_path / "offer.zip") as archive:
        assert (b"// A remark" in archive.read("mainTemplate.json")) == is_kept


def packed_with_link(folder, linked, *resources):
    """The codes of the repairs, and the linked template as it ships."""
    first = offers.main(offers.link("l", offers.url("'linked.json'")), *resources)
    said = []
    armnorm.package(write(offer(first, linked=linked), folder / "offer"), folder / "offer.zip", on_warning=said.append)
    assert armnorm.check_offer(folder / "offer.zip").ok
    shipped = json.loads(offers.contents(folder / "offer.zip")["linked.json"])
    return [found.code for found in said if found.code >= "ARM7"], shipped


def test_a_linked_template_gets_an_idle_module_only_where_that_helps(tmp_path):
    linked, flat = template([site("a")]), offers.call("inner", template([site("b")]))
    assert packed_with_link(tmp_path / "flat", linked, flat) == ([], linked)
    codes, shipped = packed_with_link(tmp_path / "deep", linked, offers.call("outer", template([flat])))
    assert (codes, [each.get("condition") for each in shipped["resources"]]) == (["ARM753"], [None, False])


def test_the_location_of_a_linked_template_may_be_nullable(tmp_path):
    placed = site("a", location="[coalesce(parameters('location'), 'global')]")
    linked = template({"a": placed}, parameters={"location": nullable("string")})
    codes, shipped = packed_with_link(tmp_path, linked)
    assert codes == ["ARM752"]
    assert shipped["parameters"]["location"]["defaultValue"] == "[if(true(), '', resourceGroup().location)]"


def test_root_only_repairs_no_module():
    with pytest.raises(armnorm.Refusal, match="ARM704"):
        armnorm.convert(REPAIRED["bound-in-module"][1], marketplace=True, root_only=True)
