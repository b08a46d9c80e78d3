"""User-defined types, as a tree: what a declaration comes to, and what hides among its members."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, TypeAlias

from armnorm.diagnostics import Diagnostic, Path, Refusal, diagnostic
from armnorm.reading.source import dump
from armnorm.template.normalizing import DECLARATION, normalized_declaration
from armnorm.template.pointers import pointed_at
from armnorm.template.structure import Template, lower_keys, without

Schema: TypeAlias = dict[str, Any]
Bounds: TypeAlias = tuple[int | None, int | None]
# The definitions that mean the same in every level, by their text. Each module has its own copy of what it imports.
SharedTypes: TypeAlias = dict[bytes, "Type"]

# Spelled as Microsoft's template schema spells them.
TYPE_NAMES = {
    name.lower(): name for name in ("string", "securestring", "int", "bool", "object", "secureObject", "array")
}
PLAIN_TYPES = frozenset(TYPE_NAMES.values())
_SPELLED = (*TYPE_NAMES.values(), None)
SECURE_TYPES = ("securestring", "secureObject")
MEMBER_CHECKS = ("properties", "additionalProperties", "items", "prefixItems", "discriminator", "sealed")
BOUNDS = ("minValue", "maxValue", "minLength", "maxLength")
INT_RANGE = {"minValue": -(2**63), "maxValue": 2**63 - 1}
UNBOUNDED: Bounds = (None, None)
_JSON_KINDS = {"securestring": "string", "secureObject": "object"}
_CONSTRAINTS = frozenset({*MEMBER_CHECKS, *BOUNDS, "allowedValues", "validate"})
_ASKING = ("type", *_CONSTRAINTS)
_KEYS = frozenset(DECLARATION.types)
_BEYOND_ITSELF = frozenset({"$ref", "validate", *MEMBER_CHECKS})
_SECRET, _VALIDATOR, _REFERENCE = 1, 2, 4
_DECLARING_SECTIONS = ("definitions", "parameters", "outputs")


class Rules(NamedTuple):
    """What a type asks of a value that is not null. Each rule applies only to the kind of value that it suits."""

    kind: str | None  # string, int, bool, object or array; None for any
    is_constrained: bool = False  # by any of the rules below
    allowed: list[Any] | None = None
    magnitude: Bounds = UNBOUNDED
    length: Bounds = UNBOUNDED
    members: "dict[str, tuple[str, Type]]" = {}  # noqa: RUF012  # by lower-case name
    other_members: "Type | bool | None" = None  # a type, whether there may be any, or unsaid
    tag: str | None = None
    variants: "dict[str, Type]" = {}  # noqa: RUF012  # by lower-case tag
    first_items: "Sequence[Type]" = ()
    other_items: "Type | bool" = True
    validators: Any = None


_UNCONSTRAINED = {kind: Rules(kind and _JSON_KINDS.get(kind, kind)) for kind in (*PLAIN_TYPES, None)}


class Type:
    """One schema. Types may be recursive, so the tree is a graph once `base` is followed."""

    __slots__ = ("_rules", "base", "fault", "holds", "is_nullable", "kind", "origin", "parts", "schema", "written")

    def __init__(self, written: Schema) -> None:
        self.written = written
        self.base: Type | None = None  # what its `$ref` names
        self.origin: Type | None = None  # the type along `base` that asks all that it asks
        self.fault: Diagnostic | None = None  # why `$ref` names nothing; its path is empty
        self.parts: dict[str, Any] = {}  # the types under each of its own keys in MEMBER_CHECKS
        self.holds = 0  # _SECRET, _VALIDATOR and _REFERENCE, at any depth
        self._rules: Rules | None = None
        self.settle(written)

    def settle(self, schema: Schema) -> None:
        """`schema` has its keys, with those of its `$ref` chain merged in. The nearest of two equal keys wins."""
        self.schema, kind, nullable = schema, schema.get("type"), schema.get("nullable")
        # The ARM type, spelled one way. None for Bicep's `any`.
        self.kind: str | None = kind if kind in _SPELLED else TYPE_NAMES.get(str(kind).lower(), "object")
        # A member's declaration is as the file has it, and ARM takes "false" for false.
        self.is_nullable = nullable.strip().lower() != "false" if type(nullable) is str else bool(nullable)

    @property
    def holds_secret(self) -> bool:
        """It is secure, or a member is, at any depth."""
        return bool(self.holds & _SECRET)

    @property
    def holds_validator(self) -> bool:
        return bool(self.holds & _VALIDATOR)

    @property
    def definition(self) -> "Type":
        """The end of its `$ref` chain."""
        *_, last = self.chain()
        return last

    @property
    def properties(self) -> "dict[str, Type]":
        return self._part("properties") or {}

    @property
    def additional(self) -> "Type | None":
        """The type of the members that `properties` does not name. A sealed object has none."""
        return self._part("additionalProperties") or None

    @property
    def items(self) -> "Type | None":
        return self._part("items") or None

    @property
    def prefix_items(self) -> "list[Type]":
        return self._part("prefixItems") or []

    @property
    def variants(self) -> "dict[str, Type]":
        """The members of a tagged union, by tag."""
        return self._part("discriminator") or {}

    @property
    def rules(self) -> Rules:
        if self._rules is None:
            plain = _UNCONSTRAINED[self.kind]
            is_plain = _CONSTRAINTS.isdisjoint(self.schema)
            self._rules = plain if is_plain else self.origin.rules if self.origin else self._constrained(plain.kind)
        return self._rules

    def _constrained(self, kind: str | None) -> Rules:
        schema, parts = self.schema, self._all_parts()
        allowed, union = schema.get("allowedValues"), schema.get("discriminator")
        tag = lower_keys(union).get("propertyname") if union else None
        others = False if schema.get("sealed") is True else schema.get("additionalProperties")
        members, variants = parts.get("properties"), parts.get("discriminator")
        return Rules(
            kind,
            True,
            allowed if type(allowed) is list and allowed else None,  # An empty list allows everything.
            _bounds(schema, "minValue", "maxValue"),
            _bounds(schema, "minLength", "maxLength"),
            {name.lower(): (name, member) for name, member in members.items()} if members else {},
            parts.get("additionalProperties") or (others if type(others) is bool else None),
            tag if type(tag) is str else None,
            {name.lower(): variant for name, variant in variants.items()} if variants else {},
            parts.get("prefixItems", ()),
            parts.get("items") or schema.get("items") is not False,
            schema.get("validate"),
        )

    def with_rules(self, rules: Rules) -> "Type":
        changed = Type(self.written)
        changed.base, changed.origin, changed.holds, changed._rules = self.base, self.origin, self.holds, rules
        changed.settle(self.schema)
        return changed

    def is_written_like(self, other: "Type") -> bool:
        """Null aside, the two ask the same. A `$ref`, or a name in a validator, may mean something else in a module."""
        if (self.origin or self) is (other.origin or other):
            return True
        if self.holds & (_REFERENCE | _VALIDATOR) or self.kind != other.kind:
            return False
        return dump(list(map(self.schema.get, _ASKING))) == dump(list(map(other.schema.get, _ASKING)))

    def first_fault(self) -> Diagnostic | None:
        """Why it is no valid type. The path starts at its declaration, unless the fault lies elsewhere."""
        if "$ref" in self.written:
            if (last := self.definition).fault:
                return last.fault
            if last.base:
                return diagnostic("ARM205", f"the type '{last.written['$ref']}' refers to itself", ("$ref",))
        if (kind := self.schema.get("type")) is not None and kind.lower() not in TYPE_NAMES:
            return diagnostic("ARM205", f"'{kind}' is not an ARM type", ("type",))
        return None

    def _part(self, key: str) -> Any:
        return self._all_parts().get(key)

    def _all_parts(self) -> dict[str, Any]:
        """A key beside `$ref` replaces the definition's as a whole."""
        if self.base is None:
            return self.parts
        parts: dict[str, Any] = {}
        for each in reversed(list(self.chain())):
            parts = {key: part for key, part in parts.items() if each.written.get(key) is None} | each.parts
        return parts

    def chain(self) -> "Iterator[Type]":
        seen, link = {self}, self
        yield link
        while link.base and link.base not in seen:
            seen.add(link := link.base)
            yield link


