"""Which resource of a template an id means, told from the expressions alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from armnorm.analysis.facts import CURRENT_GROUP, CURRENT_SUBSCRIPTION, ID_FUNCTIONS, Facts
from armnorm.analysis.name_index import NameIndex
from armnorm.analysis.resource_ids import (
    GROUP_PATTERN,
    SUBSCRIPTION_PATTERN,
    THIS_GROUP,
    THIS_SUBSCRIPTION,
    ResourceIds,
    scope_of,
)
from armnorm.analysis.strings import Hole, Piece, between_slashes, joined, may_be_equal, merged
from armnorm.expressions.bindings import Loop
from armnorm.expressions.names import COPY_INDEXES
from armnorm.expressions.nodes import Access, Call, Expr, call, children, get, is_call, literals_in
from armnorm.template.structure import Resource, Template
from armnorm.template.walk import loop_of


class Match(NamedTuple):
    """`is_certain` is false where the names, or the places, are equal only for some parameters."""

    key: Any
    item: Expr | None
    same_name: bool
    same_place: bool

    @property
    def is_certain(self) -> bool:
        return self.same_name and self.same_place


class _Id(NamedTuple):
    place: list[Piece] | None  # None in a partial id, which fits any place
    kind: str
    names: list[Piece]


_Candidate: TypeAlias = tuple[Any, Resource, _Id]


class IdMatcher:
    def __init__(self, template: Template, facts: Facts, candidates: Iterable[tuple[Any, Resource]]) -> None:
        self._facts = facts
        self._in_group = scope_of(template) == "resourceGroup"
        self._ids = ResourceIds(template, facts, as_written=True)
        self._by_type: dict[str, list[tuple[Any, Resource]]] = defaultdict(list)
        self._candidates: dict[str, list[_Candidate]] = {}
        self._indexes: dict[str, NameIndex[_Candidate]] = {}
        self._filed: dict[str, dict[str, list[int]]] = {}
        self._matches: dict[Expr, list[Match]] = {}
        for key, resource in candidates:
            self._by_type[resource["type"].lower()].append((key, resource))

    def kind_of(self, node: Expr) -> str | None:
        """The lower-case resource type, if the id shows it."""
        return parsed.kind if (parsed := self._parsed(node)) else None

    def matches(self, node: Expr) -> list[Match]:
        if node not in self._matches:
            self._matches[node] = list(self.each_match(node))
        return self._matches[node]

    def each_match(self, node: Expr) -> Iterator[Match]:
        """Where names are computed, every resource of the type may match."""
        return self._fitting(self._parsed(node))

    def certain(self, node: Expr) -> list[Match]:
        """An id that certainly means a resource holds every literal of its name, and so the rarest one."""
        if not (wanted := self._parsed(node)):
            return []
        filed, declared = self._by_rarest_word(wanted.kind), self._declared(wanted.kind)
        positions = {position for word in ("", *_words(wanted.names)) for position in filed.get(word, ())}
        found = (self._compare(wanted, *declared[position]) for position in sorted(positions))
        return [match for match in found if match and match.is_certain]

    def ancestors(self, node: Expr) -> list[Match]:
        """The resources that the id is a child of. ARM makes a read wait for such a resource too."""
        if not (wanted := self._parsed(node)):
            return []
        namespace, *types = wanted.kind.split("/")
        names = between_slashes(wanted.names)
        if len(names) != len(types):
            names = [[Hole(get(call("split", joined(wanted.names), "/"), at))] for at in range(len(types))]
        ids = (
            _Id(wanted.place, "/".join([namespace, *types[:depth]]), _slashed(names[:depth]))
            for depth in range(1, len(types))
        )
        return [match for ancestor in ids for match in self._fitting(ancestor)]

    def _fitting(self, wanted: _Id | None) -> Iterator[Match]:
        if wanted:
            for candidate, _ in self._by_name(wanted.kind).near(wanted.names):
                if match := self._compare(wanted, *candidate):
                    yield match

    def _declared(self, kind: str) -> list[_Candidate]:
        if kind not in self._candidates:
            parsed = ((key, each, self._parsed(self._ids.of(each))) for key, each in self._by_type[kind])
            self._candidates[kind] = [(key, each, declared) for key, each, declared in parsed if declared]
        return self._candidates[kind]

    def _by_name(self, kind: str) -> NameIndex[_Candidate]:
        if kind not in self._indexes:
            self._indexes[kind] = NameIndex((each, each[2].names) for each in self._declared(kind))
        return self._indexes[kind]

    def _by_rarest_word(self, kind: str) -> dict[str, list[int]]:
        if kind not in self._filed:
            words = [_words(own.names, each.get("copy", {}).get("name", "")) for _, each, own in self._declared(kind)]
            counts = Counter(word for each in words for word in each)
            filed = self._filed[kind] = defaultdict[str, list[int]](list)
            for position, each in enumerate(words):
                filed[min(each, key=counts.__getitem__, default="")].append(position)
        return self._filed[kind]

    def _compare(self, wanted: _Id, key: Any, resource: Resource, declared: _Id) -> Match | None:
        if not may_be_equal(declared.names, wanted.names):
            return None
        if wanted.place and declared.place and not may_be_equal(declared.place, wanted.place):
            return None
        loop, indexes = loop_of(resource), list[Expr]()
        same_name = _unify(declared.names, wanted.names, loop, indexes)
        same_place = wanted.place is None or _unify(declared.place, wanted.place, loop, indexes)
        same_name = same_name and len(set(indexes)) == (1 if loop else 0)
        # Where the index is formatted into the name, another resource may have any text in its place.
        if same_name and loop and not self._facts.is_int(indexes[0]):
            same_name = _only_selects(declared.names + (declared.place or []), loop)
        return Match(key, indexes[0] if indexes else None, same_name, same_place)

    def _parsed(self, node: Expr) -> _Id | None:
        node = self._facts.definition(node)
        if type(node) is Call and node.name in (*ID_FUNCTIONS, "managementGroupResourceId"):
            return self._parsed_call(node)
        segments = between_slashes(self._facts.pieces(node))
        words = [
            str(segment[0]).lower() if len(segment) == 1 and type(segment[0]) is str else "" for segment in segments
        ]
        first = segments[0][0] if len(segments[0]) == 1 and segments[1:] else None
        if isinstance(first, Hole) and "providers" not in words and (parent := self._parsed(first.node)):
            kind = "/".join([parent.kind, *words[1::2]])  # As in format('{0}/host/default', resourceId(..)).
            return _Id(parent.place, kind, _slashed([parent.names, *segments[2::2]]))
        start = max((position + 1 for position, word in enumerate(words) if word == "providers"), default=0)
        kinds, names = words[start : start + 1] + words[start + 1 :: 2], segments[start + 2 :: 2]
        if not names or not all(kinds) or "." not in kinds[0]:
            return None
        return _Id(_slashed(segments[: start - 1]) if start else None, "/".join(kinds), _slashed(names))

    def _parsed_call(self, node: Call) -> _Id | None:
        args = [self._facts.definition(arg) for arg in node.args]
        first = 1 if node.name == "extensionResourceId" else 0
        position = next((at for at, arg in enumerate(args) if at >= first and type(arg) is str and "/" in arg), None)
        if position is None:
            return None
        lead, names = args[:position], args[position + 1 :]
        if names and type(first_name := names[0]) is Access and is_call(whole := first_name.base, "split", 2):
            names = [whole.args[0]] if whole.args[1] == "/" and len(names) > 1 and first_name.key == 0 else names
        if node.name == "extensionResourceId":
            place = self._place(lead[0])
        elif node.name == "tenantResourceId":
            place = []
        elif node.name == "managementGroupResourceId":
            place = [Hole(call("managementGroup", *lead))]
        elif node.name == "resourceId" and (self._in_group or lead):
            subscription, group = [CURRENT_SUBSCRIPTION, CURRENT_GROUP][: 2 - len(lead)] + lead[-2:]
            place = self._place(call("format", GROUP_PATTERN, subscription, group))
        else:
            place = self._place(call("format", SUBSCRIPTION_PATTERN, lead[0] if lead else CURRENT_SUBSCRIPTION))
        return _Id(place, str(args[position]).lower().strip("/"), _slashed(map(self._facts.pieces, names)))

    def _place(self, node: Expr) -> list[Piece]:
        if node in (THIS_GROUP, THIS_SUBSCRIPTION):
            subscription: list[Piece] = ["/subscriptions/", Hole(CURRENT_SUBSCRIPTION)]
            return [*subscription, "/resourceGroups/", Hole(CURRENT_GROUP)] if node == THIS_GROUP else subscription
        return self._facts.pieces(node)


def _words(name: list[Piece], loop: str = "") -> list[str]:
    """Its literals, in lower case. The name of its own loop is none: an index stands in the place of that."""
    texts = (text for piece in name for text in ([piece] if isinstance(piece, str) else literals_in(piece.node)))
    return [word for word in dict.fromkeys(str(text).lower() for text in texts) if word != loop.lower()]


def _only_selects(pieces: list[Piece], loop: Loop) -> bool:
    """Its index only picks an item of an array, as in `names[copyIndex()]`."""

    def selects(node: Expr) -> bool:
        if type(node) is Access and type(node.key) is Call and loop.owns(node.key):
            return selects(node.base)
        return not (type(node) is Call and loop.owns(node)) and all(map(selects, children(node)))

    return all(selects(piece.node) for piece in pieces if isinstance(piece, Hole))


def _slashed(segments: Iterable[list[Piece]]) -> list[Piece]:
    return merged([piece for segment in segments for piece in ("/", *segment)][1:])


def _unify(declared: Any, wanted: Any, loop: Loop | None, indexes: list[Expr]) -> bool:
    """Equality, where the declaration's `copyIndex()` stands for any index. Collects those indexes."""
    if loop and type(declared) is Call and loop.owns(declared):
        offset = [arg for arg in declared.args if type(arg) is not str]
        if offset and not (is_call(wanted, "add", 2) and wanted.args[1] == offset[0]):
            return False
        indexes.append(wanted.args[0] if offset else wanted)
        return True
    if isinstance(declared, Call | Access) and type(declared) is type(wanted):
        if not declared.calls & COPY_INDEXES:
            return declared == wanted
        declared, wanted = declared[:-1], wanted[:-1]  # What each calls follows from the rest.
    elif type(declared) is list and type(wanted) is list:  # Only at this level is text part of a name.
        declared, wanted = ([p.lower() if type(p) is str else p for p in side] for side in (declared, wanted))
    elif not isinstance(declared, tuple) or type(declared) is not type(wanted):
        return bool(declared == wanted)
    return len(declared) == len(wanted) and all(
        _unify(a, b, loop, indexes) for a, b in zip(declared, wanted, strict=True)
    )
