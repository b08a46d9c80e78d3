"""Matches an id without comparing it with each resource of its type. Any of them may have a name that is computed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

from armnorm.analysis.id_matching import IdMatcher, Match, _Id
from armnorm.analysis.strings import Piece
from armnorm.expressions.nodes import Expr, strings_in
from armnorm.template.structure import Resource

_Candidate: TypeAlias = tuple[Any, Resource, _Id]


class IdLookup(IdMatcher):
    def certain(self, node: Expr) -> Match | None:
        """An id that certainly means a resource holds every word of its name, and so the rarest one."""
        if not (wanted := self._parsed(node)):
            return None
        filed = self._by_rarest_word(wanted.kind)
        found = (self._compare(wanted, *each) for word in ("", *_words(wanted.names)) for each in filed.get(word, ()))
        return next((match for match in found if match and match.is_certain), None)

    def each_match(self, node: Expr) -> Iterator[Match]:
        """For those who stop early."""
        if wanted := self._parsed(node):
            for candidate, _ in self._declared(wanted.kind).near(wanted.names):
                if match := self._compare(wanted, *candidate):
                    yield match

    def _by_rarest_word(self, kind: str) -> dict[str, list[_Candidate]]:
        if kind not in self._filed:
            parsed = ((key, each, self._parsed(self._ids.of(each))) for key, each in self._by_type[kind])
            candidates = [(key, each, declared) for key, each, declared in parsed if declared]
            words = [_words(declared.names, each.get("copy", {}).get("name", "")) for _, each, declared in candidates]
            counts = Counter(word for each in words for word in each)
            filed = self._filed[kind] = defaultdict[str, list[_Candidate]](list)
            for candidate, own in zip(candidates, words, strict=True):
                filed[min(own, key=counts.__getitem__, default="")].append(candidate)
        return self._filed[kind]

    @cached_property
    def _filed(self) -> dict[str, dict[str, list[_Candidate]]]:
        return {}


def _words(name: list[Piece], loop: str = "") -> list[str]:
    """Its literals, in lower case. The name of its own loop is none: an index stands in the place of that."""
    texts = (text for piece in name for text in ([piece] if isinstance(piece, str) else strings_in(piece.node)))
    return [word for word in dict.fromkeys(map(str.lower, texts)) if word != loop.lower()]
