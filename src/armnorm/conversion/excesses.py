"""What is past one of ARM's limits. Of what a level computes, only what is so whatever the parameters."""

from collections.abc import Iterator
from contextlib import suppress

from armnorm.analysis.facts import Facts
from armnorm.analysis.level import Level
from armnorm.analysis.strings import Hole, Piece
from armnorm.conversion.constructs import Finding
from armnorm.diagnostics import Diagnostic, Problem, diagnostic
from armnorm.diagnostics.limits import (
    ARM_DEPLOYMENT_NAME_LENGTH,
    ARM_EXPRESSION_LENGTH,
    ARM_RESOURCE_BYTES,
    ARM_SECTION_ENTRIES,
    ARM_TEMPLATE_BYTES,
)
from armnorm.expressions.nodes import is_call
from armnorm.expressions.values import to_expression
from armnorm.reading.source import dump
from armnorm.template.structure import (
    Resource,
    Template,
    deployment_properties,
    entries,
    is_deployment,
    resources_in,
    variables_of,
)

_LEAST_LENGTHS = {"uniqueString": 13, "guid": 36, "copyIndex": 1}


def excesses(analysed: Level, printed: Template | None = None, *, is_root: bool) -> Iterator[Finding]:
    """What is past an ARM limit in one level. Sizes are those of the JSON without white space.

    A level that holds trees comes with its `printed` form.
    """
    level = printed or analysed.template
    for section, limit in ARM_SECTION_ENTRIES.items():
        count = len(variables_of(level) if section == "variables" else level.get(section, ()))
        count = _resource_count(analysed.template, analysed.facts) if section == "resources" else count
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


def overlong_names(level: Template, facts: Facts) -> Iterator[Diagnostic]:
    for path, resource in resources_in(level):
        if is_deployment(resource) and (length := _name_length(resource, facts)) > ARM_DEPLOYMENT_NAME_LENGTH:
            message = f"a deployment's name has at least {length} characters, where ARM allows 64"
            yield diagnostic("ARM206", message, (*path, "name"), "shorten it, or cut it with `take(name, 64)`")


def _resource_count(level: Template, facts: Facts) -> int:
    """With children, and the items of each loop whose count is constant."""
    return sum(_items(resource, facts) for _, resource in resources_in(level))


def _items(resource: Resource, facts: Facts) -> int:
    """Disabled items count too."""
    if resource.get("existing"):
        return 0
    if "copy" not in resource:
        return 1
    with suppress(Problem):
        return max(0, facts.constant(to_expression(resource["copy"]["count"])) or 0)
    return 0


def _name_length(resource: Resource, facts: Facts) -> int:
    with suppress(Problem):
        if resource.get("condition") is not False:
            return sum(map(_least_length, facts.pieces(to_expression(resource.get("name", "")))))
    return 0


def _least_length(piece: Piece) -> int:
    if isinstance(piece, Hole):
        return next((length for name, length in _LEAST_LENGTHS.items() if is_call(piece.node, name)), 0)
    return len(piece)
