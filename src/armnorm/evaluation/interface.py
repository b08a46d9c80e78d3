"""How two templates differ in what they declare to their caller: their scope, parameters and outputs."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from armnorm.evaluation.blueprints import Blueprint, Declared
from armnorm.evaluation.differences import Difference
from armnorm.evaluation.display import spelled
from armnorm.evaluation.examples import Examples
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.values import canonical, is_marker

_MAX_EDGES = 400


class Probe(NamedTuple):
    """A value at an edge of a parameter's type, and whether each of the two declarations admits it."""

    parameter: str
    label: str
    value: Any
    old_admits: bool
    new_admits: bool


def in_interface(before: Blueprint, after: Blueprint) -> Iterator[Difference]:
    if len({Target().place_for(side.template.get("$schema", "")) for side in (before, after)}) > 1:
        yield Difference("template", "$schema", "names another kind of scope")
    if before.template.get("apiProfile") != after.template.get("apiProfile"):
        yield Difference("template", "apiProfile", "is another, and it gives the API versions that resources leave out")
    for section in ("parameters", "outputs"):
        old, new = getattr(before, section), getattr(after, section)
        for key, declared in (new | old).items():
            if key not in new:
                yield Difference(section, declared.name, "is gone", "removed")
            elif key not in old:
                is_required = section == "parameters" and not declared.is_optional
                yield Difference(section, declared.name, "is new" + ", and required" * is_required, "added")
    for old, new in _in_both(before, after):
        if old.is_optional and not new.is_optional:
            yield Difference("parameters", old.name, "is now required", "narrowed")
        elif new.is_optional and not old.is_optional:
            yield Difference("parameters", old.name, "is no longer required", "widened")
        if old.type.may_hide and not new.type.may_hide:
            yield Difference("parameters", old.name, "is no longer secure, so deployment history shows it")


def _in_both(before: Blueprint, after: Blueprint) -> Iterator[tuple[Declared, Declared]]:
    return ((old, after.parameters[key]) for key, old in before.parameters.items() if key in after.parameters)


def probes(before: Blueprint, after: Blueprint) -> Iterator[Probe]:
    """Those that a declaration admits. The parameters take turns, so that a budget does not go to one alone."""
    turns = zip_longest(*(_probes_of(old, new) for old, new in _in_both(before, after)))
    return (probe for probe in chain.from_iterable(turns) if probe)


def _with_value(old: Declared, new: Declared, label: str, value: Any) -> str:
    """An allowed value is best known by itself."""
    items = value if isinstance(value, list) else [value]
    is_secret = old.type.may_be_secret or new.type.may_be_secret
    return f"{old.name} = {spelled(items[0])}" if items and items[0] in old.type.allowed and not is_secret else label


def _probes_of(old: Declared, new: Declared) -> Iterator[Probe]:
    examples = Examples()
    # Null is the same as no value, and the default of an optional parameter may be a stand-in for that.
    stand_ins = [b.schema.get("defaultValue") for a, b in ((old, new), (new, old)) if a.type.is_nullable]
    seen = set(map(canonical, [None, *stand_ins]))
    for side in (old, new):
        most = _MAX_EDGES + len(side.type.allowed)
        for label, value in islice(examples.edges(side.type, old.name), most):
            if (form := canonical(value)) not in seen and not is_marker(value):
                seen.add(form)
                label = label.replace(" its ", " its new ") if side is new else label
                if label.endswith("ordinary value") or " as allowed value " in label:
                    label = _with_value(old, new, label, value)
                probe = Probe(old.name, label, value, old.type.admits(value), new.type.admits(value))
                if probe.old_admits or probe.new_admits:
                    yield probe
