"""Text to nodes and back."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import TypeGuard

from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from armnorm.expressions.nodes import Access, Call, Expr, children, new_node

# A call with no argument or one plain string, such as parameters('name'), is one token: most calls are.
_TOKEN = re.compile(
    r"[),\[\]]"
    r"|'[^']*+(?:''[^']*+)*+'"
    r"|[+-]?[0-9]++"
    r"|\.\s*+(?![0-9])[\w$]++"
    r"|[\w$]++(?:\((?:'[^']*+')?\)|(?:\s*+\.\s*+[\w$]++)?\s*+\()?"
    r"|\S"
)

_PARAMETER_TOKEN = re.compile(r"(parameters\((?<![\w$.]parameters\()'(\w[^']*)'\))")

# Function names ignore case. Spelling these one way lets the rest of the code compare with ==.
SPELLING = {
    name.lower(): name
    for name in """
        add and array base64 coalesce concat contains copyIndex createArray createObject deployment empty equals
        extensionResourceId extensions externalInputs false filter flatten format greater guid if int join json lambda
        lambdaVariables length less listKeys listOutputsWithSecureValues managementGroup map newGuid not null or
        parameters range reference references replace resourceGroup resourceId resourceInfo split string sub
        subscription subscriptionResourceId substring take tenant tenantResourceId toLower toObject toUpper trim true
        tryGet union uniqueString utcNow variables
    """.split()  # noqa: SIM905
}

_CACHE_SIZE = 50_000
_TAKING_IDS = frozenset({"reference", "listKeys", "extensionResourceId", "resourceId"})
_parsed: dict[str, Expr] = {}
_good_shapes: set[str] = set()


def is_expression(value: object) -> TypeGuard[str]:
    return type(value) is str and value[:1] == "[" and value[-1] == "]" and value[1] != "["


def parse(text: str) -> Expr:
    """Parses `"[...]"`. Raises `Problem` if it is malformed or past a limit."""
    node = _parsed.get(text)
    if node is None:
        node = _remember(text, _parse(text))
    return node


def all_well_formed(texts: list[str]) -> bool:
    """A quick answer for many expressions: those that differ only in their strings are parsed once for all."""
    joined = "\0".join([*texts, ""])
    shapes = "''".join(joined.split("'")[::2]).split("\0")[:-1]  # A string that is left open swallows a separator.
    if not len(shapes) == joined.count("\0") == len(texts) or max(map(len, texts), default=0) > MAX_EXPRESSION_LENGTH:
        return False
    if len(_good_shapes) >= _CACHE_SIZE:
        _good_shapes.clear()
    try:
        for shape, text in zip(shapes, texts, strict=True):
            if shape not in _good_shapes:
                parse(text)
                _good_shapes.add(shape)
    except Problem:
        return False
    return True


def replace_parameter_tokens(text: str, replacements: Mapping[str, str], seen: set[str]) -> str | None:
    """Swaps each `parameters('name')` for the text under its lower-case name, and adds that name to `seen`.

    This is the commonest rewrite by far, and needs no tree: in well-formed text the call is one token, and cannot be
    part of a string, because no word may follow a closing quote. None if `parameters` is called in any other form.
    """
    pieces = _PARAMETER_TOKEN.split(text)  # What comes before, the call, its name, and so on.
    if len(pieces) // 3 != text.lower().count("parameters"):
        return None
    seen.update(names := list(map(str.lower, pieces[2::3])))
    del pieces[2::3]
    pieces[1::2] = map(replacements.get, names, pieces[1::2])
    return "".join(pieces)


@lru_cache(maxsize=_CACHE_SIZE)
def unparse(node: Expr) -> str:
    """Prints `"[...]"`, spaced as Bicep spaces it."""
    text = f"[{_print(node)}]"
    _remember(text, node)
    return text


def _remember(text: str, node: Expr) -> Expr:
    if len(_parsed) >= _CACHE_SIZE:
        _parsed.clear()
    _parsed[text] = node
    return node


def _print(node: Expr) -> str:
    if type(node) is Call:
        text, print_argument = "", _print_repeated if node[0] in _TAKING_IDS else _print
        for arg in node[1]:  # Half of all nodes are plain strings, so they get no call of their own.
            text += f", '{arg}'" if type(arg) is str and "'" not in arg else ", " + print_argument(arg)
        return f"{node[0]}({text[2:]})"
    if type(node) is str:
        return "'" + node.replace("'", "''") + "'"
    if type(node) is Access:
        # Only a call takes accessors, and inlining can put a literal there.
        base = _print(node.base if isinstance(node.base, tuple) else Call("coalesce", (node.base,)))
        return f"{base}.{node.key}" if node.dotted else f"{base}[{_print(node.key)}]"
    return str(node)


_print_repeated = lru_cache(maxsize=256)(_print)  # Each read of a resource repeats its id, which can be long.


@lru_cache(maxsize=_CACHE_SIZE)
def _operand(token: str) -> Expr | None:
    """A literal or a one-token call. For `name(`, the call without its arguments."""
    if token[0] == "'":
        return token[1:-1].replace("''", "'") if len(token) > 1 else None
    name, bracket, rest = token.partition("(")
    if bracket and name:
        name = "".join(name.split())
        return Call(SPELLING.get(name.lower(), name), (rest[1:-2],) if len(rest) > 1 else ())
    return int(token) if token[-1] in "0123456789" and token[0] in "+-0123456789" and len(token) <= 20 else None


def _parse(text: str) -> Expr:
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise Problem("ARM005", f"the expression is longer than {MAX_EXPRESSION_LENGTH:,} characters")
    tokens = _TOKEN.findall(text, 1, len(text) - 1)
    node: Expr | None = None  # None while a value is expected
    name = ""  # the open call, or "["
    items: list[Expr] = []  # its arguments, or the indexed value
    outer: list[tuple[str, list[Expr]]] = []
    for number, token in enumerate(tokens):
        if node is None:
            node = _operand(token)
            if node is None:
                if token != ")" or items or not name:
                    raise _malformed(text, number, "a closing quote" if token == "'" else "a value")
                node = Call(name, ())
                name, items = outer.pop()
            elif token[-1] == "(" and type(node) is Call:
                outer.append((name, items))
                name, items, node = node.name, [], None
        elif token == "," and name and name != "[":
            items.append(node)
            node = None
        elif token == ")" and name and name != "[":
            node = new_node(Call, (name, (*items, node)))
            name, items = outer.pop()
        elif token[0] == "." and len(token) > 1 and isinstance(node, tuple):
            node = new_node(Access, (node, token[1:].lstrip(), True))
        elif token == "[" and isinstance(node, tuple):
            outer.append((name, items))
            name, items, node = "[", [node], None
        elif token == "]" and name == "[":
            node = Access(items[0], node, False)
            name, items = outer.pop()
        else:
            raise _malformed(text, number, _closer(name))
    if node is None or name:
        raise _malformed(text, len(tokens), "a value" if node is None else _closer(name))
    if len(tokens) > MAX_EXPRESSION_DEPTH and depth_of(node) > MAX_EXPRESSION_DEPTH:
        raise Problem("ARM005", f"the expression is nested more than {MAX_EXPRESSION_DEPTH} deep")
    return node


def depth_of(node: Expr) -> int:
    depth, layer = 0, [node]
    while layer := [child for parent in layer for child in children(parent)]:
        depth += 1
    return depth


def _closer(name: str) -> str:
    return "the end" if not name else "']'" if name == "[" else "',' or ')'"


def _malformed(text: str, token_number: int, expected: str) -> Problem:
    # The text may hold a secret, so the message gives a position and no excerpt.
    token = next(islice(_TOKEN.finditer(text, 1, len(text) - 1), token_number, None), None)
    position = token.start() + 1 if token else len(text)
    return Problem("ARM201", f"malformed expression: expected {expected} at its character {position}")
