"""The engine accepts a value after conversion exactly where it did before."""

import copy

import pytest

import armnorm
from tests.builders import INT, as_arguments, nullable, template
from tests.cases.checks import OBJECT
from tests.generated_types import trials

pytestmark = pytest.mark.engine

HAS_NO_VALUE = "Either 'value' or 'copy' property must be specified"


def verdicts(engine, original, **values):
    """Whether the engine deploys the original, and whether it deploys the result."""
    return ["error" not in engine.deploy(each, as_arguments(values)) for each in (original, armnorm.convert(original))]


def with_null_outputs_computed(level):
    """Each output that is the literal `null` becomes `[null()]`, also in modules."""
    level = copy.deepcopy(level)
    for each in (level, *(resource["properties"]["template"] for resource in level["resources"].values())):
        for output in each.get("outputs", {}).values():
            if output.get("value", "") is None:
                output["value"] = "[null()]"
    return level


def test_a_generated_type(engine, seed, record_property):
    for original, values in trials(seed):
        before = engine.deploy(original, as_arguments(values))
        if HAS_NO_VALUE in str(before.get("error")):  # The next test says why.
            record_property("tally", "the original was asked again, with [null()] for a null array output")
            before = engine.deploy(with_null_outputs_computed(original), as_arguments(values))
        after = engine.deploy(armnorm.convert(original), as_arguments(values))
        assert ("error" in after) == ("error" in before), (original, values, before.get("error"), after.get("error"))
        record_property("tally", "a value was rejected" if "error" in before else "a value was accepted")


def test_a_null_array_output_deploys_although_the_engine_of_2024_takes_it_for_missing(engine):
    """Bicep writes this for `output o array? = null`, and today's engine is recorded to take null for such an output.

    The record does not say how the null was spelled, so to reject it could be to reject a valid template.
    """
    original = template(outputs={"o": nullable("array") | {"value": None}})
    assert HAS_NO_VALUE in engine.deploy(original, {})["error"]
    assert verdicts(engine, original) == [False, True]
    assert verdicts(engine, with_null_outputs_computed(original)) == [True, True]


@pytest.mark.parametrize("member", [INT, nullable("int"), INT | {"maxValue": 2**63 - 1}], ids=str)
@pytest.mark.parametrize("number", [0, -1, 10**18, 2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 10**19, 10**20, -(10**30)])
@pytest.mark.parametrize("kind", ["object", "secureObject"])
def test_an_integer_has_64_bits(engine, member, number, kind):
    original = template(parameters={"p": {"type": kind, "properties": {"size": member}}})
    assert verdicts(engine, original, p={"size": number}) == [-(2**63) <= number < 2**63] * 2
    result = engine.deploy(armnorm.convert(original), as_arguments({"p": {"size": number}}))
    assert kind == "object" or str(number) not in result.get("error", "")


@pytest.mark.parametrize(
    ("name", "key", "is_same"),
    [
        ("size", "SIZE", True),
        ("\xe9", "\xc9", True),
        ("\u03c3", "\u03c2", True),  # two forms of sigma
        ("size", "size\u200b", False),
        ("\xe9", "e\u0301", False),
        ("k", "\u212a", False),  # the sign for kelvin
        ("s", "\u017f", False),  # a long s
    ],
    ids=ascii,
)
def test_only_case_is_ignored_in_the_name_of_a_member(engine, name, key, is_same):
    required, optional = (
        template(parameters={"p": OBJECT | {"properties": {name: each}}}) for each in (INT, nullable("int"))
    )
    assert verdicts(engine, required, p={key: 1}) == [is_same] * 2
    assert verdicts(engine, optional, p={key: "large"}) == [not is_same] * 2


def test_a_key_with_an_invisible_character_is_no_tag(engine):
    union = OBJECT | {"discriminator": {"propertyName": "kind", "mapping": {"a": OBJECT}}}
    assert verdicts(engine, template(parameters={"p": union}), p={"KIND": "a"}) == [True, True]
    assert verdicts(engine, template(parameters={"p": union}), p={"kind\u200b": "a"}) == [False, False]


def test_a_check_runs_in_a_level_that_has_no_variable_to_spare(engine):
    original = template(
        parameters={"p": {"type": "array", "items": INT}}, variables={f"v{at}": at for at in range(512)}
    )
    assert verdicts(engine, original, p=[1]) == [True, True]
    assert verdicts(engine, original, p=["1"]) == [False, False]


@pytest.mark.parametrize(("written", "is_required"), [("false", True), ("False", True), ("true", False)])
def test_nullable_may_be_text(engine, written, is_required):
    member = {"type": "int", "nullable": written}
    original = template(parameters={"p": {"type": "object", "properties": {"size": member}}})
    for each in (original, armnorm.convert(original)):
        assert "error" not in engine.deploy(each, as_arguments({"p": {"size": 1}}))
        assert ("error" in engine.deploy(each, as_arguments({"p": {}}))) is is_required
