"""Specialises each module to its call, from the root down, and drops what can then never deploy."""

from collections.abc import Hashable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from armnorm.analysis.addressees import Addressees
from armnorm.analysis.level import Level
from armnorm.analysis.module_reads import ALL_OUTPUTS, ALL_PARAMETERS, WHOLE_INTERFACE, module_reads, reads_itself
from armnorm.analysis.partial.values import fingerprint
from armnorm.analysis.resource_ids import with_true_schema
from armnorm.analysis.types import SharedTypes
from armnorm.diagnostics import Problem, Refusal
from armnorm.reading.source import dump
from armnorm.rewriting.specializing import Argument, Specialization
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template, entries, lower_keys, module_body
from armnorm.transforms.pruning.drop_arguments import drop_arguments
from armnorm.transforms.pruning.drop_dead_resources import drop_dead_resources
from armnorm.transforms.pruning.drop_descriptions import drop_descriptions
from armnorm.transforms.pruning.drop_unread_outputs import drop_unread_outputs
from armnorm.transforms.pruning.drop_unused_declarations import drop_unused_declarations
from armnorm.transforms.pruning.drop_unused_extensions import drop_unused_extensions
from armnorm.transforms.pruning.drop_unused_types import drop_unused_types, points_into_interface
from armnorm.transforms.pruning.fold_expressions import Findings, fold_expressions
from armnorm.transforms.pruning.narrow_types import narrow_types

Arguments: TypeAlias = Mapping[str, Argument] | None
Names: TypeAlias = frozenset[str]
# For each resource of a pruned level, by key: the key that it had, and the same for its module.
Origin: TypeAlias = "Mapping[Any, tuple[Any, Origin | None]]"


class Pruned(NamedTuple):
    """There is no `origin` if there was nothing to prune. The last three are for the level and all below it."""

    template: Template
    origin: "Origin | None" = None
    lost_parameters: Names = frozenset()
    lost_outputs: Names = frozenset()
    read_from_afar: Names = frozenset()
    is_final: bool = True  # False if a disabled resource had to stay: now that others are gone, it may not


class _Body(NamedTuple):
    """`level` is None if it cannot be read. Conversion will say why."""

    text: bytes
    level: Level | None


class _Folding(NamedTuple):
    level: Level
    known: Specialization
    findings: Findings
    addressees: Addressees
    bodies: Any


