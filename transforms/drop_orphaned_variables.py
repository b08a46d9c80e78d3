"""Drops the variables whose only readers have gone, such as the name of an unused existing resource.

    "variables": {"vaultName": "kv"}, read by nothing any more   ->   dropped, because arm-ttk blocks it

A variable that was unused to begin with stays.
"""

from collections import defaultdict

from armnorm.context import Context, transform
from armnorm.expressions.nodes import calls_in, named_by
from armnorm.expressions.syntax import parse
from armnorm.structure import Template, property_loops, without
from armnorm.walk import expressions_in, expressions_of


@transform
def drop_orphaned_variables(template: Template, context: Context) -> Template:
    original = context.original
    had_more = "functions" in original or (
        type(original["resources"]) is dict and any("existing" in r for r in original["resources"].values())
    )
    if not had_more or not template.get("variables"):
        return template
    reads = _variable_reads(template)
    bodies = [
        function["output"].get("value")
        for space in original.get("functions", ())
        for function in space["members"].values()
    ]
    in_functions = [text for text, _ in expressions_in(bodies)]
    was_read = {name for names in _variable_reads(original).values() for name in names} | _names_read(in_functions)
    loops = {loop["name"].lower() for loop in property_loops(template["variables"])}
    declared = {name.lower() for name in template["variables"]} | loops

    kept: set[str | None] = set()
    pending: list[str | None] = [None, *(declared - was_read)]
    while pending:
        if (name := pending.pop()) not in kept:
            kept.add(name)
            pending += reads[name]
    if _COMPUTED in kept or declared <= kept:
        return template
    variables = {name: value for name, value in template["variables"].items() if name.lower() in kept}
    for key in (key for key in variables.copy() if loops and key.lower() == "copy"):
        if not (remaining := [loop for loop in variables[key] if _loop_name(loop) in kept]):
            del variables[key]
        else:
            variables[key] = remaining
    return template | {"variables": variables} if variables else without(template, "variables")


_COMPUTED = ""


def _variable_reads(template: Template) -> dict[str | None, set[str]]:
    """The variables that each variable reads. Under None, those that the rest of the template reads."""
    texts: dict[str | None, list[str]] = defaultdict(list)
    for text, path in expressions_of(template):
        reader = str(path[1]).lower() if path[0] == "variables" else None
        if reader == "copy" and type(position := path[2] if path[2:] else None) is int:
            reader = _loop_name(template["variables"][path[1]][position])
        texts[reader].append(text)
    return defaultdict(set, {reader: _names_read(found) for reader, found in texts.items()})


def _names_read(texts: list[str]) -> set[str]:
    nodes = (node for text in texts if "variables" in text.lower() for node in calls_in(parse(text)))
    return {named_by(node, "variables") or _COMPUTED for node in nodes if node.name == "variables"}


def _loop_name(loop: object) -> str | None:
    return next((entry["name"].lower() for entry in property_loops({"copy": [loop]})), None)
