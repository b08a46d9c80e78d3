"""String expressions as sequences of pieces: literal text, and whatever is computed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from armnorm.expressions.nodes import Call, Expr, call, get, is_call, new_node

_HASH_LENGTH, _OF_A_HASH = 13, "\0"  # uniqueString() gives letters and digits only.
_FORMAT_ITEM = re.compile(r"(\{\{|\}\}|\{([0-9]{1,4})([,:][^{}/]*)?\}|[^{}]+|.)", re.DOTALL)


class Hole(NamedTuple):
    """A computed piece, with what follows its number in a `format` item."""

    node: Expr
    style: str = ""


Piece: TypeAlias = str | Hole


def pieces_of(node: Expr) -> list[Piece]:
    """The top-level pieces of a literal, a `format` or a `concat`. Anything else is one hole."""
    if type(node) is str:
        return [node]
    if type(node) is Call and node.args:
        if node.name == "format" and type(pattern := node.args[0]) is str:
            return list(_formatted(pattern, node))
        if node.name == "concat" and any(type(arg) is str for arg in node.args):
            return merged(arg if type(arg) is str else Hole(arg) for arg in node.args)
    return [new_node(Hole, (node, ""))]


@lru_cache(maxsize=1024)
def _formatted(pattern: str, node: Call) -> list[Piece]:
    pieces: list[Piece] = []
    for text, number, style in _FORMAT_ITEM.findall(pattern):
        if number and int(number) + 1 < len(node.args):
            value = node.args[int(number) + 1]
            pieces.append(value if type(value) is str and not style else new_node(Hole, (value, style)))
        elif text in ("{{", "}}"):
            pieces.append(text[0])
        elif text[0] in "{}":
            return [Hole(node)]
        else:
            pieces.append(text)
    return merged(pieces)


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    result: list[Piece] = []
    for piece in pieces:
        if type(piece) is str and result and type(last := result[-1]) is str:
            result[-1] = last + piece
        elif piece != "":
            result.append(piece)
    return result


def joined(pieces: list[Piece]) -> Expr:
    """The `format` call, or the literal, that yields `pieces`."""
    holes = list(dict.fromkeys(piece.node for piece in pieces if isinstance(piece, Hole)))
    if not holes:
        return "".join(map(str, pieces))
    pattern = "".join(
        f"{{{holes.index(piece.node)}{piece.style}}}"
        if isinstance(piece, Hole)
        else piece.replace("{", "{{").replace("}", "}}")
        for piece in pieces
    )
    return Call("format", (pattern, *holes))


def between_slashes(pieces: list[Piece]) -> list[list[Piece]]:
    segments: list[list[Piece]] = [[]]
    for piece in pieces:
        first, *rest = piece.split("/") if isinstance(piece, str) else (piece,)
        segments[-1].append(first)
        segments += ([text] for text in rest)
    return [merged(segment) for segment in segments]


def split_at_slashes(node: Expr, count: int) -> list[Expr]:
    return [get(call("split", node, "/"), position) for position in range(count)]


def may_be_equal(first: list[Piece], second: list[Piece]) -> bool:
    """False only if the literal text rules it out. Case is ignored, as in resource names."""
    for pattern, other in ((first, second), (second, first)):
        if Hole not in map(type, other):
            text, offset = "".join(map(str, other)).lower(), 0
            if Hole not in map(type, pattern):
                return text == "".join(map(str, pattern)).lower()
            for piece in pattern:
                if type(piece) is str and (offset := text.find(piece.lower(), offset)) < 0:
                    return False
    return _may_start_alike(first, second, 1) and _may_start_alike(first, second, -1)


def fixed_length(piece: Piece) -> int | None:
    if isinstance(piece, str):
        return len(piece)
    return _HASH_LENGTH if is_call(piece.node, "uniqueString") and not piece.style else None


def _known_start(pieces: list[Piece], step: int) -> str:
    """The characters whose place is certain, counted from the end if `step` is -1."""
    known = ""
    for piece in pieces[::step]:
        if not (length := fixed_length(piece)):
            break
        known += piece[::step].lower() if isinstance(piece, str) else _OF_A_HASH * length
    return known


def _may_start_alike(first: list[Piece], second: list[Piece], step: int) -> bool:
    start = _known_start(first, step)
    for a, b in zip(start, _known_start(second, step), strict=False) if start else ():
        if a != b and not (b.isalnum() if a == _OF_A_HASH else b == _OF_A_HASH and a.isalnum()):
            return False
    return True
