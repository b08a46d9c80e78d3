"""Finds, among many names, the few that are worth comparing with a given one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from armnorm.analysis.strings import Piece

_Key = TypeVar("_Key")


class NameIndex(Generic[_Key]):
    """Two names can be equal only if the literal text at their starts agrees, and that at their ends."""

    def __init__(self, names: Iterable[tuple[_Key, list[Piece]]]) -> None:
        self._names = list(names)
        self._starts = _Prefixes([_text_at(name, 1) for _, name in self._names])
        self._ends = _Prefixes([_text_at(name, -1) for _, name in self._names])

    def near(self, name: list[Piece]) -> list[tuple[_Key, list[Piece]]]:
        """The entries that this does not rule out, in their order."""
        positions = self._starts.agreeing(_text_at(name, 1)) & self._ends.agreeing(_text_at(name, -1))
        return [self._names[position] for position in sorted(positions)]


class _Prefixes:
    def __init__(self, texts: list[str]) -> None:
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, text in enumerate(texts):
            self._positions[text].append(position)
        self._sorted = sorted(self._positions)
        self._lengths = set(map(len, texts))

    def agreeing(self, text: str) -> set[int]:
        """The positions of the texts that start with `text`, or with which it starts."""
        first = bisect_left(self._sorted, text)
        past = bisect_right(self._sorted, text, first, key=lambda other: other[: len(text)])
        shorter = [text[:length] for length in self._lengths if length < len(text)]
        return {position for other in shorter + self._sorted[first:past] for position in self._positions.get(other, ())}


def _text_at(name: list[Piece], step: int) -> str:
    """The literal text at the start, or backwards from the end if `step` is -1."""
    return piece.lower()[::step] if name and isinstance(piece := name[::step][0], str) else ""
