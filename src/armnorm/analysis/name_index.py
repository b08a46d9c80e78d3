"""Finds, among many names, the few that are worth comparing with a given one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Generic, TypeVar

from armnorm.analysis.strings import Hole, Piece

_Key = TypeVar("_Key")


class NameIndex(Generic[_Key]):
    """Two names can be equal only if the literal text at their starts agrees, and that at their ends."""

    def __init__(self, names: Iterable[tuple[_Key, list[Piece]]]) -> None:
        self._names = list(names)
        self._starts = _Prefixes({at: _text_at(name, 1) for at, (_, name) in enumerate(self._names)})
        self._ends = _Prefixes({at: _text_at(name, -1) for at, (_, name) in enumerate(self._names)})

    def near(self, name: list[Piece], *, has_fixed_start: bool = False) -> list[tuple[_Key, list[Piece]]]:
        """The entries that this does not rule out, in their order.

        With `has_fixed_start`, its first piece gives the same text in every name, so what follows has to agree too.
        """
        positions = self._starts.agreeing(_text_at(name, 1)) & self._ends.agreeing(_text_at(name, -1))
        if has_fixed_start and (alike := self._after_hole.get(name[0])):
            positions -= alike.positions - alike.agreeing(_text_at(name[1:], 1))
        return [self._names[position] for position in sorted(positions)]

    @cached_property
    def _after_hole(self) -> dict[Piece, "_Prefixes"]:
        texts: dict[Piece, dict[int, str]] = defaultdict(dict)
        for position, (_, name) in enumerate(self._names):
            if name and isinstance(name[0], Hole):
                texts[name[0]][position] = _text_at(name[1:], 1)
        return {hole: _Prefixes(each) for hole, each in texts.items()}


class _Prefixes:
    def __init__(self, texts: dict[int, str]) -> None:
        self.positions = set(texts)
        self._by_text: dict[str, list[int]] = defaultdict(list)
        for position, text in texts.items():
            self._by_text[text].append(position)
        self._sorted = sorted(self._by_text)
        self._lengths = set(map(len, self._sorted))

    def agreeing(self, text: str) -> set[int]:
        """The positions of the texts that start with `text`, or with which it starts."""
        first = bisect_left(self._sorted, text)
        past = bisect_right(self._sorted, text, first, key=lambda other: other[: len(text)])
        shorter = [text[:length] for length in self._lengths if length < len(text)]
        return set[int]().union(*(self._by_text.get(other, ()) for other in shorter + self._sorted[first:past]))


def _text_at(name: list[Piece], step: int) -> str:
    """The literal text at the start, or backwards from the end if `step` is -1."""
    return piece.lower()[::step] if name and isinstance(piece := name[::step][0], str) else ""
