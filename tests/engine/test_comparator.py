"""The comparator can fail: on recorded traces in the default suite, and on the engine itself in the engine suite."""

import pytest

import armnorm
from tests.builders import template
from tests.engine.faults import KINDS
from tests.engine.mutants import BAD, GOOD, MUTANTS, ORIGINAL, Recording, conversion, parameter_sets_for
from tests.engine.verdicts import faults_of, verdict_on

WRONG, LENIENT = MUTANTS["body"][0], MUTANTS["accepts-more"][0]


@pytest.fixture(params=["recorded", pytest.param("live", marks=pytest.mark.engine)])
def traces(request):
    return request.getfixturevalue("engine") if request.param == "live" else Recording()


def test_the_right_conversion_has_no_fault(traces):
    """It also leaves out the check that only a disabled resource asks for."""
    assert faults_of(traces, ORIGINAL, conversion(), [GOOD, BAD]) == []


@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_is_caught(traces, name):
    mutant, kinds = MUTANTS[name]
    assert {fault.kind for fault in faults_of(traces, ORIGINAL, mutant, parameter_sets_for(kinds))} == kinds


def test_every_kind_of_fault_has_a_mutant():
    assert {kind for _, kinds in MUTANTS.values() for kind in kinds} == KINDS


@pytest.mark.parametrize(
    ("files", "converted", "verdict"),
    [
        (["good"], conversion(), "same"),
        ([], conversion(), "form-only"),
        ([], template(), "wrong"),
        (["good"], WRONG, "wrong"),
        (["good"], None, "refused"),
        (["good", "may-refuse"], None, "rightly-refused"),
        (["good", "may-refuse"], conversion(), "same"),
        (["good", "may-refuse"], WRONG, "wrong"),
        (["no-form"], None, "rightly-refused"),
        (["no-form"], conversion(), "wrong"),
        (["bad"], conversion(), "same"),
        (["bad"], LENIENT, "wrong"),
        (["bad-but-accepted"], conversion(), "wrong"),
        (["good", "trace"], WRONG, "same"),
        (["good", "trace"], conversion(), "wrong"),
    ],
)
def test_the_files_of_a_case_decide_its_verdict(save, folder, files, converted, verdict):
    traces = Recording()
    contents = {
        "good": ({"parameters": GOOD}, "a.parameters.json"),
        "trace": (traces.deploy(WRONG, GOOD), "a.trace.json"),
        "bad": ({"parameters": BAD}, "bad-tier.parameters.json"),
        "bad-but-accepted": ({"parameters": GOOD}, "bad-tier.parameters.json"),
        "may-refuse": ("", "may-refuse.txt"),
        "no-form": ("", "no-1.0-form.txt"),
    }
    save(ORIGINAL, "template.json")
    for name in files:
        save(*contents[name])

    def convert(_):
        if converted is None:
            raise armnorm.Refusal([])
        return converted

    assert verdict_on(traces, folder, convert)[0] == verdict
