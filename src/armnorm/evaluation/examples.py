"""Values for a declared type: typical ones to deploy with, and ones at its edges to test its checks with."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Any

from armnorm.evaluation.declarations import Type
from armnorm.evaluation.instances import with_values
from armnorm.evaluation.values import Symbolic
from armnorm.functions.values import INT64

_MAX_DEPTH = 6
_MAX_OPTIONAL_DEPTH = 3
_MAX_RECURSION = 5  # No expression can check a type that contains itself to every depth.
_MAX_ITEMS = 10
_MAX_LENGTH = 2_000
ANY = Type({}, {})
EMPTY: dict[str, Any] = {"string": "", "int": 0, "bool": False, "array": [], "object": {}}
_GROUP = "/subscriptions/00000000-0000-0000-0000-000000000002/resourceGroups/other"
# Templates take strings apart by what their names promise.
_TEXTS = (
    (r"(subscription|tenant|principal|client|object|app)ids?$", "00000000-0000-0000-0000-0000{}"),
    (r"subnet(resource)?ids?$", _GROUP + "/providers/Microsoft.Network/virtualNetworks/Net/subnets/S{}"),
    (r"ids?$", _GROUP + "/providers/Example.Provider/things/T{}"),
    (r"ur[il]s?$|endpoint$", "https://example.invalid/U{}/"),
    (r"cidr$|address(prefix|space)(es)?$", "10.0.0.0/16"),
    (r"", "Ab{}"),
)


def _or_any(declared: Type | bool | None) -> Type:
    return declared if isinstance(declared, Type) else ANY


def _clamped(wanted: int, declared: Type, of: str) -> int:
    return min(max(wanted, declared.bounds.get(f"min{of}", wanted)), declared.bounds.get(f"max{of}", INT64))


class Examples:
    """Where a type leaves a value open, its example is a symbolic sample: any such value that is not empty."""

    def __init__(self) -> None:
        self.types: dict[Symbolic, Type] = {}

    def sample(self, declared: Type, name: str) -> Symbolic:
        self.types[sample := Symbolic("sample", name, declared.kind)] = declared
        return sample

    def of(self, declared: Type, name: str, *, whole: bool = False, variant: int = 0, depth: int = 0) -> Any:
        """With `whole`, optional members are set too. `variant` picks among the choices at every depth."""

        def part(inner: Type, step: str, offset: int = 0) -> Any:
            return self.of(inner, name + step, whole=whole, variant=variant + offset, depth=depth + 1)

        if choices := [choice for choice in declared.allowed if choice is not None]:
            choice = choices[variant % len(choices)]
            is_item = declared.kind == "array" and declared.allows_items
            return [choice] * min(_clamped(1, declared, "length"), _MAX_ITEMS) if is_item else choice
        if declared.kind == "bool":
            return variant % 2 == 0
        if declared.kind == "int":
            return _clamped(2 + variant % 2, declared, "value")
        if depth > _MAX_DEPTH:
            return self.sample(declared, name)
        if declared.kind == "array":
            count = min(_clamped(1 if depth else 2, declared, "length"), _MAX_ITEMS)
            items = declared.first_items or [_or_any(declared.other_items)] * count * (
                declared.other_items is not False
            )
            return [part(item, f"[{at}]", at) for at, item in enumerate(items)]
        if not (declared.members or declared.variants or declared.other_members not in (None, True)):
            return self.sample(declared, name)
        sets_optional = whole and depth < _MAX_OPTIONAL_DEPTH
        value = {k: part(m, f".{k}") for k, m in declared.members.items() if sets_optional or not m.is_nullable}
        if declared.variants:
            tag, chosen = list(declared.variants.items())[variant % len(declared.variants)]
            value = {declared.tag: tag} | value | (inner if isinstance(inner := part(chosen, ""), dict) else {})
        elif isinstance(declared.other_members, Type) and (whole or not value):
            value["other"] = part(declared.other_members, ".other")
        return value

    def concrete(self, value: Any) -> Any:
        """`value`, with one of the values that each sample stands for."""
        return with_values(value, self._instance)

    def _instance(self, sample: Symbolic) -> Any:
        if sample.op == "text":
            return "".join(map(str, self.concrete(list(sample.args))))
        declared, name = self.types[sample], sample.args[0]
        if declared.allowed or declared.kind in ("int", "bool"):
            return self.of(declared, name)
        if declared.kind in ("array", "object"):
            return (
                {"Key": "Value"}
                if declared.kind == "object" and declared.other_members is None
                else EMPTY[declared.kind]
            )
        word = name.lower().rstrip("[]0123456789")
        form = next(form for pattern, form in _TEXTS if re.search(pattern, word))
        text = form.format(blake2b(name.encode(errors="replace"), digest_size=4).hexdigest())
        length = min(_clamped(len(text), declared, "length"), _MAX_LENGTH)
        return text[:length].ljust(length, "x")

    def edges(self, declared: Type, name: str) -> Iterator[tuple[str, Any]]:
        """Values on both sides of each rule of the type, the shallowest first, and what each is. None is symbolic."""
        pending: deque[tuple[list[Type], str, Callable[[Any], Any]]] = deque([([declared], name, lambda value: value)])
        while pending:
            types, path, wrap = pending.popleft()
            yield from ((f"{path} {what}", wrap(value)) for what, value in self._own_edges(types[-1], path))
            for part, step, put in self._parts(types[-1], path) if len(types) <= _MAX_DEPTH else ():
                if not part.definition or [each.definition for each in types].count(part.definition) < _MAX_RECURSION:
                    pending.append(([*types, part], path + step, _chained(put, wrap)))

    def _typical(self, declared: Type, name: str, variant: int = 0) -> Any:
        return self.concrete(self.of(declared, name, variant=variant))

    def _own_edges(self, declared: Type, name: str) -> Iterator[tuple[str, Any]]:
        yield "with an ordinary value", (typical := self._typical(declared, name))
        yield from self.limit_edges(declared, name)
        if isinstance(typical, dict):
            yield "with an unknown member", typical | {"unknownMember": "x"}
            yield from ((f"without {key}", {k: v for k, v in typical.items() if k != key}) for key in typical)
            yield from [("with an unknown tag", typical | {declared.tag: "unknown"})] * bool(declared.tag)
        elif declared.first_items and isinstance(typical, list):
            yield from (("with an item less", typical[:-1]), ("with an item more", [*typical, "x"]))
        other_kinds = {"a string": "x", "a number": 1, "a boolean": True, "an array": [], "an object": {}, "null": None}
        yield from ((f"as {what}", value) for what, value in other_kinds.items())

    def limit_edges(self, declared: Type, name: str) -> Iterator[tuple[str, Any]]:
        """Those of the bounds and the allowed values alone."""
        typical = self._typical(declared, name)
        for key, bound in declared.bounds.items():
            for what, amount in (("past", bound + (1 if key.startswith("max") else -1)), ("at", bound)):
                label = f"{what} its {key[:3]}imum"
                if key.endswith("value") and -INT64 <= amount < INT64:
                    yield label, amount
                elif key.endswith("length") and 0 <= amount <= _MAX_LENGTH:
                    yield label, (typical[:1] or ["x"]) * amount if isinstance(typical, list) else "x" * amount
        if declared.allowed:
            is_item = declared.kind == "array" and declared.allows_items
            for other in _beside(declared.allowed):
                yield "outside its allowed values", [other] if is_item else other
            for number in range(len(declared.allowed)):
                yield f"as allowed value {number + 1}", self._typical(declared, name, number)

    def _parts(self, declared: Type, name: str) -> Iterator[tuple[Type, str, Callable[[Any], Any]]]:
        """The type of each part, the step to it, and how to put a value there."""
        typical = self._typical(declared, name)
        if isinstance(typical, list):
            for at, item in enumerate(declared.first_items or [declared.other_items] * bool(typical)):
                if isinstance(item, Type):
                    yield item, f"[{at}]", _putting(typical, at)
        elif isinstance(typical, dict):
            yield from ((member, f".{key}", _putting(typical, key)) for key, member in declared.members.items())
            if isinstance(declared.other_members, Type):
                yield declared.other_members, ".other", _putting(typical, "other")
            shared = {key: typical[key] for key in declared.members if key in typical}
            for tag, variant in declared.variants.items():
                yield variant, f"({tag})", lambda value: shared | value if isinstance(value, dict) else value


def _beside(allowed: list[Any]) -> list[Any]:
    numbers = [choice for choice in allowed if type(choice) is int]
    swapped = [choice.swapcase() for choice in allowed[:1] if isinstance(choice, str)]
    return [max(numbers) + 1] if numbers else [not allowed[0]] if type(allowed[0]) is bool else ["other", *swapped]


def _putting(holder: Any, key: Any) -> Callable[[Any], Any]:
    def put(value: Any) -> Any:
        changed = holder.copy()
        changed[key] = value
        return changed

    return put


def _chained(first: Callable[[Any], Any], then: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: then(first(value))
