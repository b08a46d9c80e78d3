"""The manual's examples run, and its tables are in step with the code."""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

import armnorm
from armnorm.diagnostics.codes import CODES
from armnorm.marketplace.codes import CERTIFICATION_CODES
from tests.builders import template
from tests.folders import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def pages_with(kind):
    return sorted(page for page in PAGES if blocks(page, kind))


@pytest.fixture
def clone(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_the_page_shows(clone, page):
    variables = os.environ | {"PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")).replace("\\\n", ""), re.MULTILINE
    ):
        done = subprocess.run(command, shell=True, env=variables, capture_output=True, text=True, check=False)
        assert doctest.OutputChecker().check_output(shown, done.stdout + done.stderr, doctest.ELLIPSIS), done


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(clone, page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page, page, 0)
    assert doctest.DocTestRunner().run(examples) == (0, len(examples.examples))


def only_what_is_shown(result, shown):
    if isinstance(shown, dict):
        return {key: only_what_is_shown(result[key], shown[key]) for key in shown}
    return (
        [only_what_is_shown(*pair) for pair in zip(result, shown, strict=True)] if isinstance(shown, list) else result
    )


@pytest.mark.parametrize("number", range(len(blocks("docs/rewrites.md", "json before"))))
def test_rewrites(number):
    before, after = (json.loads(blocks("docs/rewrites.md", f"json {side}")[number]) for side in ("before", "after"))
    assert only_what_is_shown(armnorm.convert(template() | before), after) == after


def test_the_readme_shows_the_example_and_the_command_that_ci_runs():
    (diff,) = blocks("README.md", "diff")
    for sign, file in (("-", "main.json"), ("+", "mainTemplate.json")):
        (name,) = re.findall(rf'^\{sign}.*("name": "\[.*\]")', diff, re.MULTILINE)
        assert name in (ROOT / "examples/storage-account" / file).read_text()
    assert blocks("README.md", "sh")[1].strip() in (ROOT / ".ci/run").read_text()


def test_the_catalogue_has_every_code_and_the_code_uses_each():
    codes = dict(sorted((CODES | CERTIFICATION_CODES).items()))
    rows = re.findall(r"^\| (ARM\d+) \| (.*?) \| (.*?) \| (.*) \|$", PAGES["docs/codes.md"], re.MULTILINE)
    assert rows == [(code, *entry[:3]) for code, entry in codes.items()]
    sources = [
        path
        for folder in ("src", "transforms")
        for path in (ROOT / folder).rglob("*.py")
        if path.parent.name != "codes"
    ]
    assert {code for path in sources for code in re.findall(r'"(ARM\d{3})"', path.read_text(encoding="utf-8"))} == set(
        codes
    )


def test_the_action_page_has_every_input_and_output():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    listed = re.findall(r"`([\w-]+)`", "".join(re.findall(r"^\| ([^|]+) \|", PAGES["docs/action.md"], re.MULTILINE)))
    assert listed == [*action["inputs"], *action["outputs"]]


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", PAGES[page])
    assert [target for target in targets if not (ROOT / page).parent.joinpath(target).exists()] == []
