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
from armnorm.expressions.nodes import Expr, calls_in, named_by
from armnorm.expressions.values import to_expression
from armnorm.rewriting.specializing import Specialization
from armnorm.template.structure import Template, entries, lower_keys, without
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
    template = level.template
    pending = [name for site in level.sites(_NAMING, READING_SECTIONS) for name in _names_in(site.node)]
    validators = (each for each in level.types.outputs.values() if level.types.holds_validator(each))
    has_validators = any(validators) or any(map(level.types.holds_validator, level.types.parameters.values()))
    declared = _declarations(template, known, has_validators)
    pending += _names_behind([template.get(section) for section in ("asserts", "imports", "extensions")])
    pending += _names_behind(template.get("definitions")) if has_validators else ()
    pending += _names_behind([each.get("validate") for each in template.get("outputs", {}).values()])
    pending += (("variables", name) for name in known.definitions if known.variable(name).risk != SAFE)

    def behind(name: _Name) -> Iterable[_Name]:
        section, key = name
        if key is None:
            return [(section, each) for each in declared[section]]
        # The parameters that a function's body reads are its own.
        named = _names_behind(declared[section].get(key))
        return [each for each in named if section != "functions" or each[0] != "parameters"]

    used = reachable(pending, behind)
    unread = (name for name in declared["parameters"] if ("parameters", name) not in used)
    checks: list[_Name] = [("parameters", name) for name in unread if keeps_parameters or not known.is_no_check(name)]
    return used | reachable(checks, behind)


def _declarations(template: Template, known: Specialization, has_validators: bool) -> dict[str, dict[str, Any]]:
    declared: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, entry in template.get("parameters", {}).items():
        evaluated = without(entry, "metadata", "allowedValues") if has_validators else entry.get("defaultValue")
        declared["parameters"].setdefault(name.lower(), []).append(evaluated)
    for name, written in template.get("variables", {}).items():
        is_loops = name.lower() == "copy" and "copy" not in known.definitions
        for key, each in ((lower_keys(loop)["name"], loop) for loop in written) if is_loops else [(name, written)]:
            declared["variables"].setdefault(key.lower(), []).append(each)
    for namespace in template.get("functions", ()):
        for name, function in namespace["members"].items():
            declared["functions"][str(_key(namespace, name)[1])] = without(function, "metadata")
    return declared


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


def _names_behind(value: Any) -> Iterable[_Name]:
    return [name for written, _, _ in sites_in(value) for name in _names_in(to_expression(written))]


@lru_cache(maxsize=20_000)  # Real files repeat their expressions.
def _names_in(node: Expr) -> frozenset[_Name]:
    calls = calls_in(node, _NAMING)
    return frozenset(("functions", c.name.lower()) if "." in c.name else (c.name, named_by(c, c.name)) for c in calls)
