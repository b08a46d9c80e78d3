"""Drops the parameters, variables and functions that nothing uses, unless one is a check as well.

"variables": {"roles": {..}}                          ->   gone, if nothing reads it
"variables": {"guard": "[if(.., fail('..'), 0)]"}     ->   stays: ARM evaluates every variable
"parameters": {"sku": {"allowedValues": [..]}}        ->   gone, if nothing reads it and its argument is among them
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from armnorm.analysis.graphs import reachable
from armnorm.analysis.level import Level
from armnorm.analysis.partial.outcomes import SAFE
from armnorm.expressions.names import PARAMETERS, USER_DEFINED, VARIABLES
from armnorm.expressions.nodes import calls_in, named_by
from armnorm.expressions.values import to_expression
from armnorm.rewriting.specializing import Specialization
from armnorm.template.structure import entries, functions_in, lower_keys, without
from armnorm.template.walk import READING_SECTIONS, sites_in

# A section, and a name in it in lower case. The name is None where it is computed.
_Name: TypeAlias = tuple[str, str | None]
_NAMING = PARAMETERS | VARIABLES | USER_DEFINED


def drop_unused_declarations(level: Level, known: Specialization, *, keeps_parameters: bool) -> Level:
    template = level.template
    used = _used(level, known, keeps_parameters)
    sections = {
        "parameters": {
            name: entry
            for name, entry in template.get("parameters", {}).items()
            if ("parameters", name.lower()) in used
        },
        "variables": _used_variables(template.get("variables", {}), known, used),
        "functions": [
            namespace | {"members": members}
            for namespace in template.get("functions", ())
            if (members := {name: body for name, body in namespace["members"].items() if _key(namespace, name) in used})
        ],
    }
    changed = {name: holder for name, holder in sections.items() if holder != template.get(name, holder)}
    return level.with_template(without(template | changed, *(name for name, holder in changed.items() if not holder)))


def _used(level: Level, known: Specialization, keeps_parameters: bool) -> set[_Name]:
    template, held = level.template, _held(level, known)
    parameters = [name.lower() for name in template.get("parameters", ())]
    declared = {"parameters": parameters, "variables": list(known.definitions)}

    def behind(name: _Name | None) -> Iterable[_Name]:
        if name and name[1] is None:
            return [(name[0], each) for each in declared[name[0]]]
        named = [each for written in held.get(name, ()) for each in _names_in(written)]
        # The parameters that a function's body reads are its own.
        return [each for each in named if each[0] != "parameters"] if name and name[0] == "functions" else named

    risky = [("variables", name) for name in known.definitions if known.variable(name).risk != SAFE]
    used = reachable([*behind(None), *risky], behind)
    unread = (name for name in parameters if ("parameters", name) not in used)
    checks: list[_Name] = [("parameters", name) for name in unread if keeps_parameters or not known.is_no_check(name)]
    return used | reachable(checks, behind)


def _held(level: Level, known: Specialization) -> dict[_Name | None, list[Any]]:
    """The expressions in each declaration. Those that count whatever else is used are under None."""
    template, types = level.template, known.types
    held: dict[_Name | None, list[Any]] = defaultdict(list)
    for site in level.sites(_NAMING):
        section, name = site.path[:2]
        if section in READING_SECTIONS:
            held[None].append(site.text or site.node)
            continue
        if section == "variables" and str(name).lower() == "copy" and "copy" not in known.definitions:
            name = lower_keys(template["variables"][name][site.path[2]])["name"]
        held[str(section), str(name).lower()].append(site.text or site.node)
    always = [template.get(section) for section in ("asserts", "imports", "extensions")]
    signatures = (
        each for _, _, function in functions_in(template) for each in (*function["parameters"], function["output"])
    )
    declared = (*types.parameters.values(), *types.outputs.values(), *map(types.of, signatures))
    if any(each.holds_validator for each in declared):
        always += template.get("definitions"), [each.get("validate") for each in template.get("outputs", {}).values()]
        for name, entry in template.get("parameters", {}).items():
            held["parameters", name.lower()] += _expressions_in(without(entry, "metadata", "allowedValues"))
    held[None] += _expressions_in(always)
    for name, _, function in functions_in(template):
        held["functions", name] += _expressions_in(without(function, "metadata"))
    return held


def _used_variables(variables: dict[str, Any], known: Specialization, used: set[_Name]) -> dict[str, Any]:
    kept = {}
    for name, written in variables.items():
        if name.lower() == "copy" and "copy" not in known.definitions:
            if loops := [
                loop for _, loop in entries(written) if ("variables", lower_keys(loop)["name"].lower()) in used
            ]:
                kept[name] = loops
        elif ("variables", name.lower()) in used:
            kept[name] = written
    return kept


def _key(namespace: dict[str, Any], name: str) -> _Name:
    return "functions", f"{namespace['namespace']}.{name}".lower()


def _expressions_in(value: Any) -> list[Any]:
    return [written for written, _, _ in sites_in(value)]


@lru_cache(maxsize=20_000)  # Real files repeat their expressions.
def _names_in(written: Any) -> frozenset[_Name]:
    calls = calls_in(to_expression(written), _NAMING)
    return frozenset(("functions", c.name.lower()) if "." in c.name else (c.name, named_by(c, c.name)) for c in calls)
