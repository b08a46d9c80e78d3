"""The type of a parameter, an output or a function's argument: which values it admits, and which it hides."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Protocol

from armnorm.evaluation.errors import Inconclusive, Malformed, Rejection
from armnorm.evaluation.terms import equals
from armnorm.evaluation.values import MISSING, Symbolic, UnknownKey, as_secret, is_op, lookup
from armnorm.functions.characters import size
from armnorm.functions.values import INT64, is_integer, type_name
from armnorm.template.pointers import pointed_at
from armnorm.template.structure import Template, lower_keys

_KINDS = {"string": "String", "int": "Integer", "bool": "Boolean", "array": "Array", "object": "Object"}
_BOUNDS = ("minvalue", "maxvalue", "minlength", "maxlength")


class Witness(Protocol):
    """Is told of the checks that a type cannot make by itself."""

    def hold(self, value: Symbolic, declared: "Type") -> None: ...

    def forbid(self, test: Symbolic, truth: bool) -> None: ...

    def validate(self, predicate: Any, value: Any) -> bool: ...


class Type:
    """`kind` is in lower case and without "secure". It is empty for Bicep's `any`."""

    def __init__(self, schema: Any, template: Template) -> None:
        self._template = template
        self._declared, self._pointers = _resolved(schema, template)
        written = str(self._declared.get("type", "")).lower()
        self.kind, self.is_secure = written.removeprefix("secure"), written.startswith("secure")
        if written and self.kind not in _KINDS:
            raise Malformed("a declaration has a type that ARM does not know")
        self.is_nullable = str(self._declared.get("nullable")).lower() == "true"
        self.allowed: list[Any] = self._listed("allowedvalues")
        self.bounds = {key: _bound(self._declared[key]) for key in _BOUNDS if key in self._declared}
        self.tag = str(lower_keys(self._declared.get("discriminator")).get("propertyname", ""))
        self.validators = self._listed("validate")[::2]  # Each may be followed by its message.

    @property
    def definition(self) -> str:
        """The pointer at which its chain of `$ref` ends, if it has one."""
        return "".join(self._pointers[-1:]).lower()

    def _listed(self, key: str) -> list[Any]:
        return value if isinstance(value := self._declared.get(key), list) else []

    def _inner(self, schema: Any) -> "Type":
        return Type(schema, self._template)

    def _open_part(self, key: str) -> "Type | bool | None":
        return self._inner(value) if isinstance(value := self._declared.get(key), dict) else value

    @cached_property
    def members(self) -> dict[str, "Type"]:
        """Of names that differ only in case, the last one counts."""
        written = self._declared.get("properties")
        names = {name.lower(): name for name in written} if isinstance(written, dict) else {}
        return {name: self._inner(self._declared["properties"][name]) for name in names.values()}

    @cached_property
    def other_members(self) -> "Type | bool | None":
        return self._open_part("additionalproperties")

    @cached_property
    def first_items(self) -> list["Type"]:
        return [self._inner(schema) for schema in self._listed("prefixitems")]

    @cached_property
    def other_items(self) -> "Type | bool | None":
        return self._open_part("items")

    @cached_property
    def variants(self) -> dict[str, "Type"]:
        mapping = lower_keys(self._declared.get("discriminator")).get("mapping")
        return {tag: self._inner(schema) for tag, schema in mapping.items()} if isinstance(mapping, dict) else {}

    @property
    def leaves_parts_open(self) -> bool:
        """Whether a value may have members or items, and it says nothing of them."""
        says = self.members or self.variants or self.first_items or self.allowed
        return self.kind in ("", "object", "array") and not says and self.other_members is self.other_items is None

    @cached_property
    def limits(self) -> str:
        """Equal for two types with the same bounds and allowed values. Empty if there are none."""
        return repr((sorted(self.bounds.items()), self.allowed)) if self.bounds or self.allowed else ""

    @cached_property
    def may_hide(self) -> bool:
        return self._has_part(lambda part: part.is_secure, in_variants=False)

    @cached_property
    def may_be_secret(self) -> bool:
        return self._has_part(lambda part: part.is_secure, in_variants=True)

    @cached_property
    def may_validate(self) -> bool:
        return self._has_part(lambda part: bool(part.validators), in_variants=True)

    def _has_part(self, is_wanted: Callable[["Type"], bool], *, in_variants: bool) -> bool:
        seen: set[str] = set()
        pending: list[Any] = [self]
        while pending:
            if isinstance(each := pending.pop(), Type):
                if is_wanted(each):
                    return True
                if seen.isdisjoint(each._pointers[:1]):
                    seen.update(each._pointers[:1])
                    pending += [*each.members.values(), each.other_members, *each.first_items, each.other_items]
                    pending += each.variants.values() if in_variants else ()
        return False

    def hides(self, value: Any) -> bool:
        """Deployment history leaves out the whole of a value that has a secure part, unless that is in a variant."""
        if self.is_secure or not self.may_hide or value is None:
            return self.is_secure
        if is_op(value, "if"):
            return any(map(self.hides, value.args[1:]))
        return isinstance(value, Symbolic) or any(
            isinstance(inner, Type) and value[key] is not None and inner.hides(value[key])
            for key, inner in self._parts(value, [self])
        )

    def marked(self, value: Any) -> Any:
        """`value` with its secure parts marked. One that does not fit the type is marked as a whole."""
        if not self.may_be_secret:
            return value
        if is_op(value, "if") and not self.is_secure:
            term = Symbolic("if", value.args[0], *map(self.marked, value.args[1:]))
            return as_secret(term, value.origins) if value.origins - term.origins else term
        layers = self._layers(value)
        if self.is_secure or layers[-1].tag or not isinstance(value, dict | list) or not self._has_kind_of(value):
            return as_secret(value)
        types = dict(self._parts(value, layers))

        def marked(key: Any) -> Any:
            if key not in types:  # It may be a secure member in other case.
                return as_secret(value[key])
            return inner.marked(value[key]) if isinstance(inner := types[key], Type) else value[key]

        return {key: marked(key) for key in value} if isinstance(value, dict) else list(map(marked, types))

    def _has_kind_of(self, value: Any) -> bool:
        return not self.kind or type_name(value) == _KINDS[self.kind]

    def _layers(self, value: Any) -> list["Type"]:
        """This type, and the variants that the value's tags select."""
        layers = [self]
        while isinstance(value, dict) and layers[-1].tag and isinstance(tag := lookup(value, layers[-1].tag), str):
            if (variant := lookup(layers[-1].variants, tag)) is MISSING or len(layers) > len(value):
                break
            layers.append(variant)
        return layers

    def _parts(self, value: Any, layers: list["Type"]) -> Iterator[tuple[Any, "Type | bool | None"]]:
        """The type of each item or member. A second member of the same name, in other case, has none."""
        if isinstance(value, list):
            first = self.first_items
            yield from ((at, first[at] if at < len(first) else self.other_items) for at in range(len(value)))
        elif isinstance(value, dict):
            named = {name.lower(): (name, inner) for layer in layers for name, inner in layer.members.items()}
            rest = next((layer.other_members for layer in layers[::-1] if layer.other_members is not None), None)
            for key in value:
                if (entry := named.get(key.lower())) is None:
                    yield key, None if isinstance(key, UnknownKey) and rest is False else rest
                elif key == entry[0] or (entry[0] not in value and lookup(value, entry[0]) is value[key]):
                    yield key, entry[1]

    def type_of_part(self, value: Any, key: str | int) -> "Type | bool | None":
        """False for a part that `value` may not have. Without a tag that selects a variant, it may have none."""
        layers = self._layers(value)
        may_have_parts = not layers[-1].tag and self._has_kind_of(value) and self._is_allowed(value)
        return may_have_parts and dict(self._parts(value, layers)).get(key)

    def admits(self, value: Any) -> bool:
        """Leaves out `validate`, which needs a deployment to run in."""
        try:
            self.check(value, "")
        except Rejection:
            return False
        return True

    def check(self, value: Any, where: str, witness: Witness | None = None) -> None:
        if is_op(value, "if"):
            self._check_branches(value, where, witness)
            return
        if isinstance(value, Symbolic):
            if value.op == "sample" and self.kind and value.args[1] not in ("", self.kind):
                raise Rejection(f"{where} must be of type {self.kind}, but is of type {value.args[1]}")
            if witness:
                witness.hold(value, self)
        elif value is not None:
            self._check_known(value, where, witness)
        elif not self.is_nullable and (self.kind or (self.allowed and None not in self.allowed)):
            raise Rejection(f"{where} is null")
        if witness and not all(witness.validate(predicate, value) for predicate in self.validators):
            raise Rejection(f"{where} does not pass its validation")

    def _check_branches(self, value: Symbolic, where: str, witness: Witness | None) -> None:
        rejected: list[bool] = []
        for truth, branch in zip((True, False), value.args[1:], strict=True):
            try:
                self.check(branch, where, witness)
            except Rejection:
                if rejected:
                    raise
                rejected.append(truth)
        if rejected and witness:
            witness.forbid(value.args[0], rejected[0])

    def _check_known(self, value: Any, where: str, witness: Witness | None) -> None:
        if not self._has_kind_of(value):
            raise Rejection(f"{where} must be of type {self.kind}, but is of type {type_name(value)}")
        if isinstance(value, int | float) and not -INT64 <= value < INT64:
            if not self.kind:
                raise Inconclusive(f"{where} is a number past 64 bits")
            raise Rejection(f"{where} does not fit 64 bits")
        if fault := self.broken_limit(value):
            raise Rejection(f"{where} {fault}")
        if isinstance(value, list):
            if len(value) < len(self.first_items):
                raise Rejection(f"{where} has too few items")
            for at, inner in self._parts(value, [self]):
                _check_part(value[at], inner, f"{where}[{at}]", witness)
        elif isinstance(value, dict):
            self._check_members(value, where, witness)

    def _check_members(self, value: dict[str, Any], where: str, witness: Witness | None) -> None:
        layers = self._layers(value)
        if layers[-1].tag:
            if isinstance(lookup(value, layers[-1].tag), Symbolic):
                return
            raise Rejection(f"{where} is none of the variants of its type")
        names: dict[str, str] = {}
        for name, inner in (pair for layer in layers for pair in layer.members.items()):
            if name.lower() in names:
                raise Rejection(f"{where}.{name} is declared by the type and by its variant")
            names[name.lower()] = name
            if not inner.is_nullable and ((found := lookup(value, name)) is None or found is MISSING):
                raise Rejection(f"{where}.{name} is missing")
        for key, part in self._parts(value, layers):
            if value[key] is not None:  # A null member counts as absent.
                _check_part(value[key], part, f"{where}.{names.get(key.lower(), '*')}", witness)

    def broken_limit(self, value: Any) -> str | None:
        if self.bounds and (isinstance(value, str | list | float) or is_integer(value)):
            amount = size(value) if isinstance(value, str) else len(value) if isinstance(value, list) else value
            of = "length" if isinstance(value, str | list) else "value"
            if not self.bounds.get(f"min{of}", amount) <= amount <= self.bounds.get(f"max{of}", amount):
                return "is outside its bounds"
        return None if self._is_allowed(value) else "is not among its allowed values"

    def _is_allowed(self, value: Any) -> bool:
        return not self.allowed or all(
            any(equals(item, choice) is not False for choice in self.allowed)
            for item in (value if isinstance(value, list) and self.allows_items else [value])
        )

    @property
    def allows_items(self) -> bool:
        """On an array, the allowed values are those of its items, unless one of them is an array itself."""
        return not any(isinstance(choice, list) for choice in self.allowed)


def _check_part(value: Any, declared: Type | bool | None, where: str, witness: Witness | None) -> None:
    if declared is False:
        raise Rejection(f"{where} is not allowed by the type")
    if isinstance(declared, Type):
        declared.check(value, where, witness)


def _bound(written: Any) -> int:
    try:
        return int(written)
    except (TypeError, ValueError, OverflowError):
        raise Malformed("a declaration has a bound that is no integer") from None


def _resolved(schema: Any, template: Template) -> tuple[dict[str, Any], list[str]]:
    """By lower-case key, and the pointers followed. What stands beside a `$ref` replaces the definition's."""
    merged: dict[str, Any] = {}
    pointers: list[str] = []
    while True:
        merged = {key: value for key, value in lower_keys(schema).items() if value is not None} | merged
        if not isinstance(pointer := merged.pop("$ref", None), str):
            return merged, pointers
        if pointer in pointers:
            raise Malformed("a type refers to itself")
        pointers.append(pointer)
        if not isinstance(schema := pointed_at(template, pointer), dict):
            raise Malformed(f"the type '{pointer}' does not exist")
