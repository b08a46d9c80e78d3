import pytest

from tests.folders import EXAMPLES


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
def test_the_output_is_what_armnorm_writes(armnorm_command, example):
    assert armnorm_command("check", example / "main.json").returncode == 1
    assert armnorm_command(example / "main.json").stdout == (example / "mainTemplate.json").read_bytes()
    assert armnorm_command("check", example / "mainTemplate.json").returncode == 0
    assert armnorm_command("verify", example / "main.json", example / "mainTemplate.json").returncode == 0
