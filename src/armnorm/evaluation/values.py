"""Values are JSON, plus two kinds of leaf: what only Azure knows, and what is secret."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Any, TypeAlias, cast

from armnorm.evaluation.errors import Failure, Inconclusive, Undecided

Origins: TypeAlias = frozenset[str]
MAX_ITEMS = 1_000_000
MAX_TEXT = 4_000_000
MISSING: Any = object()
LISTED = "listed "  # starts the origin of what a list* call returns


class Secret(str):
    """A string that is, or was made from, the secure values in `origins`."""

    origins: Origins


class SecretNumber(int):
    origins: Origins


class SecretFloat(float):
    origins: Origins


class UnknownKey(str):
    """A key of an object that is itself symbolic. Its text is unique to that value."""

    value: "Symbolic"


class Symbolic:
    """The result of `op(*args)`, which is unknown offline. Two with equal keys have equal values.

    `known` holds those of its members that are known all the same. `sources` are the resource members and the
    omitted parameters that it is made from.
    """

    __slots__ = ("args", "key", "known", "op", "origins", "sources")

    def __init__(self, op: str, *args: Any, known: dict[str, Any] | None = None, identity: object = None) -> None:
        self.op, self.args, self.known = op, args, known or {}
        self.key = blake2b(
            repr((op, identity or canonical(list(args)))).encode(errors="replace"), digest_size=12
        ).hexdigest()
        self.origins = origins_in(list(args))
        inner = [leaf for leaf in leaves(list(args)) if isinstance(leaf, Symbolic)]
        is_source = op in ("resource", "list", "parameter") or (op == "get" and args[0] in args[0].sources)
        self.sources: tuple[Symbolic, ...] = (
            (self,) if is_source else tuple(dict.fromkeys(s for leaf in reversed(inner) for s in leaf.sources))
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbolic) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<{self.key}>"


def leaves(value: Any) -> Iterator[Any]:
    """Values share their parts, so a small template can describe a huge one. This is where that is noticed."""
    pending, budget = [value], MAX_ITEMS
    while pending:
        value = pending.pop()
        if (budget := budget - 1) < 0:
            raise Inconclusive(f"a value has more than {MAX_ITEMS:,} parts")
        if isinstance(value, dict):
            pending += [*value.values(), *(key_value(key) for key in value if type(key) is not str)]
        elif isinstance(value, list):
            pending += value
        else:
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
    """A hashable form in which true is not 1, and the order of keys does not count."""
    if isinstance(value, dict):
        return ("{}", *sorted((str(key), canonical(member)) for key, member in value.items()))
    if isinstance(value, list):
        return ("[]", *map(canonical, value))
    return (str(value),) if isinstance(value, bool) else value


def bounded(value: Any) -> Any:
    """Stops the evaluation at a value that is too large to work with."""
    if any(isinstance(leaf, str) and len(leaf) > MAX_TEXT for leaf in leaves(value)):
        raise Inconclusive(f"a string has more than {MAX_TEXT:,} characters")
    return value


def is_concrete(value: Any) -> bool:
    return not any(isinstance(leaf, Symbolic) for leaf in leaves(value))


def origins_in(value: Any) -> Origins:
    return frozenset(origin for leaf in leaves(value) for origin in getattr(leaf, "origins", ()))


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


def is_integer(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def type_name(value: Any) -> str:
    kinds = ((bool, "Boolean"), (int, "Integer"), (float, "Float"), (str, "String"), (list, "Array"), (dict, "Object"))
    return next((name for kind, name in kinds if isinstance(value, kind)), "Null")


def lookup(holder: dict[str, Any], key: str) -> Any:
    """A member, whatever its case, or `MISSING`."""
    if key in holder:
        return holder[key]
    lowered = key.lower()
    return next((value for name, value in holder.items() if name.lower() == lowered), MISSING)


def expect(value: Any, *kinds: type) -> Any:
    if isinstance(value, Symbolic):
        raise Undecided
    if not isinstance(value, kinds) or (isinstance(value, bool) and bool not in kinds and object not in kinds):
        wanted = " or ".join(type_name(kind()) for kind in kinds)
        raise Failure(f"expected a value of type {wanted}, found {type_name(value)}")
    return value
