"""Drops the variables whose only readers have gone, such as the name of an unused existing resource.

    "variables": {"vaultName": "kv"}, read by nothing any more   ->   dropped, because arm-ttk blocks it

A variable that was unused to begin with stays.
"""

import re
from collections import defaultdict

from armnorm.expressions.nodes import calls_in, named_by
from armnorm.expressions.syntax import parse
from armnorm.rewriting.context import Context, transform
from armnorm.template.structure import Template, property_loops, without
from armnorm.template.walk import Walker, sites_in

_READ = re.compile(r"variables\('([^']*)'\)")
_COMPUTED = ""  # stands for a name that is not a literal


@transform
def drop_orphaned_variables(template: Template, context: Context) -> Template:
    original = context.original
    if not template.get("variables"):
        return template
    loops = {loop["name"].lower() for loop in property_loops(template["variables"])}
    declared = {name.lower() for name in template["variables"]} | loops
    # A chain of orphans starts with a variable that was read, and that now nothing reads.
    unread = declared.difference(_READ.findall(context.walker.text(template)))
    if not unread or ("functions" not in original and unread.isdisjoint(_READ.findall(context.original_text))):
        return template
    reads = _variable_reads(template, context.walker)
    bodies = [
        function["output"].get("value")
        for space in original.get("functions", ())
        for function in space["members"].values()
    ]
    was_read = _names_read([text for text, _, _ in sites_in(bodies)]).union(
        *_variable_reads(original, Walker()).values()
    )
    kept = _reachable([None, *(declared - was_read)], reads)
    if _COMPUTED in kept or declared <= kept:
        return template
    variables = {name: value for name, value in template["variables"].items() if name.lower() in kept}
    for key in (key for key in variables.copy() if loops and key.lower() == "copy"):
        if not (remaining := [loop for loop in variables[key] if _loop_name(loop) in kept]):
            del variables[key]
        else:
            variables[key] = remaining
    return template | {"variables": variables} if variables else without(template, "variables")


def _reachable(pending: list[str | None], reads: dict[str | None, set[str]]) -> set[str | None]:
    reached = set()
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += reads[name]
    return reached


def _variable_reads(template: Template, walker: Walker) -> dict[str | None, set[str]]:
    """The variables that each variable reads. Under None, those that the rest of the template reads."""
    texts: dict[str | None, list[str]] = defaultdict(list)
    for text, path, _ in walker.sites(template, ("variables",)):
        reader = str(path[1]).lower() if path[0] == "variables" else None
        if reader == "copy" and type(position := path[2] if path[2:] else None) is int:
            reader = _loop_name(template["variables"][path[1]][position])
        texts[reader].append(text)
    return defaultdict(set, {reader: _names_read(found) for reader, found in texts.items()})


def _names_read(texts: list[str]) -> set[str]:
    nodes = (node for text in texts for node in calls_in(parse(text)))
    return {named_by(node, "variables") or _COMPUTED for node in nodes if node.name == "variables"}


def _loop_name(loop: object) -> str | None:
    return next((entry["name"].lower() for entry in property_loops({"copy": [loop]})), None)
