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


@pytest.fixture
def with_bicep(armnorm_command, tools):
    return lambda *arguments: armnorm_command(*arguments, "--no-restore", env=tools)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
def test_examples_are_what_bicep_compiles(with_bicep, tools, example):
    compiled = subprocess.check_output(
        ["bicep", "build", example / "main.bicep", "--stdout", "--no-restore"], env=tools
    )
    assert json.loads(compiled) == read(example / "main.json")
    assert with_bicep(example / "main.bicep").stdout == (example / "mainTemplate.json").read_bytes()


@pytest.mark.parametrize("file", ["main.json", "mainTemplate.json"])
def test_the_migration_does_not_run_without_its_server(engine, file):
    example = ROOT / "examples/sql-migration"
    server = f"{SCOPES['deploymenttemplate']}/providers/Microsoft.Sql/servers/orders"
    trace = engine.deploy(read(example / file), parameter_sets_in(example)[0], absent=(server,))
    assert "ResourceNotFound" in first_error(trace)
    assert [call.method for call in calls_of(trace)] == ["GET"]


def test_compiler_errors_are_passed_on(with_bicep, save):
    done = with_bicep(save("param a string\nvar b = missing\noutput o string = b\n", "my main.bicep"))
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith("my main.bicep:2:9: error ARM008: BCP057")


def test_a_refusal_points_into_the_source(with_bicep, save):
    source = (
        "type login = {\n  @secure()\n  password: string\n}\n\nparam logins login[]\noutput n int = length(logins)\n"
    )
    assert "main.bicep:6:1: error ARM107" in with_bicep(save(source, "main.bicep")).stderr


def test_a_finding_in_plain_1_0_points_into_the_source(with_bicep, save):
    source = """module first 'm.bicep' = {
  name: 'first'
  params: { site: 'https://a.blob.core.windows.net' }
}
/*
resource old 'Microsoft.Web/sites@2023-01-01' = {
*/
resource other 'Microsoft.Web/sites@2023-01-01' existing = { name: 'other' }
resource fine 'Microsoft.Web/sites@2023-01-01' = { name: 'fine', location: 'global' }
resource site 'Microsoft.Web/sites@2023-01-01' = {
  name: 'site'
  location: 'global'
  tags: { home: 'https://b.blob.core.windows.net' }
  resource settings 'config' = { name: 'appsettings', properties: { home: 'https://c.blob.core.windows.net' } }
}
"""
    save(source, "offer/main.bicep")
    inner = "resource r 'Microsoft.Web/sites@2023-01-01' = { name: 'r', location: 'global', tags: { home: site } }"
    save(f"param site string\n{inner}\n", "offer/m.bicep")
    shutil.copy(ROOT / "examples/storage-account/createUiDefinition.json", "offer")
    query = "diagnostics[?contains(armTtk || '', 'Hardcoded Uri')].line"
    done = with_bicep("package", "offer", "-o", "offer.zip", "--query", query)
    assert sorted(json.loads(done.stdout)) == [1, 10, 14]


def test_a_finding_in_a_module_points_into_its_file(with_bicep, save):
    save("// The offer\nmodule a 'modules/a.bicep' = { name: 'a' }\n", "main.bicep")
    save("module b '../b.bicep' = { name: 'b' }\n", "modules/a.bicep")
    site = "resource r 'Microsoft.Web/sites@2023-01-01' = { name: 'r', location: 'westus' }"
    save(f"// One site\n\n{site}\n", "b.bicep")
    done = with_bicep("--marketplace", "main.bicep", "-o", "out.json")
    assert "b.bicep:3:1: error ARM703" in done.stderr


def test_every_command_takes_bicep(with_bicep, save):
    example = ROOT / "examples/storage-account"
    save((example / "main.bicep").read_text(), "offer/mainTemplate.bicep")
    shutil.copy(example / "createUiDefinition.json", "offer")
    values = save("using 'mainTemplate.bicep'\nparam prefix = 'given'\n", "offer/main.bicepparam")
    assert b"storageName" in with_bicep("check", "offer/mainTemplate.bicep").stdout
    assert b"storageAccounts/given" in with_bicep("expand", "offer/mainTemplate.bicep", "-p", values).stdout
    assert with_bicep("verify", "offer/mainTemplate.bicep").returncode == 0
    assert with_bicep("package", "offer", "-o", "offer.zip").returncode == 0
    with zipfile.ZipFile("offer.zip") as archive:
        assert archive.namelist() == ["createUiDefinition.json", "mainTemplate.json"]
        assert armnorm.check(json.loads(archive.read("mainTemplate.json"))).ok


def test_the_offer_goes_from_bicep_to_a_zip_as_the_manual_shows(with_bicep):
    shutil.copytree(ROOT / "examples/offer", "examples/offer")
    page = (ROOT / "docs/package.md").read_text()
    command, shown = (page.partition(f"```{kind}\n")[2].partition("```")[0] for kind in ("sh", "text"))
    done = with_bicep(*command.split()[1:])
    assert (done.returncode, done.stdout.decode()) == (0, shown)
    assert with_bicep("check", "dist/offer.zip", "--strict").returncode == 0


def test_compiler_warnings_are_passed_on(with_bicep, save):
    done = with_bicep(save("param unused string = 'é'\n", "main.bicep"))
    assert json.loads(done.stdout)["parameters"]["unused"]["defaultValue"] == "é"
    assert done.stderr.startswith("main.bicep:1:7: warning ARM010: no-unused-params")
