"""Running the user's Bicep compiler, with a script in its place."""

import json
import os
import shlex

import pytest

import armnorm
from tests.offers import main, script, ui
from tests.runner import Runner

COMPILED = main(script(greeting="grüß ✓"))


@pytest.fixture
def compiler(save, folder):
    def install(name="bicep", *messages):
        said = "".join(f"echo {shlex.quote(f'{folder}/offer/{message}')} >&2\n" for message in messages)
        body = shlex.quote(json.dumps(COMPILED, ensure_ascii=False))
        text = f'#!/bin/sh\necho "$@" > called\n{said}for last; do :; done\nprintf %s {body} > "$last"\necho noise\n'
        os.chmod(save(text, f"bin/{name}"), 0o755)
        save("", "offer/main.bicep")
        save(ui(), "offer/createUiDefinition.json")
        return {"PATH": str(folder / "bin")}

    return install


def test_without_bicep_it_says_how_to_install_it(armnorm_command, save, folder):
    done = armnorm_command(save("param a string", "main.bicep"), env={"PATH": str(folder)})
    assert (done.returncode, "ARM007" in done.stderr, "az bicep install" in done.stderr) == (2, True, True)


@pytest.mark.parametrize(("name", "start"), [("bicep", "build"), ("az", "bicep build --file")])
def test_the_result_comes_through_a_file(armnorm_command, compiler, folder, name, start):
    assert json.loads(armnorm_command("offer/main.bicep", env=compiler(name)).stdout) == COMPILED
    assert (folder / "called").read_text().startswith(f"{start} {folder}/offer/main.bicep --outfile ")


COMMANDS = [
    ("convert", "offer/main.bicep"),
    ("check", "offer/main.bicep"),
    ("check", "offer"),
    ("expand", "offer/main.bicep"),
    ("verify", "offer/main.bicep"),
    ("verify", "offer"),
    ("diff", "offer", "offer/main.bicep"),
    ("package", "offer", "-o", "offer.zip"),
]
WARNINGS = ("main.bicep(1,7) : Warning no-unused-params: unused", "sub/other.bicep(2,3) : Warning BCP081: no types")


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_every_command_passes_on_warnings_and_no_restore(armnorm_command, compiler, folder, command):
    variables = compiler("bicep", *WARNINGS)
    done = armnorm_command(*command, "--no-restore", env=variables)
    printed = done.stdout.decode() + done.stderr
    assert "offer/main.bicep:1:7: warning ARM010: no-unused-params: unused" in printed
    assert "offer/sub/other.bicep:2:3: warning ARM010: BCP081: no types" in printed
    assert "--no-restore" in (folder / "called").read_text()
    armnorm_command(*command, env=variables)
    assert "--no-restore" not in (folder / "called").read_text()


@pytest.mark.parametrize("command", [("convert", "offer/main.bicep"), ("package", "offer")], ids=" ".join)
def test_a_warning_fails_a_strict_run_unless_it_is_ignored(armnorm_command, compiler, command):
    variables = compiler("bicep", *WARNINGS)
    done = armnorm_command(*command, "-o", "out.zip", "--strict", env=variables)
    assert (done.returncode, done.stderr.count("warning ARM010:"), os.path.exists("out.zip")) == (1, 2, False)
    done = armnorm_command(*command, "-o", "out.zip", "--strict", "--ignore", "arm010", env=variables)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_library_and_the_action_do_the_same(compiler, folder, monkeypatch):
    monkeypatch.setenv("PATH", compiler("bicep", *WARNINGS)["PATH"], prepend=os.pathsep)
    found = []
    armnorm.package("offer", "offer.zip", no_restore=True, on_warning=found.append)
    assert [each.line for each in found if each.code == "ARM010"] == [1, 2]
    assert "--no-restore" in (folder / "called").read_text()
    (folder / "called").unlink()
    assert Runner(folder)(path="offer/main.bicep", no_restore="true").outputs["warnings"] == "2"
    assert "--no-restore" in (folder / "called").read_text()


def test_a_private_file_that_bicep_loads_fails_the_package(armnorm_command, compiler, save):
    variables = compiler()
    save(
        "// loadTextContent('old.env')\nmodule m 'm/a.bicep' = {}\nvar a = loadTextContent('ca.crt')",
        "offer/main.bicep",
    )
    save("var url = 'https://x'\nvar a = loadFileAsBase64( '../.env')", "offer/m/a.bicep")
    save("var a = loadTextContent('prod.env')", "offer/unused.bicep")
    query = "diagnostics[?severity=='error'].[code, file, line]"
    done = armnorm_command("package", "offer", "-o", "offer.zip", "--query", query, env=variables)
    assert (done.returncode, json.loads(done.stdout)) == (1, [["ARM516", "offer/m/a.bicep", 2]])
