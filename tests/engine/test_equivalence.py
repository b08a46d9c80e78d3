"""Deploys each case before and after conversion, and compares what Azure would have been asked."""

import pytest

import armnorm
from tests.builders import as_arguments
from tests.cases import deployable_cases
from tests.engine.form import form_faults
from tests.engine.traces import first_error
from tests.engine.verdicts import PASSES, faults_of, faults_with, verdict_on
from tests.generator import deployment

pytestmark = pytest.mark.engine
CASES = deployable_cases()


@pytest.mark.parametrize("name", CASES)
def test_snapshot_case(engine, convert, name):
    case = CASES[name]
    parameter_sets = list(map(as_arguments, case.parameter_sets))
    for parameters in parameter_sets:
        assert first_error(engine.deploy(case.template, parameters)) is None
    assert faults_of(engine, case.template, convert(case.template, **case.options), parameter_sets) == []


def test_folder(engine, convert, case_folder, record_property):
    verdict, reasons = verdict_on(engine, case_folder, convert)
    assert verdict in PASSES, "\n".join([verdict, *map(str, reasons)])
    record_property("tally", f"the verdict is {verdict}")


def test_generated(engine, convert, seed, record_property):
    original, parameter_sets, _ = generated = deployment(seed)
    try:
        converted = convert(original)
    except armnorm.Refusal as refusal:
        assert generated.may_be_refused
        assert {found.code for found in refusal.diagnostics if found.severity == "error"} == {"ARM110"}
        record_property("tally", "a generated template is refused for a namesake in a tenant")
        return
    assert form_faults(original, converted) == []
    record_property("tally", "a generated template converts")
    for parameters in parameter_sets:
        if first_error(expected := engine.deploy(original, parameters)):
            record_property("tally", "the original rejects a generated parameter set")
        else:
            assert faults_with(engine, original, converted, parameters, expected) == []
            record_property("tally", "a generated parameter set deploys the same")


def test_most_generated_originals_deploy(engine):
    """Or `test_generated` would compare nothing."""
    errors = [first_error(engine.deploy(each.template, each.parameter_sets[0])) for each in map(deployment, range(20))]
    assert errors.count(None) >= 18
