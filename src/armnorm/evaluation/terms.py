"""Operations that see into symbolic values far enough for two spellings of one value to come out equal."""

from collections.abc import Callable, Iterable
from typing import Any

from armnorm.evaluation.errors import Failure, Inconclusive, Undecided
from armnorm.evaluation.values import (
    MAX_TEXT,
    MISSING,
    Symbolic,
    UnknownKey,
    as_secret,
    carrying_secrets_of,
    expect,
    is_integer,
    lookup,
    origins_in,
    type_name,
)

_MAX_PARTS = 2_000
_MAY_BE_NULL = frozenset({"get", "if", "item", "first", "last", "coalesce", "json", "base64tojson", "reduce"})
_TESTS = frozenset({"not", "and", "or", "equals", "empty", "contains", "startswith", "endswith"})
_NEVER_EMPTY = frozenset({"guid", "uniquestring", "newguid", "utcnow", "resource", "sample"})


def is_op(value: Any, op: str) -> bool:
    return isinstance(value, Symbolic) and value.op == op


def may_be_null(value: Any) -> bool:
    return value is None or (isinstance(value, Symbolic) and value.op in _MAY_BE_NULL)


def is_never_empty(value: Symbolic) -> bool:
    if value.op == "text":
        return any(isinstance(part, str) or is_never_empty(part) for part in value.args)
    return value.op in _NEVER_EMPTY or value.op.endswith("resourceid")


def parts_of(value: Any) -> list[Any]:
    while is_op(value, "string") and isinstance(value.args[0], Symbolic):
        value = value.args[0]
    return list(value.args) if is_op(value, "text") else [value]


def text(pieces: Iterable[Any]) -> Any:
    """Joins strings, some of which may be symbolic."""
    pieces = list(pieces)
    parts: list[Any] = []
    for part in (part for piece in pieces for part in parts_of(piece)):
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        elif part != "":
            parts.append(part)
    if len(parts) > _MAX_PARTS or sum(len(part) for part in parts if isinstance(part, str)) > MAX_TEXT:
        raise Inconclusive(f"a string has more than {MAX_TEXT:,} characters or {_MAX_PARTS:,} symbolic parts")
    joined = "".join(parts) if all(isinstance(part, str) for part in parts) else Symbolic("text", *parts)
    return carrying_secrets_of(pieces, joined)


def choice(test: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`if`. A branch that fails is dropped, because a deployment that succeeds did not take it."""
    if not isinstance(test, Symbolic):
        return then() if expect(test, bool) else otherwise()
    if test.op == "not":
        return choice(test.args[0], otherwise, then)
    try:
        first = _given(then(), test, True)
    except Failure:
        return _given(otherwise(), test, False)
    try:
        second = _given(otherwise(), test, False)
    except Failure:
        return first
    if _same(first, second) or (first is None and test == is_null(second)):
        return second
    if isinstance(first, bool) and isinstance(second, bool):
        return test if first else negation(test)
    return Symbolic("if", test, first, second)


def _given(value: Any, test: Symbolic, truth: bool) -> Any:
    return value.args[1 if truth else 2] if is_op(value, "if") and value.args[0] == test else value


def _same(first: Any, second: Any) -> bool:
    try:
        return equal(first, second)
    except Undecided:
        return False


def in_each_branch(value: Symbolic, operation: Callable[[Any], Any]) -> Any:
    test, then, otherwise = value.args
    result = choice(test, lambda: operation(then), lambda: operation(otherwise))
    return (
        as_secret(result, value.origins - origins_in(list(value.args)))
        if value.origins > origins_in(list(value.args))
        else result
    )


def negation(value: Any) -> Any:
    if isinstance(value, Symbolic):
        return value.args[0] if value.op == "not" else Symbolic("not", value)
    return not expect(value, bool)


def is_null(value: Any) -> Any:
    return equals(value, None)


def is_marker(value: Any) -> bool:
    """A value that stands for "unset", and that Azure is taken never to return: `__x__`, or an integer past 2^52."""
    if isinstance(value, list | dict):
        return bool(value) and all(map(is_marker, value))
    return abs(value) > 2**52 if is_integer(value) else isinstance(value, str) and value.startswith("__")


def equals(first: Any, second: Any) -> Any:
    if isinstance(second, Symbolic) and not isinstance(first, Symbolic):
        first, second = second, first
    if isinstance(first, Symbolic) and first.op in _TESTS and isinstance(second, bool):
        return first if second else negation(first)
    if is_op(first, "if") and not isinstance(second, Symbolic):
        return in_each_branch(first, lambda branch: equals(branch, second))
    try:
        return equal(first, second)
    except Undecided:
        return Symbolic("equals", first, second)


def equal(first: Any, second: Any) -> bool:
    """Exact, and so with regard to case. Raises `Undecided` where a symbolic part could go either way."""
    if isinstance(first, Symbolic) or isinstance(second, Symbolic):
        unknown, other = (first, second) if isinstance(first, Symbolic) else (second, first)
        if unknown == other:
            return True
        if (
            (other is None and not may_be_null(unknown))
            or is_marker(other)
            or (other == "" and is_never_empty(unknown))
        ):
            return False
        raise Undecided
    if type_name(first) != type_name(second):
        return {type_name(first), type_name(second)} == {"Integer", "Float"} and bool(first == second)
    if not isinstance(first, dict | list):
        return bool(first == second)
    if len(first) != len(second):
        return False
    if isinstance(first, dict) and (odd := first.keys() ^ second.keys()):
        if any(isinstance(key, UnknownKey) for key in odd) and not any(map(is_marker, odd)):
            raise Undecided
        return False
    is_undecided = False
    for key in first if isinstance(first, dict) else range(len(first)):
        try:
            if not equal(first[key], second[key]):
                return False
        except Undecided:
            is_undecided = True
    if is_undecided:
        raise Undecided
    return True


def may_have_key(holder: dict[str, Any], key: str) -> bool:
    """Whether one of the symbolic keys could turn out to be `key`."""
    starts = (parts_of(name.value)[0] for name in holder if isinstance(name, UnknownKey))
    return any(not isinstance(start, str) or key.lower().startswith(start.lower()) for start in starts)


def member(base: Any, key: Any, *, default: Any = MISSING) -> Any:
    """`base[key]`, or with a default, `tryGet`."""
    if is_op(base, "if"):
        return in_each_branch(base, lambda branch: member(branch, key, default=default))
    if isinstance(base, Symbolic):
        if isinstance(key, str) and (known := lookup(base.known, key)) is not MISSING:
            return known
        return Symbolic("get", base, key, identity=(base, key.lower()) if isinstance(key, str) else None)
    if isinstance(key, Symbolic) and isinstance(base, dict | list):
        return base[repr(key)] if isinstance(base, dict) and repr(key) in base else Symbolic("item", base, key)
    found = MISSING
    if isinstance(base, dict) and isinstance(key, str):
        if (found := lookup(base, key)) is MISSING and may_have_key(base, key):
            return Symbolic("item", base, key)
    elif isinstance(base, list) and is_integer(key):
        found = base[key] if 0 <= key < len(base) else MISSING
    elif default is MISSING or key is None:
        raise Failure(f"a value of type {type_name(base)} cannot be indexed by one of type {type_name(key)}")
    if found is MISSING and default is MISSING:
        name = "" if origins_in(key) else f" '{key}'" if isinstance(key, str) else f" {key}"
        raise Failure(f"the {'index' if isinstance(base, list) else 'property'}{name} does not exist")
    return default if found is MISSING else found
