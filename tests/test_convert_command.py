"""The filter: where it reads, where it writes, and its options."""

import json
import os
import pty
import stat
import subprocess
import sys

import pytest

import armnorm
from tests.builders import linking, module, output, reader, site, template
from tests.cases.declarations import MAYBE
from tests.cases.resources import GRAPH_MODULE, RETRIED

SIMPLE = template({"a": site("a"), "b": reader(depends_on=["a"])})
WARNED = linking()
COMMAND = [sys.executable, "-m", "armnorm"]


def test_file_stdin_and_output_file_agree(armnorm_command, save, folder):
    printed = armnorm_command(save(SIMPLE))
    assert (printed.returncode, printed.stderr) == (0, "")
    assert json.loads(printed.stdout) == armnorm.convert(SIMPLE)
    piped = (folder / "main.json").read_bytes()
    assert armnorm_command(stdin=piped).stdout == armnorm_command("convert", "-", stdin=piped).stdout == printed.stdout
    assert armnorm_command("main.json", "-o", "out.json").stdout == b""
    assert (folder / "out.json").read_bytes() == printed.stdout


def test_output_does_not_depend_on_the_process_and_is_a_fixed_point(armnorm_command, save):
    file = save(template({"m": module("m", MAYBE, {"on": {"value": True}})}))
    first, second = (armnorm_command(file, env={"PYTHONHASHSEED": seed}).stdout for seed in "12")
    assert first == second == armnorm_command(stdin=first).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_1_0_passes_through_byte_for_byte(armnorm_command, encoding):
    data = '{ // kept\r\n"functions": [], "Resources": [], "outputs": {"é": {"type": "int", "value": 1},}}'.encode(
        encoding
    )
    assert armnorm_command(stdin=data).stdout == data


def test_compact(armnorm_command, save):
    assert (
        armnorm_command(save(SIMPLE), "--compact").stdout.decode()
        == json.dumps(armnorm.convert(SIMPLE), separators=(",", ":")) + "\n"
    )


def test_indentation_is_left_out_where_it_alone_would_pass_4_mb(armnorm_command, save):
    many = template({f"r{n}": reader(f"r{n}", v=[[0]] * 20_000) for n in range(8)})
    assert armnorm_command(save(json.dumps(many))).stdout.count(b"\n") == 1


def test_a_refusal_leaves_the_output_file_as_it_was(armnorm_command, save, folder):
    done = armnorm_command(save(MAYBE), "-o", save("old", "out.json"))
    assert (done.returncode, done.stdout) == (1, b"")
    assert {path.name for path in folder.iterdir()} == {"main.json", "out.json"}
    assert (folder / "out.json").read_text() == "old"


def test_converting_in_place_keeps_the_mode_and_a_link(armnorm_command, save, folder):
    os.chmod(save(SIMPLE), 0o600)
    os.symlink("main.json", "link.json")
    assert armnorm_command("link.json", "-o", "link.json").returncode == 0
    assert (folder / "link.json").is_symlink()
    assert stat.S_IMODE(os.stat("main.json").st_mode) == 0o600
    assert json.loads((folder / "main.json").read_bytes()) == armnorm.convert(SIMPLE)


@pytest.mark.parametrize("target", ["missing/out.json", ".", "/dev/full"])
def test_an_unwritable_output(armnorm_command, save, target):
    done = armnorm_command(save(SIMPLE), "-o", target)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith(f"{target}:1:1: error ARM006: cannot write it")


def test_a_closed_pipe_ends_quietly(save):
    file = save(template({"r": reader(v="x" * 500_000)}))
    with subprocess.Popen([*COMMAND, file], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("arguments", "code", "text"), [([], 0, "Examples:"), (["-o", "x"], 2, "name a template")])
def test_it_does_not_wait_for_a_terminal(arguments, code, text):
    terminal, stdin = pty.openpty()
    done = subprocess.run([*COMMAND, *arguments], stdin=stdin, capture_output=True, text=True, timeout=60, check=False)
    os.close(terminal)
    os.close(stdin)
    assert done.returncode == code
    assert text in done.stdout + done.stderr


def test_version_and_help(armnorm_command, snapshot):
    assert armnorm_command("--version").stdout.decode() == f"armnorm {armnorm.__version__}\n"
    assert armnorm_command("--help", env={"COLUMNS": "80"}).stdout.decode() == snapshot


@pytest.mark.parametrize(
    ("given", "loss"), [(MAYBE, "null-outputs"), (RETRIED, "no-retries"), (template({"m": GRAPH_MODULE}), "nested-2.0")]
)
def test_a_loss_happens_only_when_it_is_named(armnorm_command, save, given, loss):
    others = [f"--allow={other}" for other in ("null-outputs", "no-retries", "nested-2.0") if other != loss]
    assert armnorm_command(save(given), *others).returncode == 1
    done = armnorm_command("main.json", "--allow", loss, "--strict")
    assert (done.returncode, "note ARM307" in done.stderr) == (0, True)
    assert json.loads(done.stdout) == armnorm.convert(given, allow=[loss])


def test_root_only(armnorm_command, save):
    result = json.loads(armnorm_command(save(template({"m": module("m", MAYBE)})), "--root-only").stdout)
    assert "languageVersion" not in result
    assert result["resources"][0]["properties"]["template"] == MAYBE


def test_strict_fails_on_a_warning(armnorm_command, save):
    assert armnorm_command(save(WARNED)).returncode == 0
    done = armnorm_command("main.json", "--strict")
    assert (done.returncode, done.stdout, "warning ARM302" in done.stderr) == (1, b"", True)
    assert "error ARM308: --strict turns the warning ARM302 into a failure" in done.stderr


def test_arm_limits(armnorm_command, save):
    done = armnorm_command(save(template(outputs={f"o{n}": output("x") for n in range(65)})))
    assert done.returncode == 1
    assert "error ARM206: the result has 65 outputs, where ARM allows 64" in done.stderr


def test_shell_completion(armnorm_command):
    def completed(words):
        variables = {"_ARMNORM_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return armnorm_command(env=variables).stdout.decode().split()

    assert completed("armnorm ch") == ["plain,check"]
    assert completed("armnorm --ro") == ["plain,--root-only"]
    assert completed("armnorm main.json --allow nu") == ["plain,null-outputs"]
    assert completed("armnorm ma") == ["file,ma"]


def test_convert_does_not_import_the_evaluator(armnorm_command, save):
    imports = armnorm_command(save(SIMPLE), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "armnorm.conversion.pipeline" in imports
    assert "armnorm.evaluation" not in imports
    assert "jmespath" not in imports
