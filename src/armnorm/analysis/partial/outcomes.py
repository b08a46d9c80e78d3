"""What a function gives for partly known arguments, and whether it can fail.

`armnorm.functions` gives every answer. Where it has none, the kind of the result may still be known.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from types import NoneType
from typing import Any, TypeAlias

from armnorm.analysis.partial.values import (
    ALL_KINDS,
    ANYTHING,
    ARRAY,
    BOOL,
    INT,
    MAX_OPTIONS,
    OBJECT,
    ONLY,
    REPORTED,
    STRING,
    Either,
    Kinds,
    Open,
    any_of,
    either,
    is_among,
    items_of,
    kinds_of,
    member_of,
    options_of,
)
from armnorm.functions import Failure, Undecided, Unknown, apply, member

# The risk of evaluating something. ASKS is that of reading a resource or building its id, and nothing worse.
SAFE, ASKS, RISKY = 0, 1, 2
# The value is what comes out if nothing fails.
Outcome: TypeAlias = tuple[Any, int]
ACCESS = "[]"

_FAILS = object()
_ATOMS = frozenset({NoneType, bool, int, str, Open})
_BOOLS, _INTS, _STRINGS, _ARRAYS, _OBJECTS = (ONLY[kind] for kind in (bool, int, str, list, dict))
_SIZED = _STRINGS | _ARRAYS | _OBJECTS
_PIECES = Open(_ARRAYS, item=STRING)  # what `split` gives, which is never empty
_MAKING_FLOATS = ("json", "base64tojson", "float")
_COMPARISONS = ("less", "lessorequals", "greater", "greaterorequals")
# The result, and each list of argument kinds for which the function never fails. The last kind may repeat.
_SIGNATURES: dict[str, tuple[Any, list[tuple[Kinds, ...]]]] = {
    "equals": (BOOL, [(ALL_KINDS,)]),
    "not": (BOOL, [(_BOOLS,)]),
    "empty": (BOOL, [(_SIZED | ONLY[NoneType],)]),
    "length": (INT, [(_SIZED,)]),
    "contains": (BOOL, [(_ARRAYS, ALL_KINDS), (_SIZED, _STRINGS)]),
    "string": (STRING, [(ALL_KINDS - ONLY[NoneType],)]),
    "split": (_PIECES, [(_STRINGS,)]),
    "array": (ARRAY, [(ALL_KINDS - ONLY[NoneType],)]),
    "objectkeys": (Open(_ARRAYS, item=STRING), [(_OBJECTS,)]),
    "items": (Open(_ARRAYS, item={"key": STRING, "value": ANYTHING}), [(_OBJECTS,)]),
    "bool": (BOOL, []),
    "range": (Open(_ARRAYS, item=INT), []),
    **dict.fromkeys(("createobject", "shallowmerge", "toobject", "groupby", "mapvalues"), (OBJECT, [])),
    **dict.fromkeys(("flatten", "sort", "distinct"), (ARRAY, [])),
    **dict.fromkeys(("add", "sub", "mul", "div", "mod", "int", "indexof", "lastindexof"), (INT, [])),
    **dict.fromkeys(("substring", "join", "padleft", "uri", "base64tostring", "datetimeadd"), (STRING, [])),
    **dict.fromkeys(("cidrsubnet", "cidrhost"), (STRING, [])),
    **dict.fromkeys(("startswith", "endswith"), (BOOL, [(_STRINGS,)])),
    **dict.fromkeys(_COMPARISONS, (BOOL, [(_INTS,), (_STRINGS,)])),
    **dict.fromkeys(("tolower", "toupper", "trim", "base64", "guid", "uniquestring"), (STRING, [(_STRINGS,)])),
}


def outcome(name: str, args: Sequence[Any]) -> Outcome:
    """`name` is in lower case."""
    return _remembered(name, *args) if _ATOMS.issuperset(map(type, args)) else _outcome_of_all(name, args)


@lru_cache(maxsize=20_000, typed=True)  # Real files repeat their calls.
def _remembered(name: str, *args: Any) -> Outcome:
    return _outcome_of_all(name, args)


def _outcome_of_all(name: str, args: Sequence[Any]) -> Outcome:
    """Tries each choice among the options of the arguments."""
    choices: Any = (args,)
    if Either in map(type, args) and name not in ("createarray", "createobject"):
        options = [options_of(arg) for arg in args]
        if prod(map(len, options)) > MAX_OPTIONS:
            options = [(any_of(kinds_of(arg)) if type(arg) is Either else arg,) for arg in args]
        choices = product(*options)
    values, worst = [], SAFE
    for choice in choices:
        value, risk = _outcome_of_one(name, choice)
        worst = max(worst, risk)
        if value is not _FAILS:
            values.append(value)
    return values[0] if len(values) == 1 else either(values), worst


def _outcome_of_one(name: str, args: Sequence[Any]) -> Outcome:
    try:
        value = member(*args) if name == ACCESS else apply(name, args)
        return _without_floats(value) if name in _MAKING_FLOATS else value, SAFE
    except Failure:
        return _FAILS, RISKY
    except Undecided:
        if name in _RULES:
            return _RULES[name](*args)
    result, signatures = _SIGNATURES.get(name, (ANYTHING, []))
    return result, _unless(any(_takes(signature, args) for signature in signatures))


def _without_floats(value: Any) -> Any:
    """The engine's versions differ on whether 1.0 equals 1."""
    if type(value) is dict:
        return {key: _without_floats(each) for key, each in value.items()}
    return list(map(_without_floats, value)) if type(value) is list else ANYTHING if type(value) is float else value


