"""Checks a value against the declaration of a parameter or an output, and marks what is secure in it."""

from typing import Any
from urllib.parse import unquote

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.terms import equals, is_op
from armnorm.evaluation.values import MISSING, Symbolic, as_secret, is_integer, lookup, type_name
from armnorm.template.structure import Template, lower_keys

BOUNDS = {"minvalue", "maxvalue", "minlength", "maxlength", "allowedvalues"}
KINDS = {
    "string": str,
    "securestring": str,
    "int": int,
    "bool": bool,
    "array": list,
    "object": dict,
    "secureobject": dict,
}


class Declarations:
    """A resolved declaration has lower-case keys, a lower-case `type`, and no `$ref`."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._resolved: dict[int, dict[str, Any]] = {}

    def resolved(self, schema: Any) -> dict[str, Any]:
        if id(schema) not in self._resolved:
            merged, seen = lower_keys(schema), set()
            while isinstance(pointer := merged.pop("$ref", None), str):
                if pointer in seen:
                    raise Failure("a type refers to itself")
                seen.add(pointer)
                merged = lower_keys(self._pointed_at(pointer)) | merged
            self._resolved[id(schema)] = merged | {"type": str(merged.get("type", "")).lower()}
        return self._resolved[id(schema)]

    def _pointed_at(self, pointer: str) -> Any:
        value: Any = self._template
        for key in unquote(pointer).split("/")[1:]:
            members = {str(at): item for at, item in enumerate(value)} if isinstance(value, list) else value
            value = lookup(members, key.replace("~1", "/").replace("~0", "~")) if isinstance(members, dict) else MISSING
        if not isinstance(value, dict):
            raise Failure(f"the type '{pointer}' does not exist")
        return value

    def is_hidden(self, schema: Any) -> bool:
        """Deployment history leaves out a value if any part of its type is secure."""
        seen, pending = set(), [schema]
        while pending:
            if isinstance(written := pending.pop(), dict) and id(written) not in seen:
                seen.add(id(written))
                declared = self.resolved(written)
                if declared["type"].startswith("secure"):
                    return True
                pending += [
                    declared.get("items"),
                    declared.get("additionalproperties"),
                    *declared.get("prefixitems", ()),
                ]
                pending += [*lower_keys(declared.get("properties")).values(), *variants(declared).values()]
        return False

    def checked(self, value: Any, schema: Any, where: str) -> Any:
        declared = self.resolved(schema)
        kind = declared["type"]
        if value is None and kind and not declared.get("nullable"):
            raise Failure(f"{where} is null")
        if value is None or not kind:
            return value
        if not isinstance(value, Symbolic):
            if not isinstance(value, KINDS.get(kind, ())) or (kind == "int" and not is_integer(value)):
                raise Failure(f"{where} must be of type {kind}, but is of type {type_name(value)}")
            if fault := broken_bound(value, declared):
                raise Failure(f"{where} {fault}")
            value = self._with_checked_members(value, declared, where)
        is_secret = kind.startswith("secure") or (
            isinstance(value, Symbolic) and not is_op(value, "if") and self.is_hidden(schema)
        )
        return as_secret(value) if is_secret else value

    def _with_checked_members(self, value: Any, declared: dict[str, Any], where: str) -> Any:
        if isinstance(value, list):
            first, rest = declared.get("prefixitems", []), declared.get("items", True)
            if len(value) < len(first):
                raise Failure(f"{where} has too few items")
            return [
                self._member(item, first[at] if at < len(first) else rest, f"{where}[{at}]")
                for at, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        if choices := variants(declared):
            tag = lookup(value, str(lower_keys(declared["discriminator"]).get("propertyname")))
            if isinstance(tag, Symbolic):
                return value
            if not isinstance(tag, str) or tag.lower() not in choices:
                raise Failure(f"{where} is none of the variants of its type")
            return self.checked(value, choices[tag.lower()], where)
        named = lower_keys(declared.get("properties"))
        for name in named.keys() - {key.lower() for key in value}:
            self._member(None, named[name], f"{where}.{name}")
        rest = declared.get("additionalproperties", True)
        return {
            key: self._member(item, named.get(key.lower(), rest), f"{where}.{key if key.lower() in named else '*'}")
            for key, item in value.items()
        }

    def _member(self, value: Any, schema: Any, where: str) -> Any:
        if schema is False:
            raise Failure(f"{where} is not allowed by the type")
        return self.checked(value, schema, where) if isinstance(schema, dict) else value


def variants(declared: dict[str, Any]) -> dict[str, Any]:
    return lower_keys(lower_keys(declared.get("discriminator")).get("mapping"))


def broken_bound(value: Any, declared: dict[str, Any]) -> str | None:
    if isinstance(value, str | list) or is_integer(value):
        size, low, high = (
            (value, "minvalue", "maxvalue") if is_integer(value) else (len(value), "minlength", "maxlength")
        )
        if not declared.get(low, size) <= size <= declared.get(high, size):
            return "is outside its bounds"
    if (allowed := declared.get("allowedvalues")) is not None:
        by_item = isinstance(value, list) and not any(isinstance(choice, list) for choice in allowed)
        for item in value if by_item else [value]:
            if all(equals(item, choice) is False for choice in allowed):
                return "is not among its allowed values"
    return None
