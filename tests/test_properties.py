"""Seeded property tests."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

import armnorm
from armnorm.template.structure import with_value
from tests.builders import function, functions, output, site, template
from tests.cases import all_cases
from tests.generator import deployments
from tests.mutations import places

names = st.from_regex(r"[a-zé_$][a-z0-9_$]{0,4}", fullmatch=True).map(lambda name: f"x{name}")
literals = st.text(st.sampled_from("a '[](),.\n\0é"), max_size=6).map(lambda text: "'" + text.replace("'", "''") + "'")


def calls(operands):
    accessors = st.lists(names.map(".{}".format) | operands.map("[{}]".format), max_size=2).map("".join)
    called = st.sampled_from(["concat", "createObject", "coalesce", "resourceGroup", "uniqueString"])
    return st.builds("{}({}){}".format, called, st.lists(operands, max_size=3).map(", ".join), accessors)


expressions = st.recursive(literals | st.integers(-(2**63), 2**63 - 1).map(str), calls, max_leaves=12)
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    "",
    "x",
    "[",
    "[]",
    "[f()]",
    "[reference()]",
    "[copyIndex()]",
    "#/",
    [],
    [1],
    [{}],
    {},
    {"a": 1},
]
CASES = [case for _, case in all_cases().values()]


@st.composite
def mutated_templates(draw):
    """A case's template with a change or two, and the case's parameters."""
    result = (case := draw(st.sampled_from(CASES))).template
    for _ in range(draw(st.integers(1, 2))):
        found = list(places(result))[1:]
        path, value = draw(st.sampled_from(found))
        choices = [*ODD_VALUES, draw(st.sampled_from(found))[1]]
        if isinstance(value, dict) and value:
            choices.append(dict(list(value.items())[1:]))
        if isinstance(value, str):
            cut = draw(st.integers(0, len(value)))
            choices += [value[:cut] + value[cut + 1 :], value.upper()] * 4
        result = with_value(result, path, draw(st.sampled_from(choices)))
    return result, (case.parameter_sets or [{}])[0]


@given(expressions)
def test_expressions_survive_parsing_and_printing(text):
    """Inlining the identity function makes armnorm parse the argument and print it again."""
    identity = functions(same=function("[parameters('p')]", "p"))
    original = template(functions=identity, outputs={"o": output(f"[fn.same(createArray({text}))]")})
    converted = armnorm.convert(original, allow=["no-checks"])
    assert converted["outputs"]["o"]["value"] == f"[createArray({text})]"


@settings(max_examples=300)
@given(mutated_templates())
def test_a_mutated_template_is_converted_or_refused(mutation):
    mutant, _ = mutation
    try:
        converted = armnorm.convert(mutant)
    except armnorm.Refusal as refusal:
        assert any(found.severity == "error" and found.hint for found in refusal.diagnostics)
        return
    # A module whose type was mutated has become data.
    errors = [found for found in armnorm.check(converted).diagnostics if found.severity == "error"]
    assert [found for found in errors if "as data" not in found.message] == []
    assert armnorm.convert(converted) == converted


@settings(max_examples=200)
@given(mutated_templates())
def test_verify_tells_a_mutated_template_from_one_that_deploys_more(mutation):
    mutant, parameters = mutation
    with suppress(armnorm.Refusal):
        armnorm.expand(mutant, parameters)
        converted = armnorm.convert(mutant)
        with_more = converted | {"resources": [*(converted.get("resources") or ()), site("one-more")]}
        assert armnorm.verify(mutant, mutant, parameters).verdict != "different"
        assert armnorm.verify(mutant, with_more, parameters).verdict != "equivalent"


@settings(max_examples=25)
@given(deployments())
def test_a_generated_template_converts_to_an_equivalent_fixed_point(deployment):
    original, parameter_sets = deployment
    converted = armnorm.convert(original)
    assert json.dumps(armnorm.convert(converted)) == json.dumps(converted)
    assert armnorm.verify(original, converted, parameter_sets).verdict != "different"