class Pruner:
    """Calls that know the same of a module share the work on it, also from one template to the next."""

    def __init__(self, root_only: bool) -> None:
        self._root_only = root_only
        self._bodies: dict[bytes, _Body] = {}
        self._types: SharedTypes = {}
        self._foldings: dict[Hashable, _Folding] = {}
        self._results: dict[Hashable, Pruned] = {}
        # Any level can read any module by its id. Which outputs are read so is only known once all have been pruned.
        self._kept_everywhere: Names = frozenset()

    def prune(self, root: Template) -> Pruned:
        """The root keeps its parameters and outputs."""
        body, is_guessed = self._body(root), bool(self._kept_everywhere)
        while True:
            kept_from_start = self._kept_everywhere
            result = self._pruned(root, body, None, WHOLE_INTERFACE, is_root=True)
            if is_guessed and not self._kept_everywhere <= result.read_from_afar:
                self._kept_everywhere, self._results, is_guessed = frozenset(), {}, False
            elif result.lost_outputs.isdisjoint(result.read_from_afar - kept_from_start):
                return result
            else:
                self._kept_everywhere |= result.read_from_afar

    def _body(self, written: Template) -> _Body:
        if (text := dump(written)) not in self._bodies:
            try:
                self._bodies[text] = _Body(text, Level(normalized(written), shared=self._types))
            except Refusal:
                self._bodies[text] = _Body(text, None)
        return self._bodies[text]

    def _module_at(self, level: Level, key: Any) -> _Body | None:
        resource = level.resources[key]
        written = None if self._root_only or resource.get("existing") else module_body(resource, level.template)
        return None if written is None else self._body(with_true_schema(written, resource, level.template))

    def _pruned(self, written: Template, body: _Body, arguments: Arguments, read: Names, *, is_root: bool) -> Pruned:
        unreadable = Pruned(written, read_from_afar=WHOLE_INTERFACE)
        if not body.level:
            return unreadable
        given = _fingerprints(arguments)
        call = body.text, given, _among_outputs(read, body.level.template), is_root
        result = self._results.get(call)
        if result is None or not result.lost_outputs.isdisjoint(self._kept_everywhere):
            try:
                if (body.text, given) not in self._foldings:
                    self._foldings[body.text, given] = self._folded(body.level, arguments)
                folding = self._foldings[body.text, given]
                result = self._level(body.level, folding, read | self._kept_everywhere, is_root)
            except (Problem, RecursionError):
                return unreadable
            self._results[call] = result
            # It may come again after lowering, with nothing left to do.
            if result.is_final and "languageVersion" not in result.template:
                rest = given and tuple(each for each in given if each[0] not in result.lost_parameters)
                again = dump(result.template), rest, _among_outputs(read, result.template), is_root
                self._results.setdefault(again, Pruned(result.template, read_from_afar=result.read_from_afar))
        return result if result.origin is not None else result._replace(template=written)

    def _folded(self, level: Level, arguments: Arguments) -> _Folding:
        bodies = cache(partial(self._module_at, level))
        known = Specialization(level, arguments, lambda key: body.level if (body := bodies(key)) else None)
        folded, findings = fold_expressions(level, known)
        return _Folding(folded, known, findings, Addressees(folded), bodies)

    def _level(self, original: Level, folding: _Folding, read: Names, is_root: bool) -> Pruned:
        level, known, findings, addressees, _ = folding
        if ALL_OUTPUTS not in read:
            level = drop_unread_outputs(level, read, findings.output_risks, addressees)
        level, keys = drop_dead_resources(level, findings.dead, addressees)
        reads = module_reads(level, addressees, keys)
        self._kept_everywhere |= reads.afar
        modules = self._modules(original, level, keys, folding, reads.own)
        changed = {
            key: (each.template, each.lost_parameters) for key, each in modules.items() if each.origin is not None
        }
        level = drop_arguments(level, changed)
        keeps_parameters = known.arguments is None or ALL_PARAMETERS in read
        tidied = drop_unused_declarations(level, known, keeps_parameters=keeps_parameters)
        tidied = tidied if keeps_parameters else narrow_types(tidied, known)
        tidied = drop_unused_extensions(drop_unused_types(tidied)).printed()
        if (
            "languageVersion" in tidied.template
            and not read >= WHOLE_INTERFACE
            and points_into_interface(tidied.template)
        ):
            return self._level(original, folding, WHOLE_INTERFACE, is_root)
        template = (
            level.printed() if reads_itself(tidied) else tidied if is_root else drop_descriptions(tidied)
        ).template

        afar = frozenset(reads.afar).union(*(each.read_from_afar for each in modules.values()))
        if template == original.template:
            return Pruned(template, read_from_afar=afar)
        origin = {
            key: (old_key, modules[key].origin if key in modules else None)
            for old_key, (key, _) in zip(keys, entries(level.resources), strict=True)
        }
        parameters, outputs = (_lost(section, original.template, template) for section in ("parameters", "outputs"))
        wholes = [name for name, lost in ((ALL_PARAMETERS, parameters), (ALL_OUTPUTS, outputs)) if lost]
        below = (each.lost_outputs for each in modules.values())
        is_final = all(each.is_final for each in modules.values()) and not _may_yet_go(folding, keys)
        return Pruned(template, origin, parameters, outputs.union(wholes, *below), afar, is_final)

    def _modules(
        self, original: Level, level: Level, keys: list[Any], folding: _Folding, reads: Mapping[Any, set[str]]
    ) -> dict[Any, Pruned]:
        modules = {}
        for old_key, (key, resource) in zip(keys, entries(level.resources), strict=True):
            written = module_body(resource, level.template)
            is_shell = written is not module_body(original.resources[old_key], original.template)
            if written is not None and not is_shell and (body := folding.bodies(old_key)):
                arguments, read = (
                    folding.findings.arguments.get(old_key),
                    frozenset([*reads.get(old_key, ()), *reads.get(None, ())]),
                )
                modules[key] = self._pruned(written, body, arguments, read, is_root=False)
        return modules


def _may_yet_go(folding: _Folding, kept: list[Any]) -> bool:
    """A disabled resource may have stayed for what is now folded, and a shell for dependants that are now gone."""
    resources, dead = folding.level.resources, folding.findings.dead
    return any(
        len(kept) < len(resources) and "dependsOn" in resources[key]
        if key in dead
        else resources[key].get("condition") is False
        for key in kept
    )


def _fingerprints(arguments: Arguments) -> tuple[tuple[str, object, bool], ...] | None:
    if arguments is None:
        return None
    return tuple([(name, fingerprint(value), is_safe) for name, (value, is_safe) in arguments.items()])


def _among_outputs(read: Names, template: Template) -> Names:
    return read.intersection([*WHOLE_INTERFACE, *map(str.lower, template.get("outputs", ()))])


def _lost(section: str, before: Template, after: Template) -> Names:
    return frozenset(lower_keys(before.get(section)).keys() - lower_keys(after.get(section)).keys())
