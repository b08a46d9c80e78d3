"""A template, read once for any number of evaluations, and the files that its links lead to."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.diagnostics import Path, Refusal
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.evaluation.declarations import Type
from armnorm.evaluation.errors import Malformed, at
from armnorm.evaluation.scope import is_property_loop
from armnorm.evaluation.values import lookup
from armnorm.template.documents import kind_of
from armnorm.template.normalizing import RESOURCE, TEMPLATE, normalized
from armnorm.template.structure import Resource, Template, deployment_properties, lower_keys, resources_in

_VERSIONS = ("1.9-experimental", "1.10-experimental", "2.0", "2.1-experimental", "2.2-experimental")
_SCHEMA, _VERSION = re.compile(r"(?i)deploymentTemplate\.json#?$"), re.compile(r"[0-9]+(\.[0-9]+){3}")
_SECTIONS_OF_2_0 = {"definitions", "imports", "extensions", "asserts"}
_TYPE_KEYS_OF_2_0 = {"nullable", "$ref", "properties", "items", "additionalProperties", "prefixItems", "discriminator"}
OBJECT_WITHOUT_VERSION = "`resources` is an object, but there is no `languageVersion`"


class Declared(NamedTuple):
    name: str
    schema: dict[str, Any]
    type: Type

    @property
    def is_optional(self) -> bool:
        return "defaultValue" in self.schema or self.type.is_nullable


class Function(NamedTuple):
    parameters: dict[str, Type]
    result: Type
    body: Any


class Blueprint:
    """One level. Its sections are keyed by lower-case name, and `source` is its place among all levels."""

    def __init__(self, written: Template, source: Path = ()) -> None:
        try:
            self.template = normalized(written)
        except Refusal as refusal:
            raise Malformed(f"the template is malformed: {refusal.diagnostics[0].message}") from None
        self.source = source
        self._lists_resources = "resources" in lower_keys(written)
        self.version: Any = self.template.get("languageVersion")
        self._modules: dict[Path, Blueprint] = {}

    def module(self, path: Path, body: Template) -> "Blueprint":
        if path not in self._modules:
            self._modules[path] = Blueprint(body, (*self.source, *path, "properties", "template"))
        return self._modules[path]

    def _declared(self, section: str) -> dict[str, Declared]:
        found = {}
        for name, schema in self.template.get(section, {}).items():
            with at(section, name):
                if not self.version and schema.keys() & _TYPE_KEYS_OF_2_0:
                    raise Malformed("this declaration needs a `languageVersion`")
                found[name.lower()] = Declared(name, schema, Type(schema, self.template))
        return found

    @cached_property
    def parameters(self) -> dict[str, Declared]:
        return self._declared("parameters")

    @cached_property
    def outputs(self) -> dict[str, Declared]:
        return self._declared("outputs")

    @cached_property
    def variables(self) -> dict[str, tuple[str, Any]]:
        """The key that each is written under, and its loop if it is made by one."""
        found: dict[str, tuple[str, Any]] = {}
        for key, value in self.template.get("variables", {}).items():
            loops = value if is_property_loop(key, value) else [None]
            found |= {(str(lookup(loop, "name")) if loop else key).lower(): (key, loop) for loop in loops}
        return found

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {
            f"{namespace['namespace']}.{name}".lower(): Function(
                {parameter["name"]: Type(parameter, self.template) for parameter in function["parameters"]},
                Type(function["output"], self.template),
                function["output"].get("value"),
            )
            for namespace in self.template.get("functions", ())
            for name, function in namespace["members"].items()
        }

    @cached_property
    def doubts(self) -> list[str]:
        """Raises where every ARM refuses this level, and returns what only some would."""
        template, resources = self.template, self.template["resources"]
        for key in ("$schema", "contentVersion"):
            if key not in template:
                raise Malformed(f"the template has no `{key}`")
        if self.version == "1.0" or (not self.version and any(template.get(key) for key in _SECTIONS_OF_2_0)):
            raise Malformed("the template needs another `languageVersion`")
        if resources and isinstance(resources, dict) != bool(self.version):
            raise Malformed("`resources` must be an object if there is a `languageVersion`, and an array if not")
        for section, entries in (
            ("parameters", self.parameters),
            ("variables", self.variables),
            ("outputs", self.outputs),
        ):
            if len(entries) > ARM_SECTION_ENTRIES[section]:
                raise Malformed(f"the template has more than {ARM_SECTION_ENTRIES[section]} {section}")
        unknown = template.keys() - TEMPLATE.types.keys()
        unknown.update(key for _, resource in resources_in(template) for key in resource if key not in RESOURCE.types)
        return [
            *(f"the key `{key}` is unknown" for key in sorted(unknown)),
            *["the `languageVersion` is unknown"] * (bool(self.version) and self.version not in _VERSIONS),
            *["there is no `resources`"] * (not self._lists_resources),
            *["the `$schema` is no template's"] * (not _SCHEMA.search(template["$schema"])),
            *["the `contentVersion` is no version"] * (not _VERSION.fullmatch(str(template["contentVersion"]))),
            *[OBJECT_WITHOUT_VERSION] * (isinstance(resources, dict) and not self.version),
        ]

    def resources(self) -> Iterator[tuple["Blueprint", Path, Resource]]:
        """What this level and the templates written inside it declare, each after the module that holds it."""
        for path, resource in resources_in(self.template):
            yield self, path, resource
            if isinstance(body := deployment_properties(resource).get("template"), dict):
                try:
                    yield from self.module(path, body).resources()
                except Malformed:  # That stops only a deployment that gets this far.
                    continue


class Program:
    """A root template. For an offer, `read_file` gives the JSON in one of its files, or None if there is none.

    `names` are those of the offer's other JSON files.
    """

    def __init__(
        self, document: Template, read_file: Callable[[str], Any] | None = None, names: Sequence[str] = ()
    ) -> None:
        normalized(document)  # What is malformed at the root is refused as bad input.
        self.document, self.root = document, Blueprint(document)
        self.linked: dict[str, Blueprint] = {}
        self.files: dict[str, Any] = {}
        self.read_file, self._names = read_file, names

    @cached_property
    def templates(self) -> dict[str, Any]:
        """The offer's other templates, by lower-case name, whether or not a link leads to them."""
        found = {}
        for name in self._names:
            with suppress(Refusal):  # A file that cannot be read matters only once a link leads to it.
                if self.read_file and kind_of(document := self.read_file(name)) == "template":
                    found[name.lower()] = document
        return found

    def file(self, name: str) -> Any:
        if self.read_file and name not in self.files:
            self.files[name] = self.read_file(name)
        return self.files.get(name)

    def template(self, name: str) -> Blueprint | None:
        if name not in self.linked and (document := self.file(name)) is not None:
            if kind_of(document) != "template":
                raise Malformed("the link leads to a file that is no template")
            self.linked[name] = Blueprint(document, (name,))
        return self.linked.get(name)

    def marked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """`arguments`, with what this template calls secure marked as such."""

        def marked_entry(name: str, entry: Any) -> Any:
            declared = self.root.parameters.get(name.lower())
            return {k: declared.type.marked(v) if declared and k.lower() == "value" else v for k, v in entry.items()}

        return {name: marked_entry(name, entry) for name, entry in arguments.items()}
