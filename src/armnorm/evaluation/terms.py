"""Operations that see into symbolic values far enough for two spellings of one value to come out equal."""

from collections.abc import Callable, Iterable
from typing import Any

from armnorm import functions
from armnorm.evaluation.errors import Failure, Inconclusive
from armnorm.evaluation.values import (
    MAX_TEXT,
    MISSING,
    TESTS,
    Symbolic,
    UnknownKey,
    as_secret,
    carrying_secrets_of,
    expect,
    is_marker,
    is_never_empty,
    is_op,
    lookup,
    origins_in,
)
from armnorm.functions import Undecided
from armnorm.functions.members import spelling_in
from armnorm.functions.values import is_integer, type_name

_MAX_PARTS = 2_000
_MAX_BRANCH_DEPTH = 4


def parts_of(value: Any) -> list[Any]:
    """The literal and the symbolic pieces of a value that is used as a string."""
    if not isinstance(value, Symbolic):
        return [value]
    if value.op == "text":
        return list(_with_marks_of(value, list(value.args)))
    if value.op in ("string", "concat") and all(isinstance(arg, Symbolic) for arg in value.args):
        return [part for arg in value.args for part in parts_of(_with_marks_of(value, arg))]
    return [value]


def text(pieces: Iterable[Any]) -> Any:
    """Joins strings, some of which may be symbolic."""
    parts: list[Any] = []
    length = 0
    for piece in pieces:
        for part in parts_of(piece) if type(piece) is Symbolic else (piece,):
            if type(part) is Symbolic:
                parts.append(part)
            elif part:
                length += len(part)
                parts.append(_joined(parts.pop(), part) if parts and isinstance(parts[-1], str) else part)
            if length > MAX_TEXT or len(parts) > _MAX_PARTS:
                raise Inconclusive(f"a string has more than {MAX_TEXT:,} characters or {_MAX_PARTS:,} symbolic parts")
    return "" if not parts else parts[0] if len(parts) == 1 and isinstance(parts[0], str) else Symbolic("text", *parts)


def _joined(first: str, second: str) -> Any:
    return (
        first + second if type(first) is type(second) is str else carrying_secrets_of([first, second], first + second)
    )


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
    return _either(test, first, second)


def _either(test: Any, first: Any, second: Any) -> Any:
    """A test that is itself an `if` is taken apart, so that one choice has one spelling."""
    if not isinstance(test, Symbolic):
        return first if expect(test, bool) else second
    if test.op == "not":
        return _either(test.args[0], second, first)
    if test.op == "if":
        outer, *tests = test.args
        branches = [
            _either(inner, _given(first, outer, truth), _given(second, outer, truth))
            for inner, truth in zip(tests, (True, False), strict=True)
        ]
        return _either(outer, *branches)
    first, second = _given(first, test, True), _given(second, test, False)
    if _equality(first, second) or (first is None and test == is_null(second)):
        return second
    if isinstance(first, bool) and isinstance(second, bool):
        return test if first else negation(test)
    return Symbolic("if", test, first, second)


def _given(value: Any, test: Symbolic, truth: bool, depth: int = _MAX_BRANCH_DEPTH) -> Any:
    """`value`, without the branches that this answer to `test` rules out."""
    if not is_op(value, "if"):
        return truth if test == value else not truth if is_op(value, "not") and value.args[0] == test else value
    own, then, otherwise = value.args
    if own == test:
        return _with_marks_of(value, then if truth else otherwise)
    kept = [_given(branch, test, truth, depth - 1) if depth else branch for branch in (then, otherwise)]
    return value if kept[0] is then and kept[1] is otherwise else _with_marks_of(value, _either(own, *kept))


def _equality(first: Any, second: Any) -> bool | None:
    """None where a symbolic part could go either way."""
    try:
        return bool(functions.apply("equals", (first, second)))
    except Undecided:
        return False if isinstance(first, dict) and isinstance(second, dict) and _one_is_marker(first, second) else None


