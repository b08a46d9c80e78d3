"""Checks on a finished template: what is still 2.0, and what is past one of ARM's limits."""

from collections.abc import Iterator
from typing import NamedTuple

from armnorm.analysis.level import Level
from armnorm.analysis.types import MEMBER_CHECKS
from armnorm.conversion.computed_limits import resource_count
from armnorm.diagnostics import Diagnostic, Path, diagnostic
from armnorm.diagnostics.limits import (
    ARM_EXPRESSION_LENGTH,
    ARM_RESOURCE_BYTES,
    ARM_SECTION_ENTRIES,
    ARM_TEMPLATE_BYTES,
)
from armnorm.expressions.names import UNKNOWN, ZONES, functions
from armnorm.expressions.nodes import calls_in
from armnorm.reading.source import dump
from armnorm.template.structure import (
    Template,
    deployment_properties,
    entries,
    functions_in,
    is_deployment,
    resources_in,
    variables_of,
)

_SECTIONS = {
    "definitions": "the user-defined type",
    "imports": "the extension",
    "extensions": "the extension",
    "asserts": "the assertion",
}
_ONLY_IN_2_0 = functions("references", "resourceInfo")
_HINTS = {"template": "leave out what can never deploy with --prune, or move part of it into a linked template"}
_TYPE_KEYS = frozenset({"nullable", "$ref", "validate", *MEMBER_CHECKS})
_RESOURCE_KEYS = frozenset({"existing", "@options", "import", "extension", "method"})


class Finding(NamedTuple):
    kind: str
    text: str
    path: Path


def constructs(level: Template) -> Iterator[Finding]:
    """What is 2.0 in the declarations of one level."""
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


def excesses(analysed: Level, printed: Template | None = None, *, is_root: bool) -> Iterator[Finding]:
    """What is past an ARM limit in one level. Sizes are those of the JSON without white space.

    A level that holds trees comes with its `printed` form.
    """
    level = printed or analysed.template
    for section, limit in ARM_SECTION_ENTRIES.items():
        count = len(variables_of(level) if section == "variables" else level.get(section, ()))
        count = resource_count(analysed.template, analysed.facts) if section == "resources" else count
        if count > limit:
            yield Finding(section, f"{count:,} {section}, where ARM allows {limit}", (section,))
    for site in analysed.sites():
        if (length := len(site.printed if printed else site.text or "")) > ARM_EXPRESSION_LENGTH:
            text = f"an expression of {length:,} characters, where ARM allows {ARM_EXPRESSION_LENGTH:,}"
            yield Finding("expression", text, site.path)
    for key, resource in entries(level["resources"]):
        # Published templates hold modules of more than 1 MB, so that limit is not applied to them.
        if "template" not in deployment_properties(resource) and (size := len(dump(resource))) > ARM_RESOURCE_BYTES:
            yield Finding("resource", f"a resource of {size:,} bytes, where ARM allows 1 MB", ("resources", key))
    if is_root and (size := len(dump(level))) > ARM_TEMPLATE_BYTES:
        yield Finding("template", f"a template of {size:,} bytes, where ARM allows 4 MB", ())


def audit(original: Level, symbolic: Level, printed: Template, result: Template, *, is_root: bool) -> list[Diagnostic]:
    """Checks one level of armnorm's own output. `symbolic` and `printed` have the keys that paths should name."""
    found = [
        diagnostic("ARM114", f"conversion left 2.0 behind: {text}", path)
        for _, text, path in (*constructs(result), *calls_of_2_0(symbolic))
    ]
    if too_much := list(excesses(symbolic, printed, is_root=is_root)):
        # Azure is known to take more than it documents of these, so only growing past one is refused.
        before = {kind for kind, _, _ in excesses(original, is_root=is_root)}
        tolerated = before - {"parameters", "variables", "outputs"}
        found += [
            diagnostic(
                "ARM306" if kind in tolerated else "ARM206", f"the result has {text}", path, _HINTS.get(kind, "")
            )
            for kind, text, path in too_much
        ]
    if not is_root and (sites := symbolic.sites(ZONES)):
        known = {node for site in original.sites(ZONES) for node in calls_in(site.node, ZONES)}
        message = "a module's parent evaluates the arguments of a zone function, and these have to change"
        hint = "call it in the parent, and pass the result as a parameter"
        changed = (site for site in sites if not known.issuperset(calls_in(site.node, ZONES)))
        found += [diagnostic("ARM111", message, site.path, hint) for site in changed]
    if is_root and _has_deployment(result) and not _has_deployment(original.template):
        found.append(
            diagnostic(
                "ARM304",
                "conversion added the first nested deployment, so Partner Center will not add its usage attribution",
                ("resources",),
            )
        )
    return found


def _has_deployment(level: Template) -> bool:
    return any(is_deployment(resource) and not resource.get("existing") for _, resource in entries(level["resources"]))
