"""Values are JSON, plus two kinds of leaf: what only Azure knows, and what is secret."""

from collections.abc import Callable, Collection, Iterator
from hashlib import blake2b
from typing import Any, TypeAlias, cast

from armnorm.evaluation.errors import Failure, Inconclusive
from armnorm.functions import Undecided, Unknown, apply
from armnorm.functions import values as plain
from armnorm.functions.values import is_integer

Origins: TypeAlias = frozenset[str]
MAX_ITEMS = 1_000_000
MAX_TEXT = 4_000_000
MISSING: Any = object()
_NO_ORIGINS: Origins = frozenset()
_HOLDERS = frozenset({list, dict})
LISTED = "listed "  # starts the origin of what a list* call returns
TESTS = frozenset(
    "not and or equals empty contains startswith endswith like less lessorequals greater greaterorequals".split()  # noqa: SIM905
)
FIXED_LENGTHS = {"uniquestring": 13, "guid": 36, "newguid": 36}
_MAY_BE_NULL = frozenset(
    "get if item variable first last coalesce json base64tojson reduce tryget indexfromend tryindexfromend".split()  # noqa: SIM905
)
_NEVER_EMPTY = frozenset({"guid", "uniquestring", "newguid", "utcnow", "resource", "sample"})


class Secret(str):
    """A string that is, or was made from, the secure values in `origins`."""

    origins: Origins


class SecretNumber(int):
    origins: Origins


class SecretFloat(float):
    origins: Origins


class UnknownKey(str, Unknown):
    """A key of an object that is itself symbolic. Its text is unique to that value."""

    value: "Symbolic"


class Symbolic(Unknown):
    """The result of `op(*args)`, which is unknown offline. Two with equal keys have equal values.

    `known` holds those of its members that are known all the same. `sources` are the resource members and the
    omitted parameters that it is made from.
    """

    __slots__ = ("args", "key", "known", "op", "origins", "sources")

    def __init__(self, op: str, *args: Any, known: dict[str, Any] | None = None, identity: object = None) -> None:
        self.op, self.args, self.known = op, args, known or {}
        form = repr((op, identity or [canonical(arg) if type(arg) in _HOLDERS else arg for arg in args]))
        self.key = blake2b(form.encode(errors="replace"), digest_size=12).hexdigest()
        self.origins = _NO_ORIGINS
        sources: tuple[Symbolic, ...] = ()
        for leaf in leaves(list(args)):
            if type(leaf) in _MARKED and leaf.origins:
                self.origins |= leaf.origins
            if type(leaf) is Symbolic:
                sources += leaf.sources
        is_source = op in ("resource", "list", "parameter") or (op == "get" and args[0] in args[0].sources)
        self.sources: tuple[Symbolic, ...] = (self,) if is_source else sources and tuple(dict.fromkeys(sources))

    def equals(self, other: Any) -> bool:
        if self == other:
            return True
        if self.op == "if":  # One of its branches may be a marker.
            if any(apply("equals", (branch, other)) for branch in self.args[1:]):
                raise Undecided
            return False
        if (other is None and not may_be_null(self)) or is_marker(other) or (other == "" and is_never_empty(self)):
            return False
        raise Undecided

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbolic) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<{self.key}>"


_MARKED = frozenset({Symbolic, Secret, SecretNumber, SecretFloat})


def is_op(value: Any, op: str) -> bool:
    return isinstance(value, Symbolic) and value.op == op


def root_of(term: Symbolic) -> Symbolic:
    """What `term` is a member of, at any depth."""
    return root_of(term.args[0]) if term.op == "get" else term


def may_be_null(value: Any) -> bool:
    if is_op(value, "get") and is_op(value.args[0], "resource") and value.args[1] == "properties":
        return False
    return value is None or (isinstance(value, Symbolic) and value.op in _MAY_BE_NULL)


def is_never_empty(value: Symbolic) -> bool:
    if value.op in ("text", "tolower", "toupper"):
        return any(is_never_empty(part) if isinstance(part, Symbolic) else part != "" for part in value.args)
    return value.op in _NEVER_EMPTY or value.op.endswith("resourceid")


def is_marker(value: Any) -> bool:
    """A value that stands for "unset", and that Azure is taken never to return: `__x__`, or an integer past 2^52."""
    if isinstance(value, list | dict):
        return bool(value) and all(map(is_marker, value))
    return abs(value) > 2**52 if is_integer(value) else isinstance(value, str) and value.startswith("__")


