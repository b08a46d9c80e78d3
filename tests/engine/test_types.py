"""The engine accepts a value after conversion exactly where it did before."""

import pytest

import armnorm
from tests.builders import as_arguments
from tests.generated_types import trials

pytestmark = pytest.mark.engine


def test_a_generated_type(engine, seed, record_property):
    for original, values in trials(seed):
        before = engine.deploy(original, as_arguments(values))
        after = engine.deploy(armnorm.convert(original), as_arguments(values))
        assert ("error" in after) == ("error" in before), (original, values, before.get("error"), after.get("error"))
        record_property("tally", "a value was rejected" if "error" in before else "a value was accepted")
