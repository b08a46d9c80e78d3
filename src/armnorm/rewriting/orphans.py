"""Drops the variables whose only readers a transform has removed, because arm-ttk warns of an unused variable."""

from collections import defaultdict
from collections.abc import Iterable

from armnorm.analysis.graphs import reachable
from armnorm.analysis.level import Level
from armnorm.diagnostics import Path
from armnorm.expressions.names import VARIABLES
from armnorm.expressions.nodes import Expr, names_read
from armnorm.template.structure import property_loops

_COMPUTED = ""  # stands for a name that is not a literal


def without_orphans(before: Level, after: Level, also_read: Iterable[Expr] = ()) -> Level:
    """A variable that was unused to begin with stays. So does one that can fail: ARM evaluates them all."""
    variables = after.template.get("variables")
    if not variables or after is before:
        return after
    reads = _variable_reads(after)
    if not (unread := after.facts.variables.keys() - set().union(*reads.values())):
        return after
    was_read = set().union(*_variable_reads(before).values(), *map(_names_read, also_read))
    if unread.isdisjoint(was_read):
        return after
    defining = after.sites(sections=["variables"])
    failing = (_reader(after, site.path) for site in defining if not after.facts.cannot_fail(site.node))
    kept = reachable([None, *(after.facts.variables.keys() - was_read), *failing], reads.__getitem__)
    if _COMPUTED in kept:
        return after
    remaining = {}
    for name, value in variables.items():
        if loops := property_loops({name: value}):
            value = [loop for loop, read in zip(value, loops, strict=False) if read["name"].lower() in kept]
        if value if loops else name.lower() in kept:
            remaining[name] = value
    return after.with_remaining("variables", remaining)


def _variable_reads(level: Level) -> dict[str | None, set[str]]:
    """The variables that each variable reads. Under None, those that the rest of the template reads."""
    reads: dict[str | None, set[str]] = defaultdict(set)
    for site in level.sites(VARIABLES):
        reads[_reader(level, site.path)] |= _names_read(site.node)
    return reads


def _reader(level: Level, path: Path) -> str | None:
    if path[0] != "variables":
        return None
    if (name := str(path[1]).lower()) != "copy" or not path[2:] or type(path[2]) is not int:
        return name
    loops = property_loops({"copy": [level.template["variables"][path[1]][path[2]]]})
    return str(loops[0]["name"]).lower() if loops else None


def _names_read(node: Expr) -> set[str]:
    return {name or _COMPUTED for name in names_read(node, "variables")}
