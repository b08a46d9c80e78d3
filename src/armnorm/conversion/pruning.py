"""Specialises each module to its call, from the root down, and drops what can then never deploy."""

import re
from collections.abc import Hashable, Mapping
from functools import cache
from typing import Any, NamedTuple

from armnorm.analysis.addressees import Addressees
from armnorm.analysis.level import Level
from armnorm.analysis.module_reads import ALL_OUTPUTS, PARAMETERS, module_reads, reads_itself
from armnorm.analysis.partial.values import fingerprint
from armnorm.analysis.resource_ids import with_true_schema
from armnorm.diagnostics import Problem, Refusal
from armnorm.reading.source import dump
from armnorm.rewriting.specializing import Argument, Specialization
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Resource, Template, entries, lower_keys, module_body
from armnorm.transforms.pruning.drop_arguments import drop_arguments
from armnorm.transforms.pruning.drop_dead_resources import drop_dead_resources
from armnorm.transforms.pruning.drop_descriptions import drop_descriptions
from armnorm.transforms.pruning.drop_unread_outputs import drop_unread_outputs
from armnorm.transforms.pruning.drop_unused_declarations import drop_unused_declarations, drop_unused_extensions
from armnorm.transforms.pruning.fold_expressions import fold_expressions
from armnorm.transforms.pruning.narrow_types import drop_unused_types, narrow_types

_WHOLE_INTERFACE = frozenset({ALL_OUTPUTS, PARAMETERS})
_POINTER_INTO_INTERFACE = re.compile(rb'(?i)"\$ref":"#/(?!definitions/)')


class Origin(NamedTuple):
    """For each resource of a pruned level, by key: the key that it had, and the same for its module."""

    resources: Mapping[Any, "tuple[Any, Origin | None]"]


class Pruned(NamedTuple):
    """`template` is the very one that was given, if there was nothing to prune."""

    template: Template
    origin: Origin | None = None
    lost_parameters: frozenset[str] = frozenset()


def prune(root: Template, *, root_only: bool = False) -> Pruned:
    """The root keeps its parameters and outputs. A level that cannot be read is left for conversion to refuse."""
    pruner = _Pruner(root_only)
    while True:
        result = pruner.root(root)
        if not pruner.has_dropped_what_is_read():
            return result


class _Body(NamedTuple):
    level: Level
    is_self_referring: bool


class _Pruner:
    def __init__(self, root_only: bool) -> None:
        self._root_only = root_only
        self._bodies: dict[bytes, _Body | None] = {}
        self._results: dict[Hashable, Pruned] = {}
        # Any level can read any module by its id. What is read so is only known once all have been pruned.
        self._read_from_afar: set[str] = set()
        self._kept_everywhere: frozenset[str] = frozenset()
        self._dropped: set[str] = set()

    def root(self, root: Template) -> Pruned:
        self._kept_everywhere, self._results, self._dropped = frozenset(self._read_from_afar), {}, set()
        return self._pruned(root, _read(root), None, _WHOLE_INTERFACE, is_root=True)

    def has_dropped_what_is_read(self) -> bool:
        return not self._dropped.isdisjoint(self._read_from_afar - self._kept_everywhere)

    def _body(self, body: Template, resource: Resource, parent: Template) -> tuple[bytes, _Body | None]:
        if (text := dump(body := with_true_schema(body, resource, parent))) not in self._bodies:
            self._bodies[text] = _read(body)
        return text, self._bodies[text]

    def _pruned(
        self,
        written: Template,
        body: _Body | None,
        arguments: Mapping[str, Argument] | None,
        read: frozenset[str],
        *,
        is_root: bool = False,
    ) -> Pruned:
        try:
            if body:
                result = self._level(body, arguments, _WHOLE_INTERFACE if body.is_self_referring else read, is_root)
                return Pruned(written) if result.template == body.level.template else result
        except (Problem, RecursionError):
            pass
        self._read_from_afar |= _WHOLE_INTERFACE
        return Pruned(written)

    def _level(
        self, body: _Body, arguments: Mapping[str, Argument] | None, read: frozenset[str], is_root: bool
    ) -> Pruned:
        original = body.level

        @cache
        def module_at(key: Any) -> tuple[bytes, _Body | None]:
            resource = original.resources[key]
            written = None if self._root_only or resource.get("existing") else module_body(resource, original.template)
            return (b"", None) if written is None else self._body(written, resource, original.template)

        known = Specialization(original, arguments, lambda key: (found := module_at(key)[1]) and found.level)
        level, findings = fold_expressions(original, known)
        addressees = Addressees(level)
        if ALL_OUTPUTS not in read:
            level = drop_unread_outputs(level, read, findings.output_risks, addressees)
        level, keys = drop_dead_resources(level, findings.dead, addressees)

        reads = module_reads(level, addressees, keys)
        self._read_from_afar |= reads.afar
        modules: dict[Any, tuple[Template, frozenset[str]]] = {}
        origins: dict[Any, tuple[Any, Origin | None]] = {}
        for old_key, (key, resource) in zip(keys, entries(level.resources), strict=True):
            origins[key] = old_key, None
            written = module_body(resource, level.template)
            if written is not None and written is module_body(original.resources[old_key], original.template):
                text, module = module_at(old_key)
                wanted = self._kept_everywhere.union(reads.own.get(old_key, ()))
                if text:
                    result = self._module(written, text, module, findings.arguments.get(old_key), wanted)
                    modules[key], origins[key] = (result.template, result.lost_parameters), (old_key, result.origin)
            if resource.get("resources"):  # The modules among its children are left as they are.
                self._read_from_afar |= _WHOLE_INTERFACE if b'"template":' in dump(resource["resources"]) else set()
        level = drop_arguments(level, modules)

        if not reads_itself(level):
            keeps_parameters = arguments is None or PARAMETERS in read
            level = drop_unused_declarations(level, known, keeps_parameters=keeps_parameters)
            level = level if keeps_parameters else narrow_types(level, known, original.types)
            level = drop_unused_extensions(drop_unused_types(level))
            level = level if is_root else drop_descriptions(level)
        template = level.printed().template

        lost = {
            section: lower_keys(original.template.get(section)).keys() - lower_keys(template.get(section)).keys()
            for section in ("parameters", "outputs")
        }
        self._dropped |= lost["outputs"]
        self._dropped.update(
            name for name, section in ((ALL_OUTPUTS, "outputs"), (PARAMETERS, "parameters")) if lost[section]
        )
        return Pruned(template, Origin(origins), frozenset(lost["parameters"]))

    def _module(
        self,
        written: Template,
        text: bytes,
        body: _Body | None,
        arguments: Mapping[str, Argument] | None,
        read: frozenset[str],
    ) -> Pruned:
        """Calls that know the same of a module share one result."""
        given = arguments and tuple((name, fingerprint(value), is_safe) for name, (value, is_safe) in arguments.items())
        if (call := (text, arguments is None, given or (), read)) not in self._results:
            self._results[call] = self._pruned(written, body, arguments, read)
        result = self._results[call]
        return result if result.origin else Pruned(written)


def _read(written: Template) -> _Body | None:
    try:
        template = normalized(written)
    except Refusal:
        return None
    declarations = dump([template.get(name) for name in ("definitions", "parameters", "outputs", "functions")])
    return _Body(Level(template), bool(_POINTER_INTO_INTERFACE.search(declarations)))
