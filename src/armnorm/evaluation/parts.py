"""The part of an input that a check is about, and values that have something in that place."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

from armnorm.evaluation.declarations import Type
from armnorm.evaluation.display import spelled
from armnorm.evaluation.trace import Guard
from armnorm.evaluation.values import Symbolic, is_op, terms_in

INPUTS = ("sample", "parameter", "external", "resource", "list")
_OTHER_KEY = "unknownMember"


class Each(Enum):
    ITEM = "[*]"
    MEMBER = ".*"


class Part(NamedTuple):
    """A step is a lower-case key, or `Each`."""

    root: Symbolic
    steps: tuple[str | Each, ...] = ()

    def __str__(self) -> str:
        return spelled(self.root) + "".join(s.value if isinstance(s, Each) else f".{s}" for s in self.steps)

    def below(self, step: str | Each) -> "Part":
        return Part(self.root, (*self.steps, step))

    def holds(self, other: "Part") -> bool:
        return self.root == other.root and other.steps[: len(self.steps)] == self.steps


def part_of(term: Any, guards: tuple[Guard, ...] = ()) -> Part | None:
    """The guards say which array a lambda's variable runs over."""
    if is_op(term, "if"):  # A stand-in for null.
        parts = {part_of(branch, guards) for branch in term.args[1:] if isinstance(branch, Symbolic)}
        return parts.pop() if len(parts) == 1 else None
    if is_op(term, "variable"):
        array = part_of(_array_of(term, guards), guards)
        return array and array.below(Each.ITEM)
    if is_op(term, "get") and type(key := term.args[1]) is str:
        entries = _array_of(term.args[0], guards)
        while is_op(entries, "filter"):
            entries = entries.args[0]
        is_entry = is_op(entries, "items") and key.lower() == "value"
        base = part_of(entries.args[0] if is_entry else term.args[0], guards)
        return base and base.below(Each.MEMBER if is_entry else key.lower())
    return Part(term) if isinstance(term, Symbolic) and term.op in INPUTS else None


def _array_of(variable: Symbolic, guards: tuple[Guard, ...]) -> Any:
    return next((guard.value for guard in guards if variable.op == "variable" and guard.term == variable), None)


def subject_of(test: Symbolic, guards: tuple[Guard, ...]) -> Part | None:
    """The one part that a test is about. It may also look at what holds that part."""
    parts = set(_parts_in(test, guards))
    deepest = max(parts, key=lambda part: len(part.steps), default=None)
    return deepest if deepest and all(part.holds(deepest) for part in parts) else None


def _parts_in(value: Any, guards: tuple[Guard, ...]) -> Iterator[Part]:
    for term in terms_in(value, lambda term: term.op != "if" and part_of(term, guards) is not None):
        if term.op != "if" and (part := part_of(term, guards)):
            yield part
        elif term.op == "variable":
            yield from _parts_in(_array_of(term, guards), tuple(guard for guard in guards if guard.term != term))


def with_part(whole: Any, steps: tuple[str | Each, ...], value: Any) -> Any:
    """`whole`, with `value` at the end of `steps`. What is missing on the way is made."""
    if not steps:
        return value
    if steps[0] is Each.ITEM:
        return [with_part(whole[0] if isinstance(whole, list) and whole else None, steps[1:], value)]
    members, key = whole if isinstance(whole, dict) else {}, _key_of(steps[0])
    return members | {key: with_part(members.get(key), steps[1:], value)}


def _key_of(step: str | Each) -> str:
    return _OTHER_KEY if isinstance(step, Each) else step


def type_at(declared: Type, whole: Any, steps: tuple[str | Each, ...], start: int) -> Type | bool | None:
    """What `declared`, which is the type after `start` of the steps, says of their end. Tags in `whole` count."""
    found: Type | bool | None = declared
    for at, step in enumerate(steps):
        key = 0 if step is Each.ITEM else _key_of(step)
        if at >= start and isinstance(found, Type):
            found = found.type_of_part(whole, key)
        whole = whole[key]
    return found
