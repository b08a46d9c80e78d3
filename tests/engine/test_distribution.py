"""The ways that armnorm reaches its users. They install packages, and so belong to the slower suite."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml

from tests.cases.declarations import MAYBE
from tests.folders import ROOT

pytestmark = pytest.mark.engine
EXAMPLE = ROOT / "examples/storage-account"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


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
        assert archive.read("mainTemplate.json") == (EXAMPLE / "mainTemplate.json").read_bytes()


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


def test_actionlint(repository, tools, folder):
    """actionlint reads an action only through a workflow that uses it, and does not look at its scripts."""
    assert "uses: ./" in (repository / ".github/workflows/ci.yml").read_text()
    assert run("actionlint", cwd=repository, env=tools) == ""
    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step["run"]
        assert run("shellcheck", "--shell=bash", "-", input=step["run"], env=tools) == ""


class Runner:
    """Runs the Action's own steps, as GitHub's runner would."""

    def __init__(self, checkout, temporary):
        self._temporary = temporary
        self._variables = os.environ | {"GITHUB_ACTION_PATH": str(checkout), "RUNNER_TEMP": str(temporary)}
        self._context = {}
        assert self._step(ACTION["runs"]["steps"][0]).returncode == 0

    def __call__(self, **inputs):
        for name, declared in ACTION["inputs"].items():
            self._context[f"inputs.{name}"] = inputs.get(name, declared.get("default", ""))
        done = self._step(ACTION["runs"]["steps"][1])
        done.outputs = {name: self._expanded(declared["value"]) for name, declared in ACTION["outputs"].items()}
        return done

    def _expanded(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self._context[match[1]], text)

    def _step(self, step):
        files = {name: self._temporary / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        variables = self._variables | files | {name: self._expanded(text) for name, text in step.get("env", {}).items()}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, _, value = line.partition("=")
            self._context[f"steps.{step['id']}.outputs.{name}"] = value
        done.summary = files["GITHUB_STEP_SUMMARY"].read_text()
        return done


@pytest.fixture(scope="module")
def action(repository, tmp_path_factory):
    return Runner(repository, tmp_path_factory.mktemp("runner temp"))


def test_the_action_converts_checks_verifies_and_packages(action, folder, save):
    make_offer(folder / "my offer")
    save("raise SystemExit('the workspace was imported')", "click.py")
    source, target = "my offer/mainTemplate.json", "out $(touch hacked) 'x'.json"
    assert action(path=source, output=target).outputs == {
        "result": "success",
        "path": target,
        "errors": "0",
        "warnings": "0",
    }
    assert (folder / target).read_bytes() == (EXAMPLE / "mainTemplate.json").read_bytes()
    assert action(command="check", path="out*.json").returncode == 0
    assert action(command="check", path=f"{target}\n{source}").outputs["result"] == "failure"
    assert "equivalent" in action(command="verify", path=source, after=target).summary
    assert action(command="package", path="my offer").outputs["path"] == "offer.zip"
    assert zipfile.is_zipfile("offer.zip")
    assert not (folder / "hacked").exists()


def test_the_action_reports_a_failure(action, save):
    name = "</code><img src=x>\n\n# heading"
    done = action(path=save(MAYBE | {"outputs": {name: MAYBE["outputs"]["host"]}}))
    assert (done.returncode, done.outputs) == (1, {"result": "failure", "path": "", "errors": "1", "warnings": "0"})
    assert re.fullmatch(r"::error file=main\.json,line=\d+,col=5,title=ARM108::.*\n", done.stdout)
    assert "ARM108" in done.summary
    assert "<img" not in done.summary
    assert "\n#" not in done.summary
    assert action(path="main.json", allow="null-outputs, no-retries").returncode == 0


@pytest.mark.parametrize(
    "inputs", [{"command": "deploy"}, {"strict": "yes"}, {"allow": "all"}, {"output": "a\nresult=success"}]
)
def test_the_action_refuses_a_bad_input(action, save, inputs):
    done = action(path=save(MAYBE), **inputs)
    assert (done.returncode, done.outputs["result"], "ARM009" in done.summary) == (2, "failure", True)
