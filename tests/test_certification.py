"""`check` on an offer."""

import json
import random
import runpy
import shutil

import pytest

import armnorm
from armnorm.marketplace.rules import RULES
from tests.builders import nullable, template
from tests.certification_cases import CASES, FAILING, PASSING, main, offer, write
from tests.folders import ROOT


def codes_of(folder, **options):
    return {found.code for found in armnorm.check_offer(folder, **options).diagnostics}


def test_each_rule_has_its_file_and_its_cases():
    files = list(ROOT.glob("src/armnorm/marketplace/rules/[a-z]*.py"))
    assert [rule.code for rule in RULES] == list(CASES)
    assert len(files) == len(RULES)
    assert all(failing and passing for failing, passing in CASES.values())


def test_the_page_is_current():
    assert runpy.run_path(ROOT / "docs/catalogue.py")["rules_page"]() == (ROOT / "docs/certification.md").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("name", FAILING)
def test_a_rule_is_broken(name, tmp_path, snapshot):
    ok, diagnostics = armnorm.check_offer(write(FAILING[name], tmp_path))
    assert ({found.code for found in diagnostics}, ok) == ({name[:6]}, name.startswith("ARM304"))
    files = (found.file.removeprefix(str(tmp_path))[1:].replace("\\", "/") for found in diagnostics)
    said = (
        f"{file}:{found.line} at {found.path}: {found.message}" for file, found in zip(files, diagnostics, strict=True)
    )
    assert "\n".join(said) == snapshot


@pytest.mark.parametrize("name", PASSING)
def test_a_near_miss_passes(name, tmp_path):
    assert armnorm.check_offer(write(PASSING[name], tmp_path)) == (True, [])


def test_the_service_catalog_has_fewer_rules(tmp_path):
    found = {code for name in FAILING for code in codes_of(write(FAILING[name], tmp_path / name), service_catalog=True)}
    assert found == {"ARM401", "ARM502", "ARM503", "ARM832", "ARM833"}


def test_a_judged_finding_or_warning_can_be_ignored(tmp_path):
    error, warning = write(FAILING["ARM704-one"], tmp_path / "a"), write(FAILING["ARM304-module"], tmp_path / "b")
    assert armnorm.check_offer(error, ignore=["arm704"]) == (True, [])
    assert codes_of(warning, strict=True) == {"ARM304", "ARM308"}
    assert armnorm.check_offer(warning, strict=True, ignore=["ARM304"]) == (True, [])


def test_only_a_module_may_stay_2_0(tmp_path):
    assert codes_of(write(FAILING["ARM401-module"], tmp_path), allow=["nested-2.0"]) == set()
    assert codes_of(write(FAILING["ARM401-root"], tmp_path), allow=["nested-2.0"]) == {"ARM401"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_encoding_makes_no_difference(encoding, tmp_path):
    for name, content in FAILING["ARM701-comment"].items():
        (tmp_path / name).write_text(content, encoding=encoding)
    assert [(found.code, found.line) for found in armnorm.check_offer(tmp_path).diagnostics] == [("ARM701", 3)]


def test_the_command_takes_folders_and_zips(armnorm_command, folder, snapshot):
    write(offer(), folder / "good")
    shutil.make_archive("bad", "zip", write(FAILING["ARM704-one"], folder / "unzipped"))
    done = armnorm_command("check", "good", "bad.zip")
    assert (done.returncode, done.stdout.decode().replace("\\", "/")) == (1, snapshot)
    report = json.loads(armnorm_command("check", "bad.zip", "--format", "json").stdout)
    assert [found["armTtk"] for found in report["diagnostics"]] == ["Min And Max Value Are Numbers"]
    assert armnorm_command("check", "good", "bad.zip", "--ignore", "ARM704").returncode == 0


def test_an_offer_needs_its_two_files(armnorm_command, save):
    save(main(), "offer/main.json")
    done = armnorm_command("check", "offer", "--query", "diagnostics[].message")
    missing = ["the offer has no createUiDefinition.json", "the offer has no mainTemplate.json"]
    assert (done.returncode, json.loads(done.stdout)) == (1, missing)


def test_check_finds_the_template_where_package_does(armnorm_command, folder):
    write(FAILING["ARM704-one"], folder / "repository/marketplace/offer")
    (folder / "repository/settings.json").write_text("no part of the offer")
    done = armnorm_command("check", "repository")
    assert done.returncode == 1
    assert done.stdout.decode().splitlines()[-1] == "repository: 1 blocker in marketplace/offer"
    assert armnorm_command("check", "--convertible", "repository").returncode == 0
    write(offer(), folder / "repository/other")
    assert b"name the folder" in armnorm_command("check", "repository").stdout


def test_a_definition_in_another_folder_is_judged_and_has_to_move(tmp_path):
    files = FAILING["ARM807-fixed"]
    write({"mainTemplate.json": files["mainTemplate.json"]}, tmp_path)
    write({"createUiDefinition.json": files["createUiDefinition.json"]}, tmp_path / "portal")
    assert [found.code for found in armnorm.check_offer(tmp_path).diagnostics] == ["ARM501", "ARM807"]


def test_a_zip_needs_its_template_at_the_top(tmp_path):
    write(offer(), tmp_path / "unzipped/offer")
    with pytest.raises(armnorm.Refusal, match="ARM501"):
        armnorm.check_offer(shutil.make_archive(tmp_path / "offer", "zip", tmp_path / "unzipped"))


def test_convertible_asks_only_that(armnorm_command, save):
    good = save(template(parameters={"a": nullable("string")}), "good.json")
    bad = save(template(parameters={"a": {}}), "bad.json")
    assert armnorm_command("check", good).returncode == 1
    assert armnorm_command("check", "--convertible", good).returncode == 0
    done = armnorm_command("check", "--convertible", good, bad, "--query", "files[].convertible")
    assert (done.returncode, json.loads(done.stdout)) == (1, [True, False])


def damaged(value, dice):
    keys = list(value) if type(value) is dict else range(len(value)) if type(value) is list else ()
    if not keys or dice.random() < 0.15:
        return dice.choice([None, "", "[", 0, True, [], [None], [[1], {}], {}, {"value": None}])
    key = dice.choice(keys)
    value[key] = damaged(value[key], dice)
    return value


@pytest.mark.parametrize("seed", range(5))
def test_no_shape_of_json_ends_in_a_traceback(seed, tmp_path):
    dice, verdicts = random.Random(seed), set()
    for name, files in (FAILING | PASSING).items():
        if "comment" not in name and "cut-off" not in name:
            files = {file: json.dumps(damaged(json.loads(content), dice)) for file, content in files.items()}
            verdicts.add(armnorm.check_offer(write(files, tmp_path / name)).ok)
    assert verdicts == {True, False}
