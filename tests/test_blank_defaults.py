"""`package` keeps the default that conversion gives a nullable parameter from failing arm-ttk's tests of the UI."""

import json

import pytest

import armnorm
from tests.blank_default_cases import BLANKED, behind, packed
from tests.builders import nullable
from tests.certification_cases import choices, text, write


def sent(template, **given):
    return armnorm.expand(template, {"location": "westus"} | given)["resources"][0]["body"]


@pytest.mark.parametrize("name", BLANKED)
def test_the_offer_passes_and_deploys_the_same(name, tmp_path):
    files, accepted, rejected = BLANKED[name]
    codes, shipped = packed(files, tmp_path)
    assert "ARM754" in codes
    assert armnorm.check_offer(tmp_path / "offer.zip") == (True, [])
    original = json.loads(files["mainTemplate.json"])
    for given in ({}, *({"p": value} for value in (None, *accepted))):
        assert sent(shipped, **given) == sent(original, **given)
    for value in rejected:
        for template in (original, shipped):
            with pytest.raises(armnorm.Refusal):
                sent(template, p=value)


@pytest.mark.parametrize("name", ["string", "int", "array", "size"])
def test_after_plain_conversion_check_points_to_package(name, tmp_path):
    files = BLANKED[name][0]
    files = files | {"mainTemplate.json": json.dumps(armnorm.convert(json.loads(files["mainTemplate.json"])))}
    (found,) = armnorm.check_offer(write(files, tmp_path / "converted")).diagnostics
    assert "`armnorm package`" in found.hint
    assert "ARM754" in packed(files, tmp_path)[0]


def test_nothing_changes_where_arm_ttk_does_not_mind(tmp_path):
    assert packed(behind(choices("a"), nullable("string", allowedValues=["a"])), tmp_path / "allowed")[0] == []
    assert packed(BLANKED["string"][0], tmp_path / "catalog", service_catalog=True)[0] == []


def test_a_default_that_the_author_wrote_stays_a_finding(tmp_path):
    with pytest.raises(armnorm.Refusal, match=r"ARM801.*the default of the parameter 'p'"):
        packed(behind(choices("a"), text("z")), tmp_path)


@pytest.mark.parametrize(("kind", "value"), [("object", {"a": 1}), ("securestring", "a")])
def test_the_advice_works_where_no_repair_does(kind, value, tmp_path):
    with pytest.raises(armnorm.Refusal, match="nullable parameter 'p'") as refusal:
        packed(behind(choices(value), nullable(kind)), tmp_path)
    assert refusal.value.diagnostics[-1].hint == "make 'p' required"
    assert packed(behind(choices(value), {"type": kind}), tmp_path)[0] == []
