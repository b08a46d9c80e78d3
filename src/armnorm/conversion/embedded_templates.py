"""Templates that a resource holds as data, to deploy them later: in an application definition, a policy or a spec."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level
from armnorm.conversion.carried_templates import carried_2_0, places_of_2_0
from armnorm.diagnostics import Diagnostic, Path, Problem, Refusal, diagnostic
from armnorm.expressions.names import VARIABLES
from armnorm.expressions.nodes import calls_in, named_by, names_read
from armnorm.expressions.syntax import is_expression, parse
from armnorm.expressions.values import escape, unescape
from armnorm.reading.source import dump, load
from armnorm.template.structure import Template, entries, holds_property_loop, resources_in, value_at, with_value
from armnorm.template.walk import sites_in

# Converts one as a root, or else as a module. Returns None if it is plain 1.0 already.
Convert: TypeAlias = Callable[[Template, bool], tuple[Template, Interface] | None]

_APPLICATION = "microsoft.solutions/applicationdefinitions"
_EACH = "*"
_IN_A_POLICY = [("policyRule", "then", "details", "deployment", "properties", "template")]
_PLACES: dict[str, Sequence[tuple[str, ...]]] = {
    _APPLICATION: [("mainTemplate",)],
    "microsoft.authorization/policydefinitions": _IN_A_POLICY,
    "microsoft.authorization/policydefinitions/versions": _IN_A_POLICY,
    "microsoft.resources/templatespecs/versions": [("mainTemplate",), ("linkedTemplates", _EACH, "template")],
}


def with_embedded_converted(level: Level, convert: Convert) -> tuple[Level, list[Diagnostic]]:
    """What cannot be converted safely stays as it is, with a warning: it deploys the same either way."""
    holders = [each for each in resources_in(level.template) if each[1].get("type", "").lower() in _PLACES]
    reasons: dict[Path, str] = {}
    for path, resource in holders:
        kind = resource["type"].lower()
        for place in (at for keys in _PLACES[kind] for at in _places(level, resource, path, ("properties", *keys))):
            try:
                level = _with_one_converted(level, place, convert, is_root=kind == _APPLICATION)
            except Problem as problem:
                reasons[place] = problem.message
    left = carried_2_0(level.template) if holders else ()
    found = {
        place: "it is not plain what it is used for"
        for place in left
        if not any(place[: len(at)] == at for at in reasons)
    }
    return level, [
        diagnostic("ARM302", f"the embedded 2.0 template is not converted: {reason}", place)
        for place, reason in (reasons | found).items()
    ]


def _places(level: Level, value: Any, path: Path, keys: tuple[str, ...]) -> Iterator[Path]:
    """Bicep puts a loaded file into a variable. That is followed if nothing else reads it."""
    if is_expression(value) and (name := named_by(parse(value), "variables")):
        from armnorm.rewriting.inlining import functions_of

        reads = [
            named_by(node, "variables") for site in level.sites(VARIABLES) for node in calls_in(site.node, VARIABLES)
        ]
        functions = functions_of(level.template, lambda _: None).values()
        reads += (each for function in functions if function for each in names_read(function.body, "variables"))
        if reads.count(name) == 1 and None not in reads:
            yield from _places(level, level.template.get("variables"), ("variables",), (name, *keys))
    elif not keys:
        yield path
    elif type(value) is (list if keys[0] == _EACH else dict):
        for key, member in entries(value):
            if keys[0] == _EACH or key.lower() == keys[0].lower():
                yield from _places(level, member, (*path, key), keys[1:])


def _with_one_converted(level: Level, place: Path, convert: Convert, *, is_root: bool) -> Level:
    written = value_at(level.template, place)
    if not any(places_of_2_0(written)):
        return level
    if sites_in(written) or holds_property_loop(written):
        raise Problem("ARM302", "parts of it are computed")
    try:
        converted = convert(load(written.encode()) if type(written) is str else _with_texts(written, unescape), is_root)
    except Refusal as refusal:
        raise Problem(
            "ARM302", next(found.message for found in refusal.diagnostics if found.severity == "error")
        ) from None
    if not converted:
        return level
    template, interface = converted
    if interface.is_changed:
        raise Problem("ARM302", "those who deploy it would have to pass or read its values differently")
    if type(written) is not str and holds_property_loop(template):
        raise Problem("ARM302", "it would gain a property loop, which the template around it would take for its own")
    value = dump(template).decode() if type(written) is str else _with_texts(template, escape)
    return level.with_template(with_value(level.template, place, value))


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is dict:
        return {change(key): _with_texts(member, change) for key, member in value.items()}
    if type(value) is list:
        return [_with_texts(item, change) for item in value]
    return change(value) if type(value) is str else value
