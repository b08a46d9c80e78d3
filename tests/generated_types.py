"""Types, and values that fit them or nearly do, from a seed. Only an engine says which are which."""

import copy
import re
from random import Random

from tests.builders import loop, module, template

_NAMES = ["a", "b", "name", "Size", "it's", "x.y", "é"]
_TEXTS = [
    "",
    "a",
    "A",
    "ab",
    "abc",
    "[a]",
    "{",
    "1",
    "true",
    "it's",
    "2020-01-02T03:04:05Z",
    "😀",
    "x.core.windows.net",
]
_NUMBERS = [-1, 0, 1, 2, 3, 2**31, 2**40]
_ODD = [None, True, 1, 1.5, 1.0, "a", "n", "[]", [], [None], [1], ["a"], {}, {"a": None}, {"a": 1}]
_OBJECT, _ARRAY = {"type": "object"}, {"type": "array"}


class Generator:
    """It keeps to what the engines of 2024 and of today agree on, so there is no `any` and no `validate`."""

    def __init__(self, seed):
        self.random, self.definitions = Random(seed), {}

    def chance(self, share):
        return self.random.random() < share

    def type(self, depth=0):
        makers = [self.string, self.number, lambda _: {"type": "bool"}]
        structured = [self.record, self.record, self.array, self.union]
        made = self.random.choice(makers if depth > 2 else makers + structured * (3 - depth))(depth)
        if self.chance(0.25):
            self.definitions[name := f"t{len(self.definitions)}"] = made
            looser = {"maxLength": 3} if "maxLength" in made and self.chance(0.5) else {}
            return {"$ref": f"#/definitions/{name}"} | looser
        return made

    def optional(self, depth):
        made = self.type(depth)
        return made | {"nullable": True} if self.chance(0.4) else made

    def item(self, depth):
        """The engine of 2024 tests a null against the allowed values, unless it is a member."""
        made = self.type(depth)
        return made | {"nullable": True} if self.chance(0.3) and "allowedValues" not in self.resolved(made) else made

    def resolved(self, schema):
        return self.definitions[schema["$ref"].rpartition("/")[2]] | schema if "$ref" in schema else schema

    def bounds(self, lowest, highest):
        return self.random.choice([{}, {}, {lowest: 1}, {highest: 2}, {lowest: 1, highest: 2}])

    def string(self, _):
        if self.chance(0.3):
            return {
                "type": "string",
                "allowedValues": self.random.sample([each for each in _TEXTS if each != "[a]"], 3),
            }
        return {"type": "string"} | self.bounds("minLength", "maxLength")

    def number(self, _):
        if self.chance(0.3):
            return {"type": "int", "allowedValues": self.random.sample(_NUMBERS, 3)}
        return {"type": "int"} | self.bounds("minValue", "maxValue")

    def record(self, depth):
        names = self.random.sample(_NAMES, self.random.randint(0, 3))
        members = {name: self.optional(depth + 1) for name in names}
        if names[1:] and self.chance(0.4):
            members[names[1]] = members[names[0]]
        return _OBJECT | {"properties": members} | self.rest(depth)

    def rest(self, depth):
        choice = self.random.choice([None, None, None, False, False, True, "typed"])
        return {} if choice is None else {"additionalProperties": self.type(depth + 1) if choice == "typed" else choice}

    def array(self, depth):
        if self.chance(0.15):
            return _ARRAY | {"allowedValues": self.random.choice([["a", 1, None], [["a"], []], [{"a": 1}]])}
        if self.chance(0.25):
            first = [self.item(depth + 1) for _ in range(self.random.randint(1, 2))]
            return _ARRAY | {"prefixItems": first, "items": self.random.choice([False, True, self.item(depth + 1)])}
        return _ARRAY | {"items": self.item(depth + 1)} | self.bounds("minLength", "maxLength")

    def union(self, depth):
        mapping = {}
        for tag in ("one", "Two"):
            mapping[tag] = variant = self.record(depth + 1)
            if self.chance(0.85):
                variant["properties"]["kind"] = {"type": "string", "allowedValues": [tag]}
        shared = self.record(depth + 1) if self.chance(0.3) else _OBJECT
        return shared | {"discriminator": {"propertyName": "kind", "mapping": mapping}}

    def value(self, schema):
        schema, choose = self.resolved(schema), self.random.choice
        if schema.get("nullable") and self.chance(0.3):
            return None
        if allowed := schema.get("allowedValues"):
            by_item = schema["type"] == "array" and type(allowed[0]) is not list
            return copy.deepcopy([choose(allowed)] if by_item else choose(allowed))
        if schema["type"] == "object":
            return self.members(schema)
        if schema["type"] == "array":
            rest = [schema["items"]] * choose([0, 1, 1, 2]) if type(schema.get("items")) is dict else []
            return [self.value(each) for each in schema.get("prefixItems", []) + rest]
        is_bounded = schema.keys() & {"minLength", "maxLength", "minValue", "maxValue"} and self.chance(0.8)
        texts, numbers = (["a", "ab", "😀"], [1, 2]) if is_bounded else (_TEXTS, _NUMBERS)
        return choose({"string": texts, "int": numbers, "bool": [True, False]}[schema["type"]])

    def members(self, schema):
        found = {}
        if union := schema.get("discriminator"):
            tag = self.random.choice(list(union["mapping"]))
            found = self.members(union["mapping"][tag]) | {"kind": tag}
        for name, member in schema.get("properties", {}).items():
            if (value := self.value(member)) is not None or self.chance(0.5):
                found[name.upper() if self.chance(0.1) and name not in found else name] = value
        if type(rest := schema.get("additionalProperties")) is dict and self.chance(0.7):
            found["extra"] = self.value(rest)
        return found

    def spoiled(self, value):
        """`value` with one change, somewhere."""
        choose = self.random.choice
        if type(value) not in (dict, list) or self.chance(0.1):
            return choose(_TEXTS if type(value) is str and self.chance(0.6) else _NUMBERS if self.chance(0.3) else _ODD)
        changed, keys = value.copy(), list(value if type(value) is dict else range(len(value)))
        if not keys or self.chance(0.2):
            return (
                [*changed, choose(_ODD)]
                if type(value) is list
                else {choose([*_NAMES[:2], "z"]): choose(_ODD)} | changed
            )
        key = choose(keys)
        if self.chance(0.2):
            del changed[key]
        else:
            changed[key] = self.spoiled(value[key])
        return changed

    def loosened(self, schema):
        """`schema`, with a rule or two dropped somewhere."""
        if type(schema) is list:
            return [self.loosened(each) for each in schema]
        if type(schema) is not dict or "type" not in (schema := self.resolved(schema)):
            return schema
        loose = {key: each for key, each in schema.items() if key != "$ref" and (key == "type" or self.chance(0.93))}
        for key in loose.keys() & {"items", "prefixItems", "additionalProperties"}:
            loose[key] = self.loosened(loose[key])
        if "properties" in loose:
            loose["properties"] = {
                name: self.loosened(each) | ({"nullable": True} if self.chance(0.07) else {})
                for name, each in loose["properties"].items()
                if self.chance(0.93)
            }
        return loose