class Types:
    """The types of a level's parameters and outputs. `earlier` are those of another version of the level."""

    def __init__(self, template: Template, earlier: "Types | None" = None, shared: SharedTypes | None = None) -> None:
        self._template = template
        if earlier and template.get("definitions") is not earlier._template.get("definitions"):
            earlier = None
        self._graph: _Graph = earlier._graph if earlier else _Graph(template, {} if shared is None else shared)
        self.parameters: dict[str, Type] = self._section("parameters", earlier.parameters if earlier else {})
        self.outputs: dict[str, Type] = self._section("outputs", earlier.outputs if earlier else {})

    def hold_for(self, template: Template) -> bool:
        return all(template.get(name) is self._template.get(name) for name in _DECLARING_SECTIONS)

    def of(self, schema: Schema) -> Type:
        """The type of any declaration of this level, such as a function's parameter."""
        return self._graph.add(schema)

    def _section(self, section: str, earlier: dict[str, Type]) -> dict[str, Type]:
        return {
            name: known if (known := earlier.get(name)) and known.written is entry else self._graph.add(entry)
            for name, entry in self._template.get(section, {}).items()
        }


class _Graph:
    """Builds each definition once, when a declaration first leads to it."""

    def __init__(self, template: Template, shared: SharedTypes) -> None:
        self._template, self._shared = template, shared
        self._by_reference: dict[str, Type | None] = {}
        self._unlinked: list[Type] = []
        self._holders: dict[Type, list[Type]] = defaultdict(list)  # those that have it as a member or as their base

    def add(self, schema: Schema) -> Type:
        built = self._built(schema)
        if self._unlinked:
            self._link()
        return built

    def _built(self, schema: Schema) -> Type:
        if not _KEYS.issuperset(schema):
            schema = {DECLARATION.spelling.get(key.lower(), key): member for key, member in schema.items()}
        built = Type(schema)
        if (kind := schema.get("type")) not in ("string", "object") and str(kind)[:6].lower() == "secure":
            built.holds = _SECRET
        if not _BEYOND_ITSELF.isdisjoint(schema):
            self._build_parts(built)
        return built

    def _build_parts(self, holder: Type) -> None:
        for key, part in holder.written.items():
            if key == "$ref":
                self._unlinked.append(holder)
            elif key == "validate" and part is not None:
                holder.holds |= _VALIDATOR
            elif key in ("items", "additionalProperties") and type(part) is dict:
                holder.parts[key] = self._member(part, holder)
            elif key == "prefixItems" and type(part) is list:
                holder.parts[key] = [self._member(item, holder) for item in part]
            elif key in ("properties", "discriminator"):
                named = part if key == "properties" else lower_keys(part).get("mapping")
                members = named.items() if type(named) is dict else ()
                holder.parts[key] = {name: self._member(each, holder) for name, each in members}

    def _member(self, written: Any, holder: Type) -> Type:
        """What is no declaration asks nothing of a value."""
        member = self._built(written if type(written) is dict else {"nullable": True})
        holder.holds |= member.holds
        if member.holds & _REFERENCE or "$ref" in member.written:
            holder.holds |= _REFERENCE
            self._holders[member].append(holder)
        return member

    def _link(self) -> None:
        """Loops, because a chain of types may be very long."""
        linked = []
        while self._unlinked:
            linked.append(holder := self._unlinked.pop())
            reference = str(holder.written["$ref"])
            try:
                holder.base = self._named(reference)
            except Refusal as refusal:
                holder.fault = refusal.diagnostics[0]
            if holder.base:
                self._holders[holder.base].append(holder)
                self._spread(holder, holder.base.holds)
            elif not holder.fault:
                holder.fault = diagnostic("ARM205", f"the type '{reference}' leads nowhere", ("$ref",))
        for holder in linked:
            _settle_chain(holder)

    def _named(self, reference: str) -> Type | None:
        if reference not in self._by_reference:
            target, path = pointed_at(self._template, reference), tuple(reference.split("/")[1:])
            self._by_reference[reference] = None if target is None else self._definition(target, path)
        return self._by_reference[reference]

    def _definition(self, written: Any, path: Path) -> Type:
        text = dump(written) if path[0] == "definitions" else b""  # Another section may hold a tree.
        if text in self._shared:
            return self._shared[text]
        built = self._built(normalized_declaration(written, path))
        if text and not (built.holds & (_REFERENCE | _VALIDATOR) or "$ref" in built.written):
            self._shared[text] = built
        return built

    def _spread(self, start: Type, holds: int) -> None:
        """Marks a type, and all that hold it."""
        pending = [start]
        while pending:
            if holds & ~(each := pending.pop()).holds:
                each.holds |= holds
                pending += self._holders.get(each, ())


