"""Two converted templates, or a template and a wrong conversion, whose only difference is what a type admits."""

import pytest

import armnorm
from tests.builders import INT, STRING, as_arguments, function, functions, module, reader, template

OPTIONAL = {"nullable": True}
WIDE_AND_NARROW = {
    "bound": (INT | {"maxValue": 9}, INT | {"maxValue": 5}),
    "new bound": (INT, INT | {"minValue": 0}),
    "length": (STRING | {"maxLength": 90}, STRING | {"maxLength": 50}),
    "allowed values": (STRING | {"allowedValues": ["a", "b"]}, STRING | {"allowedValues": ["a"]}),
}


def record(**members):
    return {"type": "object", "properties": members}


def array(item):
    return {"type": "array", "items": item}


def union(**variants):
    mapping = {tag: record(kind=STRING | {"allowedValues": [tag]}, **members) for tag, members in variants.items()}
    return {"type": "object", "discriminator": {"propertyName": "kind", "mapping": mapping}}


PLACES = {
    "optional member": lambda inner, _: record(a=STRING, n=inner | OPTIONAL),
    "member of a nullable parameter": lambda inner, _: record(n=inner | OPTIONAL) | OPTIONAL,
    "item": lambda inner, _: array(inner),
    "dictionary value": lambda inner, _: {"type": "object", "additionalProperties": inner},
    "deep": lambda inner, _: record(a=record(b=array(record(n=inner | OPTIONAL)) | OPTIONAL) | OPTIONAL),
    "variant": lambda inner, narrow: union(x={"n": narrow | OPTIONAL}, y={"n": inner | OPTIONAL}),
}


def at_the_root(declared):
    return template({"r": reader(v="[parameters('p')]")}, parameters={"p": declared})


def in_a_module(declared):
    call = module("m", at_the_root(declared), as_arguments({"p": "[parameters('p')]"}))
    return template({"m": call}, parameters={"p": {"type": declared["type"]}})


def assert_only_one_way_narrows(wide, narrow):
    old, new = armnorm.convert(wide), armnorm.convert(narrow)
    assert ("narrowed", "p") in [(each.change, each.name) for each in armnorm.diff(old, new).changes]
    assert armnorm.diff(new, old)[:2] == ([], [])
    for before, after in ((old, new), (new, old), (wide, new)):
        assert armnorm.verify(before, after).verdict != "equivalent"
    assert armnorm.verify(wide, old).verdict == armnorm.verify(narrow, new).verdict == "equivalent"


@pytest.mark.parametrize("level", [at_the_root, in_a_module])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("rule", WIDE_AND_NARROW)
def test_a_narrowed_rule_shows(rule, place, level):
    wide, narrow = (level(PLACES[place](each, WIDE_AND_NARROW[rule][1])) for each in WIDE_AND_NARROW[rule])
    assert_only_one_way_narrows(wide, narrow)
    assert armnorm.verify(narrow, armnorm.convert(wide)).verdict != "equivalent"


@pytest.mark.parametrize("level", [at_the_root, in_a_module])
@pytest.mark.parametrize(
    "narrow",
    [record(a=STRING, b=STRING), record(a=STRING, b=STRING | OPTIONAL) | {"additionalProperties": False}],
    ids=["required", "sealed"],
)
def test_a_narrowed_object_shows(narrow, level):
    assert_only_one_way_narrows(level(record(a=STRING, b=STRING | OPTIONAL)), level(narrow))


@pytest.mark.parametrize(
    "call",
    [
        "fn.same(if(startsWith(environment().name, 'us'), parameters('p').a, parameters('p').b))",
        "fn.same(if(empty(parameters('p').codes), 'rg', parameters('p').codes.group))",
        "map(parameters('p').names, lambda('name', fn.same(lambdaVariables('name'))))",
    ],
)
def test_a_check_that_stands_for_the_type_of_an_argument_is_no_doubt(call):
    declared = {
        "parameters": {"p": {"type": "object"}},
        "functions": functions(same=function("[parameters('a')]", "a")),
    }
    assert armnorm.verify(template({"r": reader(v=f"[{call}]")}, **declared)).verdict == "equivalent"