def _unless(is_safe: bool) -> int:
    return SAFE if is_safe else RISKY


def _takes(signature: tuple[Kinds, ...], args: Sequence[Any]) -> bool:
    return all(is_among(arg, signature[min(at, len(signature) - 1)]) for at, arg in enumerate(args))


def _access(base: Any, key: Any) -> Outcome:
    if base is REPORTED:
        return base, SAFE
    if type(base) is Open and type(key) is str:
        value = member_of(base, key)
        return value, _unless(base.kinds == _OBJECTS and (value is REPORTED or NoneType not in kinds_of(value)))
    return either(items_of(base)) if kinds_of(key) == _INTS else ANYTHING, RISKY


def _try_get(base: Any, key: Any, *further: Any) -> Outcome:
    if base is REPORTED:
        return base, SAFE
    if base is None:
        return None, _unless(_takes((_STRINGS | _INTS,), (key, *further)))
    if type(base) is Open and type(key) is str:
        found = [member_of(base, key), *([] if base.kinds == _OBJECTS else [None])]
    elif type(base) is dict and kinds_of(key) == _STRINGS:
        found = [*base.values(), None]
    else:
        found = [*items_of(base), None] if kinds_of(key) == _INTS else [ANYTHING]
    value, risk = either(found), _unless(is_among(key, _STRINGS | _INTS))
    if not further:
        return value, risk
    followed = either(option for option in options_of(value) if option is not None)
    for each in further:
        followed, step_risk = outcome(ACCESS, (followed, each))
        risk = max(risk, step_risk)
    return either([followed, *([None] if NoneType in kinds_of(value) else [])]), risk


def _format(pattern: Any, *args: Any) -> Outcome:
    return STRING, _unless(type(pattern) is str and _formats_anything(pattern, len(args)))


@lru_cache(maxsize=4096)
def _formats_anything(pattern: str, count: int) -> bool:
    """Only a style, as in `{0:D2}`, makes it matter what the arguments are."""
    if any(":" in item.partition("}")[0] for item in pattern.split("{")[1:]):
        return False
    try:
        apply("format", [pattern, *[""] * count])
    except (Failure, Undecided):
        return False
    return True


def _concat(*args: Any) -> Outcome:
    if any(kinds_of(arg) == _ARRAYS for arg in args):
        item = either(item for arg in args for item in items_of(arg))
        return Open(_ARRAYS, item=item), _unless(_takes((_ARRAYS,), args))
    if any(kinds_of(arg) == _STRINGS for arg in args):
        return STRING, _unless(_takes((_STRINGS,), args))
    return Open(_STRINGS | _ARRAYS), RISKY


def _union(*args: Any) -> Outcome:
    """Objects fail to merge where one key has values of two kinds."""
    if any(kinds_of(arg) == _ARRAYS for arg in args):
        return _concat(*args)
    filled = [arg for arg in args if arg != {}]
    is_object = any(kinds_of(arg) == _OBJECTS for arg in args)
    return OBJECT if is_object else Open(_ARRAYS | _OBJECTS), _unless(len(filled) < 2 and _takes((_OBJECTS,), args))


def _part(whole: Any, count: Any) -> Outcome:
    kinds = kinds_of(whole) & (_STRINGS | _ARRAYS) or _STRINGS
    is_safe = is_among(whole, kinds) and type(count) is int and abs(count) < 2**31
    return Open(kinds, item=either(items_of(whole))) if list in kinds else STRING, _unless(is_safe)


def _end(whole: Any) -> Outcome:
    if whole is REPORTED or whole is _PIECES:
        return items_of(whole)[0], SAFE
    kinds = kinds_of(whole)
    found = [*items_of(whole), *([None] if list in kinds else []), *([STRING] if str in kinds else [])]
    return either(found), _unless(kinds <= _STRINGS | _ARRAYS)


def _replace(text: Any, old: Any, new: Any) -> Outcome:
    return STRING, _unless(not isinstance(old, Unknown) and bool(old) and _takes((_STRINGS,), (text, old, new)))


_RULES: dict[str, Callable[..., Outcome]] = {
    ACCESS: _access,
    "tryget": _try_get,
    "format": _format,
    "concat": _concat,
    "union": _union,
    "take": _part,
    "skip": _part,
    "first": _end,
    "last": _end,
    "replace": _replace,
}
