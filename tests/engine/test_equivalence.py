"""Deploys each case before and after conversion, and compares what Azure would have been asked."""

import pytest
from hypothesis import Phase, given, settings

from tests.builders import as_arguments
from tests.cases import deployable_cases
from tests.engine.traces import first_error
from tests.engine.verdicts import PASSES, faults_of, verdict_on
from tests.generator import deployments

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


def test_generated(engine, convert, pytestconfig):
    accepted = []

    @settings(max_examples=pytestconfig.getoption("generated"), phases=[Phase.generate])
    @given(deployments())
    def deploys_the_same(deployment):
        original, parameter_sets = deployment
        valid = [parameters for parameters in parameter_sets if not first_error(engine.deploy(original, parameters))]
        assert faults_of(engine, original, convert(original), valid) == []
        accepted.append(len(valid))

    deploys_the_same()
    print(f"{len(accepted)} templates; the original deploys with {sum(accepted)} of {3 * len(accepted)} parameter sets")
    assert sum(accepted) > 2 * len(accepted)
