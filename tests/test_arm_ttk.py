"""Compares the rules with Microsoft's own tests: pytest tests/test_arm_ttk.py --arm-ttk FOLDER. It needs `pwsh`."""

import json
import subprocess

import pytest

import armnorm
from tests.blank_default_cases import BLANKED, packed
from tests.certification_cases import FAILING, PASSING, write
from tests.repair_cases import REPAIRED
from tests.test_repairs import as_offer

# The function keeps arm-ttk from asking the network for its newest version.
SCRIPT = """
param($Module, $Offers, $Answers)
function global:Invoke-WebRequest { throw 'offline' }
Import-Module $Module
$failed = @{}
foreach ($offer in Get-ChildItem $Offers) {
    $results = @(Test-AzMarketplacePackage $offer.FullName)
    $failed[$offer.Name] = @($results | Where-Object Errors | ForEach-Object Name)
    if (-not $results) { $failed[$offer.Name] = @('no test ran') }
}
$failed | ConvertTo-Json | Set-Content $Answers
"""


@pytest.fixture(scope="module")
def answers(request, tmp_path_factory):
    """By case: its folder, and the names of the tests that block it."""
    if not (toolkit := request.config.getoption("--arm-ttk", None)):
        pytest.skip("name the folder that holds arm-ttk.psd1 with --arm-ttk")
    offers, scratch = tmp_path_factory.mktemp("offers"), tmp_path_factory.mktemp("scratch")
    for name, files in (FAILING | PASSING).items():
        write(files, offers / name)
    for name, (_, template) in REPAIRED.items():
        as_offer(template, offers / name)
        as_offer(armnorm.convert(template, marketplace=True), offers / f"{name}-repaired")
    for name, (files, _, _) in BLANKED.items():
        write(
            files | {"mainTemplate.json": json.dumps(packed(files, scratch / name)[1], indent=2)},
            offers / f"{name}-blanked",
        )
    (scratch / "run.ps1").write_text(SCRIPT)
    arguments = [toolkit.resolve() / "arm-ttk.psd1", offers, scratch / "answers.json"]
    subprocess.run(["pwsh", "-NoProfile", "-File", scratch / "run.ps1", *arguments], capture_output=True, check=True)
    failed = json.loads((scratch / "answers.json").read_bytes())
    return {name: (offers / name, set(tests)) for name, tests in failed.items()}


@pytest.mark.parametrize(
    "name",
    [
        *FAILING,
        *PASSING,
        *REPAIRED,
        *(f"{name}-repaired" for name in REPAIRED),
        *(f"{name}-blanked" for name in BLANKED),
    ],
)
def test_the_same_tests_fail(answers, name):
    folder, failed = answers[name]
    assert {found.meaning.arm_ttk for found in armnorm.check_offer(folder).diagnostics} - {None} == failed