def escaped(value):
    """As a template has to write it."""
    if type(value) is dict:
        return {key: escaped(each) for key, each in value.items()}
    if type(value) is list:
        return list(map(escaped, value))
    return "[" + value if type(value) is str and value[:1] + value[-1:] == "[]" else value


def _as_parameter(schema, value, _):
    return {"parameters": {"p": schema}}, {"p": value}


def _with_module(schema, argument, made):
    return {"m": module("m", template(definitions=made.definitions, parameters={"p": schema}), {"p": argument})}


def _as_argument(schema, value, made):
    resources = _with_module(schema, {"value": "[parameters('in').it]"}, made)
    return {"parameters": {"in": _OBJECT}, "resources": resources}, {"in": {"it": value}}


def _as_constant(schema, value, made):
    return {"resources": _with_module(schema, {"value": escaped(value)}, made)}, {}


def _from_a_similar_type(schema, value, made):
    holder = _ARRAY | {
        "nullable": True,
        "items": _OBJECT | {"properties": {"it": made.loosened(schema) | {"nullable": True}}},
    }
    resources = _with_module(
        schema, {"value": "[tryGet(coalesce(parameters('in'), createArray())[copyIndex()], 'it')]"}, made
    )
    resources["m"]["copy"] = loop("m", 1)
    return {"parameters": {"in": holder}, "resources": resources}, {"in": [{"it": value}]}


def _through_a_function(argument, result, value):
    declared = {"parameters": [argument | {"name": "x"}], "output": result | {"value": "[parameters('x').it]"}}
    if argument is not _OBJECT:
        declared["output"]["value"] = {}
    called = "[fn.f(parameters('in'))]" if argument is _OBJECT else "[fn.f(parameters('in').it)]"
    functions = [{"namespace": "fn", "members": {"f": declared}}]
    return {"parameters": {"in": _OBJECT}, "functions": functions, "variables": {"v": called}}, {"in": {"it": value}}


def _as_function_argument(schema, value, _):
    return _through_a_function(schema, _OBJECT, value)


def _as_function_result(schema, value, _):
    return _through_a_function(_OBJECT, schema, value)


def _spelled_out(value, read):
    """The outer two levels of `value` as JSON, with expressions for the rest."""
    if value is None:  # The engine takes a member that is an expression for present, even if it yields null.
        return None
    if type(value) is dict and read.count("[") < 2:
        quoted = {key: key.replace("'", "''") for key in value}
        return {key: _spelled_out(each, f"{read}['{quoted[key]}']") for key, each in value.items()}
    if type(value) is list and read.count("[") < 2:
        return [_spelled_out(each, f"{read}[{at}]") for at, each in enumerate(value)]
    return f"[{read}]"


def _as_output(schema, value, made):
    read = "parameters('in').it"
    # The engine of 2024 takes an expression for text where it looks for a tag or an allowed item.
    is_plain = not re.search("'discriminator'|'array', 'allowedValues'", repr([schema, made.definitions]))
    written = {"value": _spelled_out(value, read) if is_plain and made.chance(0.7) else f"[{read}]"}
    if type(value) is list and "prefixItems" not in (whole := made.resolved(schema)) and "items" in whole:
        written = made.random.choice(
            [written, {"copy": {"count": f"[length({read})]", "input": f"[{read}[copyIndex()]]"}}]
        )
    body = {"parameters": {"in": _OBJECT}, "outputs": {"o": schema | written}}
    if made.chance(0.5):
        passed = {"in": {"value": "[parameters('in')]"}}
        body = {
            "parameters": {"in": _OBJECT},
            "resources": {"m": module("m", template(definitions=made.definitions, **body), passed)},
        }
    return body, {"in": {"it": value}}


_PLACES = [
    _as_parameter,
    _as_argument,
    _as_constant,
    _from_a_similar_type,
    _as_function_argument,
    _as_function_result,
    _as_output,
]


def trials(seed):
    """One type, with four values: each as a template and its parameter values. The places take turns."""
    made = Generator(seed)
    schema = made.item(0)
    for number in range(4):
        value = made.value(schema)
        sections, values = _PLACES[seed % len(_PLACES)](schema, made.spoiled(value) if number % 2 else value, made)
        yield template(definitions=made.definitions, **sections), values
