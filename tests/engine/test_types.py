"""The engine accepts a value after conversion exactly where it did before."""

import pytest

import armnorm
from tests.builders import as_arguments, nullable, template
from tests.generated_types import trials

pytestmark = pytest.mark.engine


def test_a_generated_type(engine, seed, record_property):
    for original, values in trials(seed):
        before = engine.deploy(original, as_arguments(values))
        after = engine.deploy(armnorm.convert(original), as_arguments(values))
        assert ("error" in after) == ("error" in before), (original, values, before.get("error"), after.get("error"))
        record_property("tally", "a value was rejected" if "error" in before else "a value was accepted")


def test_a_key_with_an_invisible_character_is_another_member(engine):
    original = template(parameters={"p": {"type": "object", "properties": {"size": nullable("int")}}})
    for each in (original, armnorm.convert(original)):
        assert "error" not in engine.deploy(each, as_arguments({"p": {"size\u200b": "large"}}))
        assert "error" in engine.deploy(each, as_arguments({"p": {"SIZE": "large"}}))


@pytest.mark.parametrize(("written", "is_required"), [("false", True), ("False", True), ("true", False)])
def test_nullable_may_be_text(engine, written, is_required):
    member = {"type": "int", "nullable": written}
    original = template(parameters={"p": {"type": "object", "properties": {"size": member}}})
    for each in (original, armnorm.convert(original)):
        assert "error" not in engine.deploy(each, as_arguments({"p": {"size": 1}}))
        assert ("error" in engine.deploy(each, as_arguments({"p": {}}))) is is_required
