"""With the real Bicep CLI."""

import json
import shutil
import subprocess
import zipfile

import pytest

import armnorm
from tests.engine.compare import calls_of, first_error
from tests.engine.driver import SCOPES
from tests.folders import EXAMPLES, ROOT, parameter_sets_in, read

pytestmark = pytest.mark.engine


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
def test_examples_are_what_bicep_compiles(armnorm_command, tools, example):
    compiled = subprocess.check_output(
        ["bicep", "build", example / "main.bicep", "--stdout", "--no-restore"], env=tools
    )
    assert json.loads(compiled) == read(example / "main.json")
    assert armnorm_command(example / "main.bicep", env=tools).stdout == (example / "mainTemplate.json").read_bytes()


@pytest.mark.parametrize("file", ["main.json", "mainTemplate.json"])
def test_the_migration_does_not_run_without_its_server(engine, file):
    example = ROOT / "examples/sql-migration"
    server = f"{SCOPES['deploymenttemplate']}/providers/Microsoft.Sql/servers/orders"
    trace = engine.deploy(read(example / file), parameter_sets_in(example)[0], absent=(server,))
    assert "ResourceNotFound" in first_error(trace)
    assert [call.method for call in calls_of(trace)] == ["GET"]


def test_compiler_errors_are_passed_on(armnorm_command, tools, save):
    done = armnorm_command(save("param a string\nvar b = missing\noutput o string = b\n", "my main.bicep"), env=tools)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith("my main.bicep:2:9: error ARM008: BCP057")


def test_a_refusal_points_into_the_source(armnorm_command, tools, save):
    source = (
        "type login = {\n  @secure()\n  password: string\n}\n\nparam logins login[]\noutput n int = length(logins)\n"
    )
    assert armnorm_command(save(source, "main.bicep"), env=tools).stderr.startswith("main.bicep:6:1: error ARM107")


def test_every_command_takes_bicep(armnorm_command, tools, save):
    example = ROOT / "examples/storage-account"
    save((example / "main.bicep").read_text(), "offer/mainTemplate.bicep")
    shutil.copy(example / "createUiDefinition.json", "offer")
    values = save("using 'mainTemplate.bicep'\nparam prefix = 'given'\n", "offer/main.bicepparam")
    assert b"storageName" in armnorm_command("check", "offer/mainTemplate.bicep", env=tools).stdout
    assert (
        b"storageAccounts/given"
        in armnorm_command("expand", "offer/mainTemplate.bicep", "-p", values, env=tools).stdout
    )
    assert armnorm_command("verify", "offer/mainTemplate.bicep", env=tools).returncode == 0
    assert armnorm_command("package", "offer", "-o", "offer.zip", env=tools).returncode == 0
    with zipfile.ZipFile("offer.zip") as archive:
        assert archive.namelist() == ["createUiDefinition.json", "mainTemplate.json"]
        assert armnorm.check(json.loads(archive.read("mainTemplate.json"))).ok


def test_the_offer_goes_from_bicep_to_a_zip_as_the_manual_shows(armnorm_command, tools):
    shutil.copytree(ROOT / "examples/offer", "examples/offer")
    page = (ROOT / "docs/package.md").read_text()
    command, shown = (page.partition(f"```{kind}\n")[2].partition("```")[0] for kind in ("sh", "text"))
    done = armnorm_command(*command.split()[1:], "--no-restore", env=tools)
    assert (done.returncode, done.stdout.decode()) == (0, shown)
    assert armnorm_command("check", "dist/offer.zip", "--strict").returncode == 0


def test_compiler_warnings_are_passed_on(armnorm_command, tools, save):
    done = armnorm_command(save("param unused string = 'é'\n", "main.bicep"), "--no-restore", env=tools)
    assert json.loads(done.stdout)["parameters"]["unused"]["defaultValue"] == "é"
    assert done.stderr.startswith("main.bicep:1:7: warning ARM010: no-unused-params")
