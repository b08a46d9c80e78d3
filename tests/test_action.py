"""The GitHub Action's step."""

import json
import re

import click
import pytest

from armnorm.cli.commands import armnorm as commands
from tests.builders import STRING, nullable, site, template
from tests.cases.declarations import MAYBE
from tests.offers import TRACKING_ID, as_2_0, call, contents, linked, main, script, ui
from tests.runner import ACTION, Runner

SOURCE = as_2_0(main(script(arguments="[parameters('tier')]"), parameters={"tier": nullable("string")}))


@pytest.fixture
def action(folder, tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("runner temp"))


def test_it_converts_checks_and_verifies(action, folder, save):
    save("raise SystemExit('the workspace was imported')", "orjson/__init__.py")
    source, target = save(MAYBE | {"outputs": {}}, "my offer/main.json"), "out $(touch hacked) 'x'.json"
    assert action(path=source, output=target).outputs == {
        "result": "success",
        "path": target,
        "errors": "0",
        "warnings": "0",
    }
    assert "languageVersion" not in json.loads((folder / target).read_bytes())
    assert action(command="check", path="out*.json").returncode == 0
    assert action(command="check", path=f"{target}\n{source}").outputs["result"] == "failure"
    assert action(command="check", path=source, convertible="true").returncode == 0
    assert "equivalent" in action(command="verify", path=source, after=target).summary
    assert not (folder / "hacked").exists()


def test_it_packages_with_every_option(action, save):
    save(
        SOURCE | {"resources": {name: each for name, each in SOURCE["resources"].items() if name != "pid"}}, "r/t.json"
    )
    save(ui(), "r/form.json")
    for name in ("a b.txt", "c.txt", "d.sh"):
        save("", f"r/{name}")
    inputs = {"main": "t.json", "ui": "form.json", "include": "*.txt\n d.sh\n", "exclude": "c.txt"}
    done = action(command="package", path="r", tracking_id=TRACKING_ID, compact="true", strict="true", **inputs)
    assert (done.outputs["path"], "c.txt (excluded)" in done.summary) == ("offer.zip", True)
    assert list(contents()) == ["a b.txt", "createUiDefinition.json", "d.sh", "mainTemplate.json"]
    assert f'"name":"{TRACKING_ID}"'.encode() in contents()["mainTemplate.json"]
    assert action(command="check", path="offer.zip").returncode == 0


@pytest.mark.parametrize("command", ["package", "check"])
def test_a_finding_can_be_accepted(action, save, command):
    save(main(), "r/mainTemplate.json")
    save(ui(location="[basics('region')]"), "r/createUiDefinition.json")
    done = action(command=command, path="r")
    codes = re.findall(r"^::error .*?title=(ARM\d+)", done.stdout, re.MULTILINE)
    assert (done.returncode, "arm-ttk: Location Should Be In Outputs" in done.summary) == (1, True)
    assert action(command=command, path="r", ignore=", ".join(codes)).returncode == 0
    assert "Location Should Be In Outputs" not in action(command=command, path="r", service_catalog="true").summary


def test_it_prunes_and_repairs(action, save, folder):
    dead = call("dead", linked(script() | {"location": "global"}), condition=False)
    for inputs, is_kept in (({}, True), ({"prune": "true"}, False), ({"marketplace": "true"}, False)):
        assert action(path=save(main(dead)), **inputs).returncode == 0
        assert ('"dead"' in (folder / "mainTemplate.json").read_text()) == is_kept


def test_it_expands(action, save, folder):
    source = save(template([site("[concat(resourceGroup().name, parameters('p'))]")], parameters={"p": STRING}))
    inputs = {
        "path": source,
        "parameters": save({"parameters": {"p": {"value": "-b"}}}, "p.json"),
        "resource_group": "a",
    }
    done = action(command="expand", **inputs)
    assert ("sites/a-b" in done.summary, done.outputs["path"]) == (True, "")
    assert action(command="expand", output="flat.json", **inputs).outputs["path"] == "flat.json"
    assert json.loads((folder / "flat.json").read_text())["resources"][0]["name"] == "a-b"


def test_it_lists_what_an_update_changes(action, save, snapshot):
    old = save(template([site("a", tags={"tier": "1"}), site("gone", kind="x")]), "old.json")
    new = save(template([site("a", tags={"tier": "<b>*2*</b>\n\n# x"})]), "new.json")
    done = action(command="diff", path=old, after=new)
    assert (done.outputs["result"], done.summary) == ("failure", snapshot)
    assert action(command="diff", path=old, after=old).outputs["result"] == "success"


def test_every_verb_and_option_of_the_command_is_an_input():
    context = click.Context(commands)
    verbs = commands.list_commands(context)
    options = (each for verb in verbs for each in commands.get_command(context, verb).params)
    names = {name[2:] for option in options for name in option.opts if name.startswith("--")}
    assert names - {"format", "query"} == ACTION["inputs"].keys() - {"command", "path", "after"}
    assert set(verbs) <= set(re.findall(r"\w+", ACTION["inputs"]["command"]["description"]))
    variables = ACTION["runs"]["steps"][1]["env"]
    for name in ACTION["inputs"]:
        assert variables[f"INPUT_{name.upper().replace('-', '_')}"] == f"${{{{ inputs.{name} }}}}"


def test_it_reports_a_failure(action, save):
    name = "</code><img src=x>\n\n# heading"
    done = action(path=save(MAYBE | {"outputs": {name: MAYBE["outputs"]["host"]}}))
    assert (done.returncode, done.outputs) == (1, {"result": "failure", "path": "", "errors": "1", "warnings": "0"})
    assert re.fullmatch(r"::error file=main\.json,line=\d+,col=5,title=ARM108::.*\n", done.stdout)
    assert "ARM108" in done.summary
    assert "<img" not in done.summary
    assert "\n#" not in done.summary
    assert action(path="main.json", allow="null-outputs, no-retries").returncode == 0


@pytest.mark.parametrize(
    "inputs",
    [
        {"command": "deploy"},
        {"strict": "yes"},
        {"allow": "all"},
        {"ignore": "everything"},
        {"output": "a\nresult=success"},
        {"command": "package", "tracking_id": "$(id)"},
        {"command": "diff"},
        {"command": "expand", "output": "main.bicep"},
    ],
)
def test_it_refuses_a_bad_input(action, save, inputs):
    done = action(path=save(MAYBE), **inputs)
    assert (done.returncode, done.outputs["result"], "ARM009" in done.summary) == (2, "failure", True)
