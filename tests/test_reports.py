"""`check`, and the formats that diagnostics come in."""

import json
import os
import pty
import re
import subprocess
import sys

import jmespath
import jsonschema
import pytest

from tests.builders import function, functions, module, nullable, output, reader, site, template
from tests.cases.declarations import MAYBE
from tests.cases.resources import GRAPH_MODULE
from tests.folders import ROOT, read

WITH_CAUSES = template(functions=functions(name=function("x")), parameters={"tier": nullable("string")})
REFUSED = template({"first::é": GRAPH_MODULE, "second": GRAPH_MODULE | {"name": "n"}})
HOSTILE = "x\n::error::forged\r\x1b[31m\x9b##[error]##vso[task.complete]%0A,\u2028\u202e"


def test_check_says_why_and_whether_it_converts(armnorm_command, save, snapshot):
    files = [
        save(template([site("a")]), "plain.json"),
        save(WITH_CAUSES, "causes.json"),
        save(template([module("m", WITH_CAUSES)]), "inside.json"),
        save(template({"m": module("m", template())}), "no-cause.json"),
        save(MAYBE, "refused.json"),
        save(template([], outputs={f"o{n}": output("x") for n in range(65)}), "limit.json"),
    ]
    assert [armnorm_command("check", file).returncode for file in files] == [0, 1, 1, 1, 1, 1]
    done = armnorm_command("check", *files)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.decode() == snapshot


def test_check_goes_on_after_an_unreadable_file(armnorm_command, save):
    done = armnorm_command("check", "missing.json", save(WITH_CAUSES), "--format", "json")
    report = json.loads(done.stdout)
    assert done.returncode == 2
    assert [found["code"] for found in report["diagnostics"]] == ["ARM001", "ARM401"]
    assert report["files"] == [{"file": "main.json", "ok": False, "convertible": True}]


@pytest.mark.parametrize("style", ["text", "json", "github", "azure-pipelines", "sarif"])
def test_formats(armnorm_command, save, snapshot, style):
    done = armnorm_command(save(REFUSED), "--format", style)
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr == snapshot


def test_sarif_follows_its_schema(armnorm_command, save):
    done = armnorm_command("check", save(REFUSED, "with space.json"), save("{", "cut.json"), "--format", "sarif")
    log = json.loads(done.stdout)
    jsonschema.validate(log, read(ROOT / "tests/data/sarif-2.1.0.schema.json"))
    assert {result["ruleId"] for result in log["runs"][0]["results"]} == {"ARM002", "ARM102", "ARM401"}


def test_query(armnorm_command, save):
    assert json.loads(armnorm_command("check", save(MAYBE), "--query", "diagnostics[].code").stdout) == [
        "ARM401",
        "ARM108",
    ]
    for query in ("diagnostics[", "abs(files)"):
        done = armnorm_command("check", "main.json", "--query", query)
        assert (done.returncode, "--query" in done.stderr) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("comment", ["", "/* é\n */"])
def test_paths_resolve_and_positions_point_at_the_key(armnorm_command, save, encoding, comment):
    text = json.dumps(REFUSED, ensure_ascii=False).replace('"resources"', '"Resources"').replace('{"graph', '\n{"graph')
    lines = text.replace('"second"', f'{comment}"second"').split("\n")
    diagnostics = json.loads(armnorm_command(save("\n".join(lines).encode(encoding)), "--format", "json").stderr)[
        "diagnostics"
    ]
    assert len(diagnostics) == 4
    for found in diagnostics:
        assert jmespath.search(found["path"], json.loads(text)) is not None
        assert lines[found["line"] - 1][found["column"] - 1 :].startswith(f'"{found["path"].rpartition(".")[2]}":')


def test_positions_in_a_file_indented_as_bicep_indents(armnorm_command, save):
    text = json.dumps({"metadata": {"braces": {"}": "\n  }", "none": {}}}} | REFUSED, indent=2, ensure_ascii=False)
    diagnostics = json.loads(armnorm_command(save(text), "--format", "json").stderr)["diagnostics"]
    assert len(diagnostics) == 4
    for found in diagnostics:
        line = text.split("\n")[found["line"] - 1]
        assert line[found["column"] - 1 :].startswith(f'"{found["path"].rpartition(".")[2]}":')


def test_a_large_success_prints_a_few_lines(armnorm_command, save):
    linked = {f"m{n}": module(f"m{n}", None) | {"properties": {"templateLink": {"uri": "x"}}} for n in range(200)}
    done = armnorm_command(save(template(linked)))
    assert (done.returncode, done.stderr.count("\n")) == (0, 2)
    assert "(and in 199 more places)" in done.stderr


@pytest.mark.parametrize("style", ["text", "json", "github", "sarif"])
def test_names_stay_text(armnorm_command, save, style):
    given = template({HOSTILE: reader(depends_on=[HOSTILE + "!"])}, parameters={HOSTILE: {}})
    printed = armnorm_command("check", save(given, "::warning::a,b\n.json"), "--format", style).stdout.decode()
    assert not re.search(r"[\r\x1b\x9b\u2028\u202e]|##(vso)?\[", printed)
    commands = [line for line in printed.split("\n") if line.lstrip().startswith("::")]
    expected = r"::error file=[^,:]+,line=\d+,col=\d+,title=ARM\d+::"
    assert [bool(re.match(expected, line)) for line in commands] == [True] * (3 if style == "github" else 0)
    if style == "json":
        assert HOSTILE + "!" in [jmespath.search(found["path"], given) for found in json.loads(printed)["diagnostics"]]


def test_names_stay_text_in_azure_pipelines(armnorm_command, save):
    given = template({HOSTILE: reader(depends_on=[HOSTILE + "!"])}, parameters={HOSTILE: {}})
    file = save(given, "a;type=warning]##vso[task.complete]%0A\n.json")
    printed = armnorm_command("check", file, "--format", "azure-pipelines").stdout.decode()
    *issues, verdict, _ = printed.split("\n")
    expected = r"##vso\[task.logissue type=error;sourcepath=[^;\]]+;linenumber=\d+;columnnumber=\d+;code=ARM\d+;\]"
    assert [bool(re.match(expected, line)) for line in issues] == [True] * 3
    assert (printed.count("##vso["), "##[" in printed, "%0A" in "".join(issues), verdict[0]) == (3, False, False, "a")


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals(armnorm_command, save, no_color, is_coloured):
    assert "\x1b" not in armnorm_command(save(MAYBE)).stderr
    terminal, stderr = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "armnorm", "main.json"],
        stderr=stderr,
        env=os.environ | {"NO_COLOR": no_color},
        check=False,
    )
    assert (b"\x1b[" in os.read(terminal, 4096)) == is_coloured
    os.close(terminal)
    os.close(stderr)


@pytest.mark.parametrize("style", ["text", "github", "azure-pipelines"])
def test_what_concerns_the_whole_file_has_no_path(armnorm_command, save, style):
    said = armnorm_command(save(template({"a": site("a")})), "--prune", "--format", style).stderr
    assert "ARM309" in said
    assert "at @" not in said
    assert "at the root" not in said
