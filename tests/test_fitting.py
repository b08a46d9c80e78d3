"""What is proven to fit a type. A wrong "yes" would lose a check."""

import itertools
import json

import pytest

from armnorm.analysis.fitting import fits
from armnorm.analysis.known_values import of_type
from armnorm.analysis.types import Types
from armnorm.functions import Unknown
from armnorm.template.normalizing import normalized
from tests.builders import INT, STRING, nullable, template
from tests.recorded_types import ROWS


def is_as_narrow(narrow, wide):
    return fits(of_type(narrow, narrow.is_nullable), wide)


def type_of(schema, definitions=None):
    return Types(normalized(template(definitions=definitions or {}, parameters={"p": schema}))).parameters["p"]


def record(sealed=False, **members):
    return {"type": "object", "properties": members} | ({"additionalProperties": False} if sealed else {})


def test_a_constant_fits_where_the_engine_accepts_it():
    for row in ROWS:
        is_provable = "validate" not in json.dumps(row)
        proven = fits(row["value"], type_of(row["type"], row.get("definitions")))
        assert proven == row["accepted"] or not (proven or is_provable), row


def test_a_narrower_type_accepts_no_more_than_the_wider_one():
    types = {json.dumps([row["type"], row.get("definitions")]) for row in ROWS if "validate" not in json.dumps(row)}
    built = {text: type_of(*json.loads(text)) for text in sorted(types)}
    values = [row["value"] for row in ROWS if row["accepted"] and is_ordinary(row["value"])]
    accepted = {text: {at for at, value in enumerate(values) if fits(value, each)} for text, each in built.items()}
    narrower = [pair for pair in itertools.permutations(built, 2) if is_as_narrow(built[pair[0]], built[pair[1]])]
    assert len(narrower) > 1000
    assert [pair for pair in narrower if not accepted[pair[0]] <= accepted[pair[1]]] == []


def is_ordinary(value):
    """It has no number past 64 bits, and no two keys that differ only in case."""
    has_twins = type(value) is dict and len(set(map(str.lower, value))) < len(value)
    return not has_twins and str(2**63) not in json.dumps(value)


@pytest.mark.parametrize(
    ("value", "schema", "proven"),
    [
        ({"a": 1, "b": Unknown()}, record(a=INT), True),
        ({"a": 1, "b": Unknown()}, record(sealed=True, a=INT), False),
        ({"a": Unknown()}, record(a=INT), False),
        ({"a": Unknown()}, record(a={"nullable": True}), True),
        ([Unknown()], {"type": "array", "minLength": 1}, True),
        (Unknown(), {"type": "object"}, False),
    ],
)
def test_a_value_that_is_known_in_part(value, schema, proven):
    assert fits(value, type_of(schema)) is proven


@pytest.mark.parametrize(
    ("narrow", "wide", "proven"),
    [
        (record(a=INT, b=STRING), record(a=INT), True),
        (record(a=INT), record(a=INT, b=nullable("string")), False),
        (record(sealed=True, a=INT), record(a=INT, b=nullable("string")), True),
        (STRING | {"allowedValues": ["ab"]}, STRING | {"maxLength": 2}, True),
        (nullable("int"), INT, False),
    ],
)
def test_narrowness(narrow, wide, proven):
    assert is_as_narrow(type_of(narrow), type_of(wide)) is proven


def test_recursive_types_of_two_levels():
    def tree(leaf):
        node = record(leaf=leaf, below={"type": "array", "items": {"$ref": "#/definitions/node"}})
        return type_of({"$ref": "#/definitions/node"}, {"node": node})

    assert is_as_narrow(tree(INT), tree(nullable("int")))
    assert not is_as_narrow(tree(nullable("int")), tree(INT))
