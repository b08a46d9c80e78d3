"""User-defined types: what a declaration comes to, and what hides among its members."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias

from armnorm.diagnostics import Diagnostic, Path, Refusal, diagnostic
from armnorm.reading.source import dump
from armnorm.template.normalizing import normalized_declaration
from armnorm.template.structure import Template, without

Schema: TypeAlias = dict[str, Any]

# Spelled as Microsoft's template schema spells them.
TYPE_NAMES = {
    name.lower(): name for name in ("string", "securestring", "int", "bool", "object", "secureObject", "array")
}
PLAIN_TYPES = frozenset(TYPE_NAMES.values())
SECURE_TYPES = ("securestring", "secureObject")
MEMBER_CHECKS = ("properties", "additionalProperties", "items", "prefixItems", "discriminator", "sealed")
_SIMPLE_KEYS = frozenset({"type", "metadata", "nullable", "defaultValue", "allowedValues", "value", "copy", "name"})


class Types:
    def __init__(self, template: Template, report: Callable[[Diagnostic], None]) -> None:
        self._template = template
        self._report = report
        self._by_reference: dict[str, Schema] = {}
        self._lowered: dict[int, dict[str, Any]] = {}

    @cached_property
    def parameters(self) -> dict[str, Schema]:
        return self._section("parameters")

    @cached_property
    def outputs(self) -> dict[str, Schema]:
        return self._section("outputs")

    def is_secure(self, section: str, name: str) -> bool:
        """If any part of a type is secure, 2.0 hides the whole value."""
        return id(declared := self._template[section][name]) in self._secure or _is_secure(declared)

    def validated(self) -> list[Path]:
        """The declarations whose type has a `validate` anywhere."""
        if b'"validate"' not in self._text:
            return []
        marked = self._holding(lambda schema: "validate" in schema)
        return [path for path, schema in self._declarations if id(schema) in marked]

    def _section(self, section: str) -> dict[str, Schema]:
        return {name: self._resolved(entry, (section, name)) for name, entry in self._template.get(section, {}).items()}

    def _resolved(self, declaration: Schema, path: Path) -> Schema:
        """`declaration` with its `$ref` chain merged in. The nearest of two equal keys wins."""
        if "$ref" in declaration:
            declaration = _merged(declaration, self._followed(declaration["$ref"], (*path, "$ref")))
        if "type" not in declaration or declaration["type"] in PLAIN_TYPES:
            return declaration
        if declaration["type"].lower() not in TYPE_NAMES:
            self._report(diagnostic("ARM205", f"'{declaration['type']}' is not an ARM type", (*path, "type")))
        return declaration | {"type": TYPE_NAMES.get(declaration["type"].lower(), "object")}

    def _followed(self, reference: str, path: Path) -> Schema:
        chain: dict[str, Schema] = {}
        while reference not in self._by_reference:
            target = self._target(reference)
            if target is None or reference in chain:
                fault = "leads nowhere" if target is None else "refers to itself"
                self._report(diagnostic("ARM205", f"the type '{reference}' {fault}", path))
                return {"type": "object"}
            try:
                schema = normalized_declaration(target, tuple(reference.split("/")[1:]))
            except Refusal as refusal:
                for found in refusal.diagnostics:
                    self._report(found)
                return {"type": "object"}
            if "$ref" in schema:
                chain[reference], reference = schema, schema["$ref"]
            else:
                self._by_reference[reference] = schema
        resolved = self._by_reference[reference]
        for reference, schema in reversed(chain.items()):
            resolved = self._by_reference[reference] = _merged(schema, resolved)
        return resolved

    def _target(self, reference: object) -> Any:
        if type(reference) is not str or not reference.startswith("#/"):
            return None
        if "%" in reference:
            from urllib.parse import unquote

            reference = unquote(reference)
        value: Any = self._template
        for segment in reference[2:].split("/"):
            key = segment.replace("~1", "/").replace("~0", "~")
            if type(value) is dict:
                value = value[key] if key in value else self._lower(value).get(key.lower())
            else:
                items = value if type(value) is list else ()
                value = next((item for position, item in enumerate(items) if str(position) == key), None)
        return value

    def _lower(self, value: dict[str, Any]) -> dict[str, Any]:
        if id(value) not in self._lowered:
            self._lowered[id(value)] = {key.lower(): member for key, member in value.items() if member is not None}
        return self._lowered[id(value)]

    @cached_property
    def _declarations(self) -> list[tuple[Path, Schema]]:
        """Those that have more to them than a plain type."""
        found: list[tuple[Path, Schema]] = []
        for section in ("parameters", "outputs"):
            declared = self._template.get(section, {}).items()
            found += [((section, name), entry) for name, entry in declared if not _SIMPLE_KEYS.issuperset(entry)]
        for position, namespace in enumerate(self._template.get("functions", ())):
            for name, function in namespace["members"].items():
                path = ("functions", position, "members", name)
                found += [(path, schema) for schema in (*function["parameters"], function["output"])]
        return found

    @cached_property
    def _secure(self) -> set[int]:
        # A `$ref` may also lead into a plain declaration, which the text leaves out.
        has_any = b'"secure' in self._text or re.search(b'"#/(?!definitions/)', self._text)
        return self._holding(_is_secure) if has_any else set()

    @cached_property
    def _text(self) -> bytes:
        """The compound types, in lower case. Searching this is much cheaper than following them."""
        compound = [schema for _, schema in self._declarations]
        return dump([self._template.get("definitions"), compound]).lower()

    def _holding(self, test: Callable[[Schema], bool]) -> set[int]:
        """The ids of the schemas that pass `test` or have a member that does. Types may be recursive."""
        schemas, holders = self._graph
        marked = {key for key, schema in schemas.items() if test(schema)}
        pending = list(marked)
        while pending:
            new = set(holders[pending.pop()]) - marked
            marked |= new
            pending += new
        return marked

    @cached_property
    def _graph(self) -> tuple[dict[int, Schema], dict[int, list[int]]]:
        schemas: dict[int, Schema] = {}
        holders: dict[int, list[int]] = defaultdict(list)
        pending = [schema for _, schema in self._declarations]
        while pending:
            key = id(written := pending.pop())
            if key not in schemas:
                schemas[key] = self._lower(written)
                for member in self._members(schemas[key]):
                    if type(member) is dict:
                        holders[id(member)].append(key)
                        pending.append(member)
        return schemas, holders

    def _members(self, schema: Schema) -> list[Any]:
        members = [schema.get("items"), schema.get("additionalproperties"), self._target(schema.get("$ref"))]
        union = schema.get("discriminator")
        mapping = self._lower(union).get("mapping") if type(union) is dict else None
        for group in (schema.get("properties"), schema.get("prefixitems"), mapping):
            members += group.values() if type(group) is dict else group if type(group) is list else ()
        return members


def _is_secure(schema: Schema) -> bool:
    return str(schema.get("type"))[:6].lower() == "secure"


def _merged(near: Schema, far: Schema) -> Schema:
    merged = without(far, "metadata") | without(near, "$ref")
    if type(far.get("metadata")) is dict and type(near.get("metadata", {})) is dict:
        merged["metadata"] = far["metadata"] | near.get("metadata", {})
    return merged