def _settle_chain(start: Type) -> None:
    chain = list(takewhile(lambda each: "$ref" in each.schema, start.chain()))
    for each in reversed(chain):
        base = each.base if each.base and "$ref" not in each.base.schema else None  # None for a fault or a cycle
        each.settle(_merged(each.written, base.schema if base else {"type": "object"}))
        if base and each.written.keys().isdisjoint(_ASKING):
            each.origin = base.origin or base


def _merged(near: Schema, far: Schema) -> Schema:
    """A null constraint beside `$ref` leaves the definition's in force."""
    merged = without(far, "metadata") | without(near, "$ref")
    if None in near.values():
        merged |= {key: far[key] for key, value in near.items() if value is None and key in far}
    if type(far.get("metadata")) is dict and type(near.get("metadata", {})) is dict:
        merged["metadata"] = far["metadata"] | near.get("metadata", {})
    return merged


def _bounds(schema: Schema, lowest: str, highest: str) -> Bounds:
    if lowest not in schema and highest not in schema:
        return UNBOUNDED
    try:  # A member's declaration is as the file has it, and ARM takes "2" for 2.
        read = normalized_declaration({key: schema.get(key) for key in (lowest, highest)}, ())
    except Refusal:
        return UNBOUNDED
    return read.get(lowest), read.get(highest)
