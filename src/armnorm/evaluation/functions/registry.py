"""The table of built-in functions that need nothing but their arguments."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from armnorm.evaluation.errors import Failure, Undecided
from armnorm.evaluation.values import Symbolic, carrying_secrets_of

_Function = TypeVar("_Function", bound=Callable[..., Any])
# .NET counts UTF-16 units, so these can cut an emoji in half. Their result is then left symbolic.
_COUNT_UTF_16 = frozenset({"substring", "take", "skip", "first", "last", "indexof", "lastindexof", "padleft"})


class Builtin(NamedTuple):
    run: Callable[..., Any]
    derives: bool


BUILTINS: dict[str, Builtin] = {}


def builtin(name: str, *, derives: bool = False) -> Callable[[_Function], _Function]:
    """A function that `derives` new text from its arguments passes their secrecy on to it."""

    def register(function: _Function) -> _Function:
        BUILTINS[name.lower()] = Builtin(function, derives)
        return function

    return register


def apply(name: str, args: list[Any]) -> Any:
    """`name` is in lower case."""
    run, derives = BUILTINS[name]
    try:
        if name in _COUNT_UTF_16 and args and isinstance(args[0], str) and max(args[0], default="") > "\uffff":
            raise Undecided
        result = run(*args)
    except Undecided:
        return Symbolic(name, *args)
    except Failure as failure:
        raise Failure(f"{name}(): {failure.message}") from None
    except (TypeError, ValueError, ArithmeticError, IndexError):
        raise Failure(f"{name}() is given the wrong number of arguments, or one that is not valid") from None
    return carrying_secrets_of(args, result) if derives else result
