"""The pieces that a check is made of. They are text, because checks are large and most are never read again."""

import re
from typing import Any, NamedTuple

from armnorm.expressions.nodes import Access, Call, Expr, is_call, map_children
from armnorm.expressions.syntax import parse, quoted
from armnorm.reading.source import dump

# Microsoft documents a limit of 24,576 characters. The rest is room for decoding a parameter, which comes later.
_LONGEST = 18_000

# No function tells a value's kind, but the first character of its JSON does. arm-ttk needs brackets in pairs.
_FIRST_CHARACTERS = {"string": '"', "int": "-0123456789", "bool": "tf", "object": "{}", "array": "[]"}
# arm-ttk blocks the hosts of the public cloud, `resourceGroup().location` and `listKeys(`, even inside a string.
_BLOCKED = r"(?i)\.(?=(?:net|com|io)(?![a-z]{3}))|(?<=\(\))\.(?=location)|l(?=ist\w*\s*\()"
_TRIPS_ARM_TTK = _BLOCKED + r"|[][{}]"  # It also counts the brackets.
_JSON_STRING = r'"(?:[^"\\]|\\.)*"'


class Place(NamedTuple):
    """The expression that yields a value, and what a message calls it."""

    value: str
    name: str  # with a placeholder for each of the keys
    keys: tuple[str, ...] = ()
    depth: int = 0  # how many lambdas are around it

    def member(self, name: str) -> "Place":
        return self._replace(value=f"tryGet({self.value}, {literal(name)})", name=f"{self.name}.{in_message(name)}")

    def item(self, position: int) -> "Place":
        return self._replace(value=f"tryGet({self.value}, {position})", name=f"{self.name}[{position}]")

    def any_item(self, value: str) -> "Place":
        return Place(value, f"{self.name}[*]", self.keys, self.depth + 1)

    def any_member(self, value: str, key: str | None) -> "Place":
        """`key` yields its name, if that may be shown."""
        if key is None:
            return Place(value, f"{self.name}.*", self.keys, self.depth + 1)
        return Place(value, f"{self.name}.{{{len(self.keys)}}}", (*self.keys, key), self.depth + 1)

    def variable(self, stem: str) -> tuple[str, str]:
        """A lambda variable that hides no other: its quoted name, and the expression that reads it."""
        name = f"'{stem}{self.depth or ''}'"
        return name, f"lambdaVariables({name})"

    def message(self, ending: str) -> str:
        text = self.name + ending
        return f"format({quoted(text)}, {', '.join(self.keys)})" if self.keys else quoted(text)

    def demand(self, test: str, complaint: str) -> str:
        return f"if({test}, 'ok', fail({self.message(complaint)}))"


def in_message(name: str) -> str:
    """A name in a message need not be exact, and `format` takes it as it is."""
    return name if name.isalnum() else re.sub(_TRIPS_ARM_TTK, "_", name)


def is_kind(value: str, kind: str, or_null: bool = False) -> str:
    """Here any number is an `int`."""
    return f"contains('{_FIRST_CHARACTERS[kind]}{'n' * or_null}', substring(string(createArray({value})), 1, 1))"


def is_int(value: str, or_null: bool, is_public: bool) -> str:
    """`add` fails past 64 bits, but quotes the number. Otherwise: 18 digits always fit, and 19 do up to the limit."""
    is_whole = f"equals(length(split(string(createArray({value})), createArray('.', 'E'))), 1)"
    number = f"coalesce({value}, 0)" if or_null else value
    if is_public:
        is_small = f"equals(add({number}, 0), {number})"
    else:
        digits = f"replace(string({number}), '-', '')"
        limit = f"if(contains(string({number}), '-'), '{2**63}', '{2**63 - 1}')"
        is_small = f"lessOrEquals(length({digits}), if(lessOrEquals({digits}, {limit}), 19, 18))"
    return f"and({is_kind(value, 'int', or_null)}, {is_whole}, {is_small})"


def has_key(value: str, key: str) -> str:
    """Types compare keys in upper case. `tryGet` and `contains` also ignore invisible characters in them."""
    return f"contains(map(objectKeys({value}), lambda('k', toUpper(lambdaVariables('k')))), toUpper({key}))"


def is_among(value: str, allowed: list[Any]) -> str:
    return f"contains(createArray({', '.join(map(literal, allowed))}), {value})"


def inside(before: str, tests: list[str], after: str) -> list[str]:
    """Puts the tests between two pieces of text: all at once, or in as many lots as ARM's limit asks for."""
    lots: list[list[str]] = []
    room = 0
    for test in tests:
        if len(test) > room:
            lots.append([])
            room = _LONGEST - len(before) - len(after)
        lots[-1].append(test)
        room -= len(test) + 2
    return [before + (f"createArray({', '.join(lot)})" if lot[1:] else lot[0]) + after for lot in lots]


def for_each(items: str, variable: str, tests: list[str]) -> list[str]:
    return inside(f"map({items}, lambda({variable}, ", tests, "))")


def only_if(condition: str, tests: list[str]) -> list[str]:
    return inside(f"if({condition}, ", tests, ", 'ok')")


def unless_null(value: str, tests: list[str]) -> list[str]:
    return inside(f"if(equals({value}, null()), 'ok', ", tests, ")")


def literal(value: Any) -> str:
    if type(value) is str and (value.isalnum() or not re.search(_TRIPS_ARM_TTK, value)):
        return quoted(value)
    if value is None or type(value) is bool:
        return f"{dump(value).decode()}()"
    if type(value) is int and abs(value) < 2**31:
        return str(value)
    return f"json({quoted(re.sub(_JSON_STRING, _escaped, dump(value).decode()))})"


def respelled(node: Expr) -> Expr:
    """The same expression, for outside `parameters`. arm-ttk lets only that section name a host or the location."""
    if type(node) is str:
        return parse(f"[{literal(node)}]") if re.search(_BLOCKED, node) else node
    if type(node) is Access and type(node.base) is Call and str(node.key).lower() == "location" and not node.base.args:
        return Access(node.base, node.key, dotted=False)
    if type(node) is Access and node.dotted:
        return Access(respelled(node.base), node.key, dotted=True)
    return node if is_call(node, "variables") or is_call(node, "parameters") else map_children(node, respelled)


def _escaped(string: re.Match[str]) -> str:
    return re.sub(_TRIPS_ARM_TTK, lambda found: f"\\u{ord(found[0]):04x}", string[0])
