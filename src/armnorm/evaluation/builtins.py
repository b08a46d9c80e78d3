"""The built-in functions on values that may be symbolic or secret.

`armnorm.functions` gives the exact answers. Where it cannot decide, a rule here may see far enough into a symbolic
value, and otherwise the call itself becomes one.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from armnorm import functions
from armnorm.evaluation.errors import Failure, Rejection
from armnorm.evaluation.terms import (
    choice,
    empty,
    equals,
    in_each_branch,
    is_null,
    may_have_key,
    member,
    negation,
    parts_of,
    text,
)
from armnorm.evaluation.values import (
    MISSING,
    Symbolic,
    UnknownKey,
    as_key,
    carrying_secrets_of,
    expect,
    is_concrete,
    is_marker,
    is_op,
    key_value,
    lookup,
)
from armnorm.functions import Undecided
from armnorm.functions.formatting import format_pieces, scalar_text
from armnorm.functions.objects import deep_merge
from armnorm.functions.values import as_dict, as_list, is_integer

_Rule = Callable[..., Any]
_OPENINGS = {"string": '"', "text": '"', "guid": '"', "uniquestring": '"', "object": "{", "array": "["}


def apply(name: str, args: list[Any], as_terms: Callable[[], list[Any]] | None = None) -> Any:
    """`name` is in lower case. `as_terms` gives the arguments with a symbolic value for each lambda."""
    try:
        try:
            result = functions.apply(name, args)
        except Undecided:
            if name not in _RULES or (as_terms is None and is_concrete(args)):
                raise
            result = _RULES[name](*args)
            if isinstance(result, Symbolic):
                return result
    except Undecided:
        return Symbolic(name, *(as_terms() if as_terms else args))
    except functions.Failure as failure:
        raise (Rejection if name == "fail" else Failure)(f"{name}(): {failure}") from None
    return carrying_secrets_of(args, result) if functions.derives(name, args) else result


def _piece(value: Any) -> Any:
    return value if isinstance(value, Symbolic) else carrying_secrets_of(value, scalar_text(value))


def _concat(*args: Any) -> Any:
    if any(isinstance(arg, list) for arg in args) or all(isinstance(a, Symbolic) and a.op != "text" for a in args):
        raise Undecided
    return text(map(_piece, args))


def _format(pattern: Any, *args: Any) -> Any:
    concrete = [arg for arg in (pattern, *args) if not isinstance(arg, Symbolic)]
    return carrying_secrets_of(concrete, text(format_pieces(pattern, args)))


def _join(items: Any, separator: Any) -> Any:
    return text([piece for item in as_list(items) for piece in (expect(separator, str), _piece(item))][1:])


def _string(value: Any) -> Any:
    if is_op(value, "if") and any(isinstance(branch, dict) for branch in value.args[1:]):
        return in_each_branch(value, lambda branch: apply("string", [branch]))
    if isinstance(value, list | dict):  # The order of the keys shows in the text.
        return Symbolic("string", value, identity=repr(value))
    if not (is_op(value, "text") or is_op(value, "string")):
        raise Undecided
    return value


def _json(source: Any) -> Any:
    if not (is_op(source, "string") and isinstance(source.args[0], list | dict)):
        raise Undecided
    return source.args[0]


def _recasing(name: str) -> _Rule:
    def recase(value: Any) -> Any:
        if is_op(value, "text"):
            return carrying_secrets_of(value, text(apply(name, [part]) for part in value.args))
        if not is_op(value, name):
            raise Undecided
        return value

    return recase


def _starts_with(value: Any, start: Any) -> Any:
    if is_op(value, "if") and isinstance(start, str):
        return in_each_branch(value, lambda branch: apply("startswith", [branch, start]))
    if not isinstance(value, Symbolic):
        raise Undecided
    known = _known_start(value)
    if not functions.apply("startswith", [expect(start, str), known[: len(start)]]):
        return False
    if len(known) >= len(start):
        return True
    if not is_marker(start.removeprefix('{"')):
        raise Undecided
    return False


def _known_start(value: Any) -> str:
    """Of a string, which may be the JSON text of an array or an object."""
    if is_op(value, "string") and isinstance(value.args[0], dict | list):
        return _json_start(value.args[0])
    return start if isinstance(start := parts_of(value)[0], str) else ""


def _json_start(value: Any) -> str:
    if is_concrete(value):
        return str(functions.apply("string", [[value]]))[1:-1]
    if isinstance(value, list):
        return "[" + _json_start(value[0])
    if isinstance(value, dict):
        key = next(iter(value))
        return '{"' if isinstance(key, UnknownKey) else "{" + _json_start(key) + ":"
    return _OPENINGS.get(value.args[1] if value.op == "sample" else value.op, "")


def _substring(value: Any, start: Any, length: Any = None) -> Any:
    if not (is_integer(start) and is_integer(length) and start + length <= len(known := _known_start(value))):
        raise Undecided
    return functions.apply("substring", [known, start, length])


def _take(value: Any, count: Any) -> Any:
    if is_op(value, "text") and isinstance(start := value.args[0], str) and is_integer(count) and count <= len(start):
        return functions.apply("take", [start, count])
    raise Undecided


def _length(value: Any) -> Any:
    if is_op(value, "if"):
        return in_each_branch(value, lambda branch: apply("length", [branch]))
    if is_op(value, "map"):
        return apply("length", [value.args[0]])
    if is_op(value, "range"):
        return value.args[1]
    raise Undecided


def _has_key(value: Any, key: str) -> bool:
    """At any depth. What only Azure knows is taken to have no marker for a key."""
    if is_op(value, "if"):
        if len(answers := {_has_key(branch, key) for branch in value.args[1:]}) > 1:
            raise Undecided
        return answers.pop()
    value = value.known if isinstance(value, Symbolic) else value
    if isinstance(value, dict):
        return key in value or _has_key(list(value.values()), key)
    return isinstance(value, list) and any(_has_key(item, key) for item in value)


def _contains(container: Any, item: Any) -> Any:
    if is_op(container, "if"):
        return in_each_branch(container, lambda branch: apply("contains", [branch, item]))
    if is_op(container, "string") and isinstance(item, str) and is_marker(key := item.strip('":')):
        return _has_key(container.args[0], key)
    if isinstance(container, Symbolic) and isinstance(item, str) and lookup(container.known, item) is not MISSING:
        return True
    if isinstance(container, list):
        answers = [equals(other, item) for other in container]
        if not any(isinstance(answer, Symbolic) for answer in answers):
            return any(answers)
    elif isinstance(container, dict):
        if not container or lookup(container, as_key(item)) is not MISSING:
            return bool(container)
        if expect(item, str).isascii() and not may_have_key(container, item):
            return False
    raise Undecided


def _coalesce(first: Any, *rest: Any) -> Any:
    return choice(is_null(first), lambda: _coalesce(*rest), lambda: first) if rest else first


def _junction(name: str) -> _Rule:
    def join(*args: Any) -> Any:
        if any(expect(arg, bool) == (name == "or") for arg in args if not isinstance(arg, Symbolic)):
            return name == "or"
        unknown = [arg for arg in args if isinstance(arg, Symbolic)]
        return Symbolic(name, *unknown) if unknown[1:] else unknown[0]

    return join


def _try_get(base: Any, key: Any, *further: Any) -> Any:
    """Only the first key is forgiven. If it finds nothing, the others are not tried."""
    if not all(isinstance(each, str | int | Symbolic) for each in (key, *further)):
        raise Undecided
    value = member(base, key, default=None)
    if further and is_op(value, "if"):
        return in_each_branch(value, lambda branch: _try_get([branch], 0, *further))
    for key in further if value is not None else ():
        value = member(value, key)
    return value


def _create_object(*args: Any) -> dict[str, Any]:
    keys = [as_key(key) for key in args[::2]]
    if len(set(keys)) < len(keys):
        raise Undecided
    return dict(zip(keys, args[1::2], strict=True))


def _sorted_keys(holder: Any) -> list[str]:
    """A symbolic key sorts by its literal start, if that settles it."""
    starts = {k: s.upper() if isinstance(s := parts_of(key_value(k))[0], str) else "" for k in as_dict(holder)}
    keys = sorted(holder, key=starts.__getitem__)
    if not "".join(starts.values()).isascii() or any(
        isinstance(key, UnknownKey) and starts[following].startswith(starts[key]) for key, following in pairwise(keys)
    ):
        raise Undecided
    return keys


def _shallow_merge(objects: Any) -> Any:
    """What the last object holds is known. Symbolic keys are kept if none can turn out to be a literal one."""
    if any(isinstance(holder, Symbolic) for holder in as_list(objects)) and isinstance(objects[-1], dict):
        return Symbolic("shallowmerge", objects, known=objects[-1])
    holders = [as_dict(holder) for holder in as_list(objects)]
    unknown: dict[str, Any] = {k: v for holder in holders for k, v in holder.items() if isinstance(k, UnknownKey)}
    literal = [{key: value for key, value in holder.items() if key not in unknown} for holder in holders]
    if any(may_have_key(unknown, key) for holder in literal for key in holder):
        raise Undecided
    return functions.apply("shallowmerge", [literal]) | unknown


def _union(*values: Any) -> Any:
    keys = [key for value in values for key in as_dict(value)] if isinstance(values[0], dict) else ()
    if any(isinstance(key, UnknownKey) for key in keys) and len({key.lower() for key in keys}) == len(keys):
        return _shallow_merge(list(values))
    if not isinstance(values[0], dict):
        raise Undecided
    return deep_merge(list(values), _merged)


def _merged(old: Any, new: Any) -> Any:
    return Symbolic("merge", old, new) if isinstance(new, Symbolic | dict) else new


def _to_object(items: Any, key: Any, value: Any = None) -> dict[str, Any]:
    pairs = [part for item in as_list(items) for part in (key.run(item), value.run(item) if value else item)]
    if not any(isinstance(name, Symbolic) for name in pairs[::2]):
        raise Undecided
    return _create_object(*pairs)


def _as_array(value: Any) -> Any:
    if not is_op(value, "text"):
        raise Undecided
    return [value]


_RULES: dict[str, _Rule] = {
    "not": negation,
    "equals": equals,
    "empty": empty,
    "and": _junction("and"),
    "or": _junction("or"),
    "coalesce": _coalesce,
    "concat": _concat,
    "format": _format,
    "join": _join,
    "string": _string,
    "json": _json,
    "tolower": _recasing("tolower"),
    "toupper": _recasing("toupper"),
    "startswith": _starts_with,
    "take": _take,
    "substring": _substring,
    "length": _length,
    "contains": _contains,
    "array": _as_array,
    "tryget": _try_get,
    "createobject": _create_object,
    "objectkeys": lambda holder: [key_value(key) for key in _sorted_keys(holder)],
    "items": lambda holder: [{"key": key_value(key), "value": holder[key]} for key in _sorted_keys(holder)],
    "shallowmerge": _shallow_merge,
    "union": _union,
    "toobject": _to_object,
}
