"""What a level reads of deployments: of its own modules, and of any that another level may declare."""

from collections import defaultdict
from typing import Any, NamedTuple

from armnorm.analysis.addressees import Addressees
from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import conjuncts
from armnorm.diagnostics import Path
from armnorm.expressions.access import Use, uses_in
from armnorm.expressions.names import READS, SECURE_OUTPUTS, functions
from armnorm.expressions.nodes import TRUE, Call, Expr, calls_in, calls_of, is_call, named_by, replace_calls
from armnorm.expressions.values import is_computed, to_expression, unescape
from armnorm.template.structure import (
    DEPLOYMENT_TYPE,
    Resource,
    deployment_properties,
    entries,
    is_deployment,
    lower_keys,
    resources_in,
)
from armnorm.template.walk import READING_SECTIONS

# These stand among the names of outputs: for all of them, and for the module's parameters.
ALL_OUTPUTS, ALL_PARAMETERS = "<outputs>", "<parameters>"
WHOLE_INTERFACE = frozenset({ALL_OUTPUTS, ALL_PARAMETERS})
_SELF: tuple[list[str], ...] = ([], ["properties"], ["properties", "parameters"], ["properties", "template"])
_EMPTY, _DEPLOYMENT = functions("empty"), functions("deployment")


class ModuleReads(NamedTuple):
    """Names in lower case. `own` is by the key of the module's resource, or None for any of them."""

    own: dict[Any, set[str]]
    afar: set[str]


def module_reads(level: Level, addressees: Addressees, keys: list[Any]) -> ModuleReads:
    """`addressees` knows the level as it was, when the resources that it still has had these keys."""
    found = ModuleReads(defaultdict(set), set())
    resources = dict(zip(keys, level.resources.values() if level.is_symbolic else level.resources, strict=True))
    for site in level.sites(READS, READING_SECTIONS):
        pending = [replace_calls(site.node, _without_bare_check, _EMPTY)]
        while pending:
            for use in uses_in(pending.pop(), READS):
                pending += use.call.args
                if not (names := _names_read(use)):
                    continue
                key, _, kind = addressees.meant(use.call.args[0])
                if key is None or key not in resources:
                    found.afar.update(names if kind in (None, DEPLOYMENT_TYPE.lower()) else ())
                elif resources[key].get("existing"):
                    found.afar.update(names if is_deployment(resources[key]) else ())
                elif kind is None or _is_on(resources[key], use, site.path, level):
                    found.own[key] |= names
                elif is_deployment(resources[key]):
                    # While it is off, its id may be that of another module: with an API version, of one anywhere.
                    (found.afar if use.call.args[1:] else found.own[None]).update(names)
    for _, resource in entries(level.resources):
        if any("template" in deployment_properties(child) for _, child in resources_in(resource)):
            found.afar.update(WHOLE_INTERFACE)  # A module that is a resource's child is not looked into.
        if is_computed(body := deployment_properties(resource).get("template")):
            held = lower_keys(level.template.get("variables")).get(
                named_by(to_expression(body), "variables") or "", body
            )
            found.afar.update(WHOLE_INTERFACE if _may_read(held) else ())
    return found


def _may_read(held: Any) -> bool:
    """A template that is held as a value has its expressions escaped. A part that is computed may be anything."""
    if type(held) is dict or type(held) is list:
        return any(map(_may_read, [*held, *held.values()] if type(held) is dict else held))
    return is_computed(held) or (type(held) is str and bool(calls_of(to_expression(unescape(held))) & READS))


def _is_on(module: Resource, use: Use, path: Path, level: Level) -> bool:
    reader = level.template[str(path[0])][path[1]]
    return "condition" not in module or conjuncts(condition_of(module)) <= conjuncts(condition_of(reader), *use.tests)


def _without_bare_check(node: Call) -> Expr:
    """`empty(reference(..))` only makes sure that the resource exists."""
    is_bare = node.args and is_call(read := node.args[0], "reference") and len(list(calls_in(read, READS))) == 1
    return TRUE if is_bare else node


def _names_read(use: Use) -> set[str]:
    keys = [key.lower() for key in use.keys]
    if use.call.name == SECURE_OUTPUTS:
        return set(keys[:1]) or {ALL_OUTPUTS}
    if use.call.name != "reference":
        return set(WHOLE_INTERFACE) if use.call.name == "references" else set()
    if len(use.call.args) > 2 and keys[:1] == ["properties"]:
        keys = keys[1:]
    if keys[:1] == ["outputs"]:
        return set(keys[1:2]) or {ALL_OUTPUTS}
    return {ALL_PARAMETERS} if keys[:1] == ["parameters"] else set() if keys else set(WHOLE_INTERFACE)


def reads_itself(level: Level) -> bool:
    """`deployment()` holds the arguments as they were given, and the template as it is written."""
    for site in level.sites(_DEPLOYMENT):
        for use in uses_in(site.node, _DEPLOYMENT):
            keys = [key.lower() for key in use.keys]
            if keys[:2] in _SELF and keys[2:3] != ["contentversion"]:
                return True
    return False
