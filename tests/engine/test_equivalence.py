"""Deploys each case before and after conversion, and compares what Azure would have been asked."""

import pytest
from hypothesis import Phase, given, settings

import armnorm
from tests.builders import as_arguments
from tests.cases import deployable_cases
from tests.engine.compare import faults_of, first_error
from tests.folders import must_be_refused, parameter_sets_in, template_in
from tests.generator import deployments

pytestmark = pytest.mark.engine
CASES = deployable_cases()


@pytest.mark.parametrize("name", CASES)
def test_snapshot_case(engine, name):
    case = CASES[name]
    parameter_sets = list(map(as_arguments, case.parameter_sets))
    for parameters in parameter_sets:
        assert first_error(engine.deploy(case.template, parameters)) is None
    assert faults_of(engine, case.template, armnorm.convert(case.template, **case.options), parameter_sets) == []


def test_folder(engine, case_folder):
    original = template_in(case_folder)
    if must_be_refused(case_folder):
        with pytest.raises(armnorm.Refusal):
            armnorm.convert(original)
    else:
        assert faults_of(engine, original, armnorm.convert(original), parameter_sets_in(case_folder)) == []


def test_generated(engine, pytestconfig):
    accepted = []

    @settings(max_examples=pytestconfig.getoption("generated"), phases=[Phase.generate])
    @given(deployments())
    def deploys_the_same(deployment):
        original, parameter_sets = deployment
        valid = [parameters for parameters in parameter_sets if not first_error(engine.deploy(original, parameters))]
        assert faults_of(engine, original, armnorm.convert(original), valid) == []
        accepted.append(len(valid))

    deploys_the_same()
    print(f"{len(accepted)} templates; the original deploys with {sum(accepted)} of {3 * len(accepted)} parameter sets")
    assert sum(accepted) > 2 * len(accepted)
