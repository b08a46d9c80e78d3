"""What is 2.0 in one level."""

from collections.abc import Iterator
from typing import NamedTuple

from armnorm.analysis.level import Level
from armnorm.analysis.types import MEMBER_CHECKS
from armnorm.diagnostics import Path
from armnorm.expressions.names import UNKNOWN, functions
from armnorm.expressions.nodes import calls_in
from armnorm.template.structure import (
    Template,
    functions_in,
    resources_in,
)

_SECTIONS = {
    "definitions": "the user-defined type",
    "imports": "the extension",
    "extensions": "the extension",
    "asserts": "the assertion",
}
_ONLY_IN_2_0 = functions("references", "resourceInfo")
_TYPE_KEYS = frozenset({"nullable", "$ref", "validate", *MEMBER_CHECKS})
_RESOURCE_KEYS = frozenset({"existing", "@options", "import", "extension", "method"})


class Finding(NamedTuple):
    kind: str
    text: str
    path: Path


def constructs(level: Template) -> Iterator[Finding]:
    """Those in its declarations."""
    for _, path, _ in functions_in(level):
        yield Finding("function", f"the user-defined function '{path[-1]}'", path)
    for section, what in _SECTIONS.items():
        for name in level[section] if type(level.get(section)) is dict else ():
            yield Finding(section, f"{what} '{name}'", (section, name))
    for section in ("parameters", "outputs"):
        for name, declared in level.get(section, {}).items():
            if not _TYPE_KEYS.isdisjoint(declared):
                kind = "nullable" if declared.get("nullable") else "typed"
                yield Finding(f"{kind} {section}", f"the {kind} {section[:-1]} '{name}'", (section, name))
    for path, resource in resources_in(level):
        for key in sorted(resource.keys() & _RESOURCE_KEYS):
            yield Finding(key, f"`{key}` on the resource '{path[-1]}'", (*path, key))
    if type(level["resources"]) is dict:
        yield Finding("resources", "`resources` is an object", ("resources",))
    if "languageVersion" in level:
        yield Finding("languageVersion", "it has a `languageVersion`", ("languageVersion",))


def calls_of_2_0(level: Level) -> Iterator[Finding]:
    for site in level.sites(_ONLY_IN_2_0 | UNKNOWN):
        names = {node.name for node in calls_in(site.node, _ONLY_IN_2_0 | UNKNOWN)}
        for name in sorted(each for each in names if each.lower() in ("references", "resourceinfo", "target")):
            yield Finding(name, f"a call to {name}()", site.path)
