"""Deploys generated module calls before and after `--prune`."""

import pytest

import armnorm
from tests.engine.form import form_faults
from tests.engine.traces import first_error
from tests.engine.verdicts import faults_with
from tests.module_calls import generated

pytestmark = pytest.mark.engine


def test_generated_calls(engine, seed, record_property):
    original, parameter_sets = generated(seed)
    pruned = armnorm.convert(original, prune=True)
    assert form_faults(original, pruned) == []
    assert armnorm.convert(pruned, prune=True) == pruned
    for parameters in parameter_sets:
        expected = engine.deploy(original, parameters)
        assert faults_with(engine, original, pruned, parameters, expected) == []
        outcome = "fails before and after" if first_error(expected) else "deploys the same after"
        record_property("tally", f"a generated module call {outcome} pruning")
