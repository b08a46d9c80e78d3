"""Which strings of a template level ARM evaluates, and inside which loops."""

from collections.abc import Container, Iterable
from typing import Any, TypeAlias

from armnorm.diagnostics import Path
from armnorm.expressions.bindings import Loop
from armnorm.expressions.nodes import Expr
from armnorm.expressions.syntax import is_expression
from armnorm.expressions.values import is_computed, to_expression
from armnorm.template.normalizing import DECLARATION
from armnorm.template.structure import Template, entries, module_body, property_loops, with_loops_replaced

# An expression as it is written (text, or a tree), its path, and whether it is the key at that path.
Written: TypeAlias = tuple[Any, Path, bool]

SECTIONS = ("parameters", "variables", "resources", "outputs")
READING_SECTIONS = ("resources", "outputs")
_NEVER_EVALUATED = ("metadata", "comments", "resources")
_NEVER_EVALUATED_IN_OUTPUT = DECLARATION.types.keys() - {"condition", "copy", "value"}


def sites_of_entry(entry: Any, path: Path, template: Template) -> list[Written]:
    """The expressions of one parameter, variable, resource or output. A module's body is not the level's own."""
    if path[0] == "variables":
        return sites_in(entry, path)
    if path[0] == "parameters":
        return sites_in(entry["defaultValue"], (*path, "defaultValue")) if "defaultValue" in entry else []
    sites: list[Written] = []
    if path[0] == "outputs":
        _collect(entry, path, sites, _NEVER_EVALUATED_IN_OUTPUT)
        return sites
    if module_body(entry, template) is not None:
        entry = entry | {"properties": entry["properties"] | {"template": None}}
    _collect(entry, path, sites, _NEVER_EVALUATED)
    for key, child in entries(entry["resources"]) if "resources" in entry else ():
        sites += sites_of_entry(child, (*path, "resources", key), template)
    return sites


def sites_in(value: Any, path: Path = ()) -> list[Written]:
    """The expressions in a JSON value that is evaluated as a whole."""
    sites: list[Written] = []
    if type(value) is dict or type(value) is list:
        _collect(value, path, sites)
    elif is_computed(value):
        sites.append((value, path, False))
    return sites


def _collect(holder: Any, path: Path, sites: list[Written], skipped: Container[str] = ()) -> None:
    """The hottest loop of all, hence the inlined `is_computed`."""
    is_object = type(holder) is dict
    key: Any
    for key, value in holder.items() if is_object else enumerate(holder):
        if key in skipped:
            continue
        if type(value) is str:
            if value and value[0] == "[" and value[-1] == "]" and value[1] != "[":
                sites.append((value, (*path, key), False))
        elif type(value) is dict or type(value) is list:
            _collect(value, (*path, key), sites)
        elif isinstance(value, tuple):
            sites.append((value, (*path, key), False))
        if is_object and "[" in key and is_expression(key):  # After its value, whose path it is part of.
            sites.append((key, (*path, key), True))


def with_sites(holder: Any, sites: Iterable[Written], depth: int = 0) -> Any:
    """`holder`, to which the first `depth` keys of each path lead, with these expressions in their places.

    Only what lies on the way to one is copied.
    """
    result = holder.copy()
    for written, path, is_key in sites:
        old, new = holder, result
        for key in path[depth:-1]:
            old = old[key]
            if new[key] is old:
                new[key] = old.copy()
            new = new[key]
        if is_key:
            members = [(written if name == path[-1] else name, value) for name, value in new.items()]
            new.clear()
            new.update(members)
        else:
            new[path[-1]] = written
    return result


def loop_of(holder: dict[str, Any]) -> Loop | None:
    """The loop of a resource or an output."""
    copy = holder.get("copy")
    return Loop(copy.get("name", ""), to_expression(copy["count"])) if copy else None


def property_loop(written: dict[str, Any]) -> Loop:
    """`written` is one of `property_loops`."""
    return Loop(written["name"], to_expression(written["count"]), takes_bare_index=False)


def as_map(written: dict[str, Any]) -> Expr:
    """What a property loop yields, but for ARM's second evaluation of its items."""
    return property_loop(written).mapped(to_expression(with_loops_replaced(written.get("input"), as_map)))


def loops_at(template: Template, path: Path) -> list[Loop]:
    """The loops around the expression at `path` in a resource or an output, outermost first."""
    value = template[str(path[0])][path[1]]
    loops = [loop] if (loop := loop_of(value)) else []
    for depth in range(2, len(path) - 2):
        key, position, part = path[depth : depth + 3]
        if str(key).lower() == "copy" and type(position) is int and str(part).lower() == "input":
            loops += map(property_loop, property_loops({"copy": [value[key][position]]}))
        value = value[key]
    return loops
