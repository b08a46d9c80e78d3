"""The ways that armnorm reaches its users. They install packages, and so belong to the slower suite."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.folders import ROOT
from tests.runner import ACTION, Runner

pytestmark = pytest.mark.engine
EXAMPLE = ROOT / "examples/storage-account"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as a commit of its own, in a path with a space."""
    path = tmp_path_factory.mktemp("checkout") / "arm norm"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, path / name)
    commit(path)
    return path


def commit(path):
    for arguments in (
        ["init"],
        ["add", "-A"],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test"],
    ):
        run("git", *arguments, cwd=path)


def make_offer(folder):
    folder.mkdir()
    shutil.copy(EXAMPLE / "main.json", folder / "mainTemplate.json")
    shutil.copy(EXAMPLE / "createUiDefinition.json", folder)


def assert_works_when_installed(requirement, folder):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", requirement)
    make_offer(folder / "offer")
    assert run(folder / "venv/bin/armnorm", "offer/mainTemplate.json") == (EXAMPLE / "mainTemplate.json").read_text()
    assert run(folder / "venv/bin/armnorm", "verify", "offer/mainTemplate.json").startswith("equivalent")
    run(folder / "venv/bin/armnorm", "package", "offer", "-o", "offer.zip")
    with zipfile.ZipFile("offer.zip") as archive:
        assert b"languageVersion" not in archive.read("mainTemplate.json")


def test_a_wheel_built_from_the_sdist(repository, folder):
    run(sys.executable, "-m", "build", "--outdir", folder, repository)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {"armnorm"}
    assert {"armnorm/py.typed", "armnorm/transforms/__init__.py"} <= set(names)
    assert_works_when_installed(wheel, folder)


def test_an_install_from_a_git_url(repository, folder):
    run("git", "clone", repository, folder / "clone")
    assert_works_when_installed(f"git+{(folder / 'clone').as_uri()}", folder)


def test_the_pre_commit_hook(repository, folder):
    make_offer(folder / "offer")
    commit(folder)
    command = [sys.executable, "-m", "pre_commit", "try-repo", repository, "armnorm-check", "--all-files"]
    variables = os.environ | {"PRE_COMMIT_HOME": str(folder / ".cache")}
    with pytest.raises(subprocess.CalledProcessError) as failed:
        run(*command, env=variables)
    assert "ARM401" in failed.value.stdout
    shutil.copy(EXAMPLE / "mainTemplate.json", folder / "offer")
    assert "Passed" in run(*command, env=variables)


def test_the_pre_commit_hook_for_bicep(repository, tools, folder, save):
    shutil.copytree(ROOT / "examples/offer", "offer")
    commit(folder)
    command = [sys.executable, "-m", "pre_commit", "try-repo", repository, "armnorm-bicep", "--all-files"]
    variables = os.environ | tools | {"PRE_COMMIT_HOME": str(folder / ".cache")}
    assert "Passed" in run(*command, env=variables)
    save("type login = {\n  @secure()\n  key: string\n}\nparam logins login[]\n", "offer/main.bicep")
    with pytest.raises(subprocess.CalledProcessError) as failed:
        run(*command, env=variables)
    assert "ARM107" in failed.value.stdout


def test_actionlint(repository, tools, folder):
    """actionlint reads an action only through a workflow that uses it, and does not look at its scripts."""
    assert "uses: ./" in (repository / ".github/workflows/ci.yml").read_text()
    assert run("actionlint", cwd=repository, env=tools) == ""
    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step["run"]
        assert run("shellcheck", "--shell=bash", "-", input=step["run"], env=tools) == ""


def test_the_action_installs_itself(repository, tmp_path_factory, folder):
    make_offer(folder / "my offer")
    action = Runner(tmp_path_factory.mktemp("runner temp"), repository)
    assert action(path="my offer/mainTemplate.json").outputs["result"] == "success"
    assert (folder / "mainTemplate.json").read_bytes() == (EXAMPLE / "mainTemplate.json").read_bytes()
