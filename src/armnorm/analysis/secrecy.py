"""When 2.0 hides an output. That goes by its value: it is hidden while it holds a secure member that is not null."""

from collections.abc import Callable, Iterator

from armnorm.analysis.graphs import reachable
from armnorm.analysis.level import Level
from armnorm.analysis.types import SECURE_TYPES, Type
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import claimed_name, lambda_names
from armnorm.expressions.checked import unchecked
from armnorm.expressions.nodes import (
    FALSE,
    NULL,
    TRUE,
    Expr,
    all_in_turn,
    any_of,
    call,
    get,
    is_call,
    is_null,
    negate,
    try_get,
)
from armnorm.template.structure import lower_keys


def hiding(declared: Type, value: Expr, level: Level) -> Expr:
    """The test that 2.0 hides `value`, given that it is not null. Raises `Problem` if there is no finite one."""
    return _Hiding(level, lambda_names(value)).of(declared, value, ())


def _can_hide(declared: Type) -> bool:
    """The variants of a tagged union are left out, because what is secure in them hides nothing."""

    def members(each: Type) -> Iterator[Type]:
        return filter(None, (*each.properties.values(), *each.prefix_items, each.items, each.additional))

    return any(each.kind in SECURE_TYPES for each in reachable([declared], members))


class _Hiding:
    def __init__(self, level: Level, taken: set[str]) -> None:
        self._facts, self._taken = level.facts, taken

    def of(self, declared: Type, value: Expr, open_types: tuple[Type, ...]) -> Expr:
        if declared.kind in SECURE_TYPES:
            return TRUE
        value = self._facts.spelled_out(unchecked(value))
        if not _can_hide(declared) or value == NULL or is_call(value, "fail"):
            return FALSE
        if is_call(value, "if", 3):
            then, otherwise = (self.of(declared, branch, open_types) for branch in value.args[1:])
            return then if then == otherwise else call("if", value.args[0], then, otherwise)
        if (
            is_call(value, "map", 2)
            and is_call(each := value.args[1], "lambda")
            and each.args
            and not declared.prefix_items
        ):
            if self._member(declared.items, each.args[-1], open_types) == FALSE:
                return FALSE
        elif is_call(value, "createArray"):
            types = [*declared.prefix_items, *[declared.items] * len(value.args)]
            return any_of(self._member(kind, item, open_types) for kind, item in zip(types, value.args, strict=False))
        if is_call(value, "createObject") and all(type(key) is str for key in value.args[::2]):
            named = lower_keys(declared.properties)
            members = zip(value.args[::2], value.args[1::2], strict=False)
            return any_of(
                self._member(named.get(str(key).lower(), declared.additional), each, open_types)
                for key, each in members
            )
        if declared in open_types:
            raise Problem("ARM111", "its type is recursive, so no expression can tell whether it holds a secret")
        return any_of(self._of_computed(declared, value, (*open_types, declared)))

    def _of_computed(self, declared: Type, value: Expr, open_types: tuple[Type, ...]) -> Iterator[Expr]:
        members: list[tuple[Expr, Type]] = [*declared.properties.items(), *enumerate(declared.prefix_items)]
        for key, member in members:
            yield self._member(member, try_get(value, key), open_types)
        if declared.items:
            rest = call("skip", value, len(declared.prefix_items)) if declared.prefix_items else value
            yield self._any(rest, lambda item: self._member(declared.items, item, open_types))
        if declared.additional:
            named = call("createArray", *map(str.lower, declared.properties))

            def of_other(entry: Expr) -> Expr:
                is_other = negate(call("contains", named, call("toLower", get(entry, "key")))) if named.args else TRUE
                return all_in_turn(is_other, self._member(declared.additional, get(entry, "value"), open_types))

            yield self._any(call("items", value), of_other)

    def _member(self, declared: Type | None, value: Expr, open_types: tuple[Type, ...]) -> Expr:
        if not declared or value == NULL or (test := self.of(declared, value, open_types)) == FALSE:
            return FALSE
        is_given = not declared.is_nullable or not isinstance(value, tuple) or is_call(value, "createObject")
        return test if is_given else all_in_turn(negate(is_null(value)), test)

    def _any(self, items: Expr, test_of: Callable[[Expr], Expr]) -> Expr:
        name = claimed_name("each", self._taken)
        if (test := test_of(call("lambdaVariables", name))) in (TRUE, FALSE):
            return all_in_turn(test, negate(call("empty", items)))
        return call("contains", call("map", items, call("lambda", name, test)), TRUE)
