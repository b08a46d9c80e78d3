"""A repaired template deploys as the original does."""

import json

import pytest

import armnorm
from tests.blank_default_cases import BLANKED, packed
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


@pytest.mark.parametrize("name", BLANKED)
def test_blank_default(engine, name, tmp_path):
    files, accepted, rejected = BLANKED[name]
    template, shipped = json.loads(files["mainTemplate.json"]), packed(files, tmp_path)[1]
    given = [{}, *({"p": value} for value in (None, *accepted))]
    assert faults_of(engine, template, shipped, [as_arguments({"location": "westus"} | each) for each in given]) == []
    for arguments in (as_arguments({"p": value}) for value in rejected):
        assert first_error(engine.deploy(template, arguments))
        assert first_error(engine.deploy(shipped, arguments))
