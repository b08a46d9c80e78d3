"""Running the user's Bicep compiler, with a script in its place."""

import json
import os
import shlex

import pytest

from tests.offers import main, script, ui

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
