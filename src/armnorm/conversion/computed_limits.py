"""ARM's limits on what a level computes. Only what is past one whatever the parameters is found."""

from collections.abc import Iterator
from contextlib import suppress

from armnorm.analysis.facts import Facts
from armnorm.analysis.strings import Hole, Piece
from armnorm.diagnostics import Diagnostic, Problem, diagnostic
from armnorm.diagnostics.limits import ARM_DEPLOYMENT_NAME_LENGTH
from armnorm.expressions.nodes import is_call
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, Template, is_deployment, resources_in

_LEAST_LENGTHS = {"uniqueString": 13, "guid": 36, "copyIndex": 1}


def past_computed_limits(level: Template, facts: Facts) -> Iterator[Diagnostic]:
    for path, resource in resources_in(level):
        if is_deployment(resource) and (length := _name_length(resource, facts)) > ARM_DEPLOYMENT_NAME_LENGTH:
            message = f"a deployment's name has at least {length} characters, where ARM allows 64"
            yield diagnostic("ARM206", message, (*path, "name"), "shorten it, or cut it with `take(name, 64)`")


def resource_count(level: Template, facts: Facts) -> int:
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
