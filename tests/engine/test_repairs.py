"""A repaired template deploys as the original does."""

import pytest

import armnorm
from tests.builders import as_arguments
from tests.engine.traces import first_error
from tests.engine.verdicts import faults_of
from tests.repair_cases import REPAIRED

pytestmark = pytest.mark.engine
VALUES = {"t": "a}}b", "n": 5, "s": "hunter2", "o": {"size": "Standard_B2s", "list": [], "a": "given"}}


@pytest.mark.parametrize("name", REPAIRED)
def test_repair(engine, name):
    template, parameter_sets = REPAIRED[name][1], [{}, as_arguments(VALUES)]
    for parameters in parameter_sets:
        assert first_error(engine.deploy(template, parameters)) is None
    assert faults_of(engine, template, armnorm.convert(template, marketplace=True), parameter_sets) == []