def _one_is_marker(first: Any, second: Any) -> bool:
    return is_marker(first) != is_marker(second)


def in_each_branch(value: Symbolic, operation: Callable[[Any], Any]) -> Any:
    test, then, otherwise = value.args
    result = choice(test, lambda: operation(then), lambda: operation(otherwise))
    return _with_marks_of(value, result)


def _with_marks_of(value: Symbolic, derived: Any) -> Any:
    """A secure parameter makes the whole of a value secret, and so also what is taken out of it."""
    marks = value.origins and value.origins - origins_in(list(value.args))
    return as_secret(derived, marks) if marks else derived


def negation(value: Any) -> Any:
    if isinstance(value, Symbolic):
        return value.args[0] if value.op == "not" else Symbolic("not", value)
    return not expect(value, bool)


def is_null(value: Any) -> Any:
    return equals(value, None)


def equals(first: Any, second: Any) -> Any:
    if isinstance(second, Symbolic) and not isinstance(first, Symbolic):
        first, second = second, first
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second) == 1:
        return equals(first[0], second[0])
    if isinstance(first, Symbolic) and first.op in TESTS and isinstance(second, bool):
        return first if second else negation(first)
    if is_op(first, "if") and not isinstance(second, Symbolic):
        return in_each_branch(first, lambda branch: equals(branch, second))
    return Symbolic("equals", first, second) if (answer := _equality(first, second)) is None else answer


def empty(value: Any) -> Any:
    if is_op(value, "if"):
        return in_each_branch(value, empty)
    if isinstance(value, Symbolic):
        return False if is_never_empty(value) or value.known else Symbolic("empty", value)
    return value is None or not expect(value, str, list, dict)


def may_have_key(holder: dict[str, Any], key: str) -> bool:
    """Whether one of the symbolic keys could turn out to be `key`."""
    starts = (parts_of(name.value)[0] for name in holder if isinstance(name, UnknownKey))
    return any(not isinstance(start, str) or key.lower().startswith(start.lower()) for start in starts)


def _in_other_case(holder: dict[str, Any], key: str) -> Any:
    literal = {name: value for name, value in holder.items() if not isinstance(name, UnknownKey)}
    if (name := spelling_in(literal, key)) is None and may_have_key(holder, key):
        raise Undecided
    return MISSING if name is None else holder[name]


def member(base: Any, key: Any, *, default: Any = MISSING) -> Any:
    """`base[key]`, or with a default, `tryGet`."""
    if is_op(base, "if"):
        return in_each_branch(base, lambda branch: member(branch, key, default=default))
    if isinstance(base, Symbolic):
        if isinstance(key, str) and (known := lookup(base.known, key)) is not MISSING:
            return known
        if default is not MISSING and isinstance(key, str) and is_marker(key):
            return default
        return Symbolic("get", base, key, identity=(base, key.lower()) if isinstance(key, str) else None)
    if isinstance(key, Symbolic) and isinstance(base, dict | list):
        return base[repr(key)] if isinstance(base, dict) and repr(key) in base else Symbolic("item", base, key)
    found = MISSING
    if isinstance(base, dict) and isinstance(key, str):
        try:
            found = base[key] if key in base else _in_other_case(base, key)
        except Undecided:
            return Symbolic("item", base, key)
    elif isinstance(base, list) and is_integer(key):
        found = base[key] if 0 <= key < len(base) else MISSING
    elif default is MISSING or not (isinstance(key, str | Symbolic) or is_integer(key)):
        raise Failure(f"a value of type {type_name(base)} cannot be indexed in this way")
    if found is MISSING and default is MISSING:
        name = f" '{key}'" if type(key) is str else f" {key}" if type(key) is int else ""
        raise Failure(f"the {'index' if isinstance(base, list) else 'property'}{name} does not exist")
    return default if found is MISSING else found