def terms_in(value: Any, ends_at: Callable[[Symbolic], bool] = lambda term: False) -> Iterator[Symbolic]:
    """Each symbolic value in `value` once, and those that it is made from."""
    seen, pending = set(), [value]
    while pending:
        for leaf in leaves(pending.pop()):
            if isinstance(leaf, Symbolic) and (leaf, leaf.origins) not in seen:
                seen.add((leaf, leaf.origins))
                yield leaf
                if not ends_at(leaf):
                    pending.append(list(leaf.args))


def leaves(value: Any) -> list[Any]:
    """Values share their parts, so a small template can describe a huge one. This is where that is noticed."""
    found, budget = [], MAX_ITEMS
    pending: list[Collection[Any]] = [value if type(value) is list else (value,)]
    for parts in pending:
        if (budget := budget - len(parts)) < 0:
            raise Inconclusive(f"a value has more than {MAX_ITEMS:,} parts")
        for part in parts:
            if type(part) not in _HOLDERS:
                found.append(part)
            elif type(part) is list:
                pending.append(part)
            else:
                pending.append(part.values())
                for key in part:
                    if type(key) is not str:
                        found.append(key_value(key))
    return found


def constants_in(value: Any) -> Iterator[Any]:
    """By exact type, which leaves out what is secret."""
    if isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from constants_in(part)
    elif type(value) in (str, int) and not is_marker(value):
        yield value


def as_key(value: Any) -> str:
    if not isinstance(value, Symbolic):
        return cast(str, expect(value, str))
    key = UnknownKey(repr(value))
    key.value = value
    return key


def key_value(key: str) -> Any:
    return key.value if isinstance(key, UnknownKey) else key


def canonical(value: Any) -> Any:
    """A hashable form in which neither true nor 1.0 is 1, and the order of keys does not count."""
    if isinstance(value, dict):
        return ("{}", *sorted((str(key), canonical(member)) for key, member in value.items()))
    if isinstance(value, list):
        return ("[]", *map(canonical, value))
    return (str(value),) if isinstance(value, bool | float) else value


def bounded(value: Any) -> Any:
    """Stops the evaluation at a value that is too large to work with."""
    for leaf in leaves(value):
        if isinstance(leaf, str) and len(leaf) > MAX_TEXT:
            raise Inconclusive(f"a string has more than {MAX_TEXT:,} characters")
    return value


def is_concrete(value: Any) -> bool:
    return Symbolic not in map(type, leaves(value))


def origins_in(value: Any) -> Origins:
    origins = _NO_ORIGINS
    for leaf in leaves(value):
        if type(leaf) in _MARKED and leaf.origins:
            origins |= leaf.origins
    return origins


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(member, change) for key, member in value.items()}
    return [map_leaves(item, change) for item in value] if isinstance(value, list) else change(value)


def as_secret(value: Any, origins: Origins = frozenset()) -> Any:
    """Marks every leaf and key as made from `origins`. Without any, one that is not yet secret is its own origin."""

    def mark(leaf: Any) -> Any:
        if leaf is None or isinstance(leaf, bool) or leaf == "":
            return leaf
        marked: Any
        if isinstance(leaf, Symbolic):
            marked = Symbolic.__new__(Symbolic)
            for slot in Symbolic.__slots__:
                setattr(marked, slot, getattr(leaf, slot))
            marked.known = mark_all(leaf.known)
        else:
            marked = (Secret if isinstance(leaf, str) else SecretNumber if isinstance(leaf, int) else SecretFloat)(leaf)
        marked.origins = origins | getattr(leaf, "origins", frozenset()) or frozenset([repr(leaf)])
        return marked

    def mark_all(part: Any) -> Any:
        if isinstance(part, dict):
            return {as_key(mark(key_value(key))): mark_all(member) for key, member in part.items()}
        return [mark_all(item) for item in part] if isinstance(part, list) else mark(part)

    return mark_all(value)


def carrying_secrets_of(source: Any, derived: Any) -> Any:
    return as_secret(derived, origins) if (origins := origins_in(source)) else derived


def lookup(holder: dict[str, Any], key: str) -> Any:
    """A member, whatever its case, or `MISSING`."""
    if key in holder:
        return holder[key]
    lowered = key.lower()
    return next((value for name, value in holder.items() if name.lower() == lowered), MISSING)


def expect(value: Any, *kinds: type) -> Any:
    """Raises `Undecided` for a symbolic value."""
    try:
        return plain.expect(value, *kinds)
    except plain.Failure as failure:
        raise Failure(str(failure)) from None
