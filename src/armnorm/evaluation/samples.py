"""Parameter sets to try when the user gives none."""

from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.declarations import Declarations, variants
from armnorm.evaluation.values import MISSING, Symbolic
from armnorm.template.structure import Template, lower_keys

ALL_SET = "optional parameters set"
_MAX_DEPTH = 5
_MAX_CHOICES = 4
_EMPTY: dict[str, Any] = {
    "string": "",
    "securestring": "",
    "int": 0,
    "bool": False,
    "array": [],
    "object": {},
    "secureobject": {},
}


class Samples:
    """Where a type leaves the value open, the sample is symbolic: it stands for any value that is not empty."""

    def __init__(self, template: Template) -> None:
        self._types = Declarations(template)
        self._schemas: dict[str, Any] = template.get("parameters", {})
        self._optional = [
            name
            for name, schema in self._schemas.items()
            if "defaultValue" in schema or self._types.resolved(schema).get("nullable")
        ]
        self._required = {
            name: self._sample(schema, name, 0, whole=False)
            for name, schema in self._schemas.items()
            if name not in self._optional
        }

    def sets(self) -> Iterator[tuple[str, dict[str, Any]]]:
        yield "optional parameters unset" if self._optional else "required parameters only", self._required
        if self._optional:
            yield ALL_SET, {name: self._sample(schema, name, 0, whole=True) for name, schema in self._schemas.items()}
            empty = {name: value for name in self._optional if (value := self._empty(name)) is not MISSING}
            yield "optional parameters empty", self._required | empty
        for name, schema in self._schemas.items():
            declared = self._types.resolved(schema)
            choices = declared.get("allowedvalues", (True, False) if declared["type"] == "bool" else ())
            for number, value in enumerate(choices[:_MAX_CHOICES] if declared["type"] != "array" else (), 1):
                if value != self._required.get(name, schema.get("defaultValue")):
                    label = str(value).lower() if declared["type"] == "bool" else f"allowed value {number}"
                    yield f"{name} = {label}", self._required | {name: value}
            if (
                declared["type"] in ("array", "object")
                and name in self._required
                and (value := self._empty(name)) is not MISSING
            ):
                yield f"{name} empty", self._required | {name: value}

    def each_optional_alone(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """For a template that rejects them all together."""
        for name in self._optional:
            if self._types.resolved(self._schemas[name])["type"] != "bool":
                yield f"{name} set", self._required | {name: self._sample(self._schemas[name], name, 0, whole=True)}

    def _empty(self, name: str) -> Any:
        declared = self._types.resolved(self._schemas[name])
        value = _EMPTY.get(declared["type"], MISSING)
        is_ruled_out = (
            declared.get("minlength", 0) > 0
            or not declared.get("minvalue", 0) <= 0 <= declared.get("maxvalue", 0)
            or (value != [] and value not in declared.get("allowedvalues", [value]))
            or declared.get("prefixitems")
            or variants(declared)
            or not all(
                self._types.resolved(member).get("nullable")
                for member in lower_keys(declared.get("properties")).values()
            )
        )
        return MISSING if is_ruled_out else value

    def _sample(self, schema: Any, name: str, depth: int, *, whole: bool) -> Any:
        """With `whole`, optional members are set too."""
        declared = self._types.resolved(schema if isinstance(schema, dict) else _EMPTY["object"])
        kind, allowed = declared["type"], declared.get("allowedvalues")
        if allowed:
            return (
                allowed[0]
                if kind != "array" or isinstance(allowed[0], list)
                else [allowed[0]] * max(1, min(declared.get("minlength", 1), 10))
            )
        if kind in ("bool", "int"):
            return True if kind == "bool" else min(max(2, declared.get("minvalue", 2)), declared.get("maxvalue", 2**63))
        if depth > _MAX_DEPTH:
            return Symbolic("sample", name)
        if choices := variants(declared):
            return self._sample(next(iter(choices.values())), name, depth + 1, whole=whole)
        if kind == "array":
            count = min(max(1 if depth else 2, declared.get("minlength", 0)), declared.get("maxlength", 10), 10)
            items = declared.get("prefixitems") or [declared.get("items")] * count
            return [self._sample(item, f"{name}[{at}]", depth + 1, whole=whole) for at, item in enumerate(items)]
        if isinstance(members := declared.get("properties"), dict):
            wanted = {
                key: member
                for key, member in members.items()
                if (whole and depth < 2) or not self._types.resolved(member).get("nullable")
            }
            return {
                key: self._sample(member, f"{name}.{key}", depth + 1, whole=whole) for key, member in wanted.items()
            }
        return Symbolic("sample", name)
