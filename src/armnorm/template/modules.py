"""Where the nested templates of a level are, and the walk that visits them from the leaves up."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from armnorm.diagnostics import Path, Refusal
from armnorm.reading.source import dump
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Resource, Template, deployment_properties, has_inner_scope, resources_in
from armnorm.template.walk import with_sites

_Result = TypeVar("_Result")
BODY = ("properties", "template")


class Module(NamedTuple):
    """A deployment whose template is written in place. `path` leads to the resource."""

    path: Path
    resource: Resource
    body: Template
    has_inner_scope: bool


def nested_in(level: Template) -> Iterator[Module]:
    """The templates that one normalized level holds. One of outer scope is evaluated by that level."""
    for path, resource in resources_in(level):
        properties = deployment_properties(resource)
        if type(body := properties.get("template")) is dict:
            yield Module(path, resource, body, has_inner_scope(properties, level))


def modules_in(level: Template) -> Iterator[Module]:
    return (module for module in nested_in(level) if module.has_inner_scope)


def with_bodies(level: Template, bodies: dict[Path, Template]) -> Template:
    """`level`, with a new body for the module at each path."""
    return with_sites(level, [(body, (*path, *BODY), False) for path, body in bodies.items()]) if bodies else level


def fold_levels(
    root: Template,
    combine: Callable[[Template, dict[Path, _Result], bool], _Result],
    bodies: Callable[[Template], Iterator[Module]] = modules_in,
) -> _Result:
    """Visits modules before their parents, and a repeated module once.

    `combine` is given a normalized level, the result for each of its modules, and whether it is the root.
    """
    known: dict[bytes, _Result] = {}  # By text, because `==` takes true for 1 and ignores the order of keys.

    def visit(template: Template, is_root: bool) -> _Result:
        level, results = normalized(template), {}
        for path, _, body, _ in bodies(level):
            if (text := dump(body)) not in known:
                try:
                    known[text] = visit(body, False)
                except Refusal as refusal:
                    raise Refusal(found.under((*path, *BODY)) for found in refusal.diagnostics) from None
            results[path] = known[text]
        return combine(level, results, is_root)

    return visit(root, True)


def levels_in(root: Template) -> list[tuple[Path, Template]]:
    """The root and each module at any depth, normalized, parents first, each with the path to its template."""

    def gather(level: Template, below: dict[Path, list[tuple[Path, Template]]], _: bool) -> list[tuple[Path, Template]]:
        return [((), level), *(((*path, *BODY, *at), each) for path, found in below.items() for at, each in found)]

    return fold_levels(root, gather)
