"""Converts each level of a template: its modules first, then the chain, then a check of the result."""

from collections.abc import Iterator
from typing import NamedTuple

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level
from armnorm.analysis.output_reads import reads_from_afar
from armnorm.analysis.resource_ids import with_true_schema
from armnorm.analysis.types import SharedTypes
from armnorm.conversion.audit import audit
from armnorm.conversion.constructs import calls_of_2_0, constructs
from armnorm.conversion.embedded_templates import with_embedded_converted
from armnorm.conversion.nested_templates import unconverted, with_outer_resources_listed
from armnorm.conversion.options import Options
from armnorm.diagnostics import Diagnostic, Path, Refusal, diagnostic, has_errors
from armnorm.diagnostics.codes import NO_1_0_FORM
from armnorm.rewriting.context import Context
from armnorm.template.documents import require_template
from armnorm.template.modules import BODY, Module, fold_levels, modules_in, with_bodies
from armnorm.template.structure import Template, deployment_properties, resources_in
from armnorm.transforms import (
    CHAIN,
    adapt_arguments,
    check_module_arguments,
    excuse_retyped_arguments,
    open_boxed_outputs,
)

_FOR_PLAIN_PARENTS = (check_module_arguments, adapt_arguments, open_boxed_outputs, excuse_retyped_arguments)


class Conversion(NamedTuple):
    """Repeated modules share one object in `template`."""

    template: Template
    diagnostics: list[Diagnostic]
    changed: bool = False
    interface: Interface = Interface()
    kept: tuple[Path, ...] = ()  # the templates that stay 2.0


def converted(root: Template, options: Options) -> Conversion:
    """Only a whole run tells which outputs are boxed. If another level may read one, that takes a second run."""
    first = _Converter(options, Interface())
    result = fold_levels(root, first.level, first.modules)
    names = first.everywhere.changed_outputs
    if names and any(any(reads_from_afar(level, names)) for level in first.levels):
        second = _Converter(options, first.everywhere)
        result = fold_levels(root, second.level, second.modules)
    return result


class _Converter:
    def __init__(self, options: Options, elsewhere: Interface) -> None:
        self._options, self._links = options, options.links
        self._elsewhere = elsewhere
        self._types: SharedTypes = {}
        self.everywhere = Interface()
        self.levels: list[Level] = []

    def modules(self, level: Template) -> Iterator[Module]:
        for module in () if self._options.root_only else modules_in(level):
            yield module._replace(body=with_true_schema(module.body, module.resource, level))

    def level(self, template: Template, modules: dict[Path, Conversion], is_top: bool) -> Conversion:
        changed = {path: module for path, module in modules.items() if module.changed}
        interfaces = {path: module.interface for path, module in modules.items()} | self._linked(template)
        context = Context(
            is_root=is_top and not self._options.as_module,
            is_nested=not is_top,
            allow=self._options.allow,
            modules=interfaces,
            elsewhere=self._elsewhere,
        )
        bodies = {path: module.template for path, module in changed.items()}
        original = as_read = Level.read(with_bodies(template, bodies), context.diagnostics.append, self._types)
        if not self._options.root_only:
            original = original.with_template(with_outer_resources_listed(original.template))
            original, left = with_embedded_converted(original, self._embedded)
            context.diagnostics += left
        nested = self._nested(original, modules)
        self.levels.append(level := original)
        is_plain = not any(constructs(template)) and not any(calls_of_2_0(original))
        for transform in _FOR_PLAIN_PARENTS if is_plain else CHAIN[:-1]:
            level = transform.step(level, context)
        if is_plain and level is as_read and not changed:
            # What is malformed is left for ARM to find, since nothing here has touched it.
            own = [found for found in context.diagnostics if found.code not in ("ARM005", "ARM201")]
            return nested._replace(diagnostics=own + nested.diagnostics, interface=Interface().of_result(template))
        printed = level.printed()  # Its keys are the ones that paths should name.
        result = CHAIN[-1].step(printed, context).template
        own = context.diagnostics
        if not has_errors(own):
            own += audit(original, level, printed.template, result, is_root=context.is_root)
        if not context.is_root and (reason := _reason_to_stay_2_0(own)):
            if "nested-2.0" in self._options.allow:
                note = diagnostic("ARM307", f"the module stays 2.0: {reason.message}", reason.keys)
                return Conversion(template, [note, *self._boxes_out_of_reach(original)], kept=((),))
            own = list(map(_offering_to_stay_2_0, own))
        seen = self.everywhere
        self.everywhere = seen._replace(
            boxed_outputs=seen.boxed_outputs | level.interface.boxed_outputs,
            twins={**seen.twins, **level.interface.twins},
        )
        return nested._replace(
            template=result,
            diagnostics=own + nested.diagnostics,
            changed=True,
            interface=level.interface.of_result(result),
        )

    def _embedded(self, document: Template, is_root: bool) -> tuple[Template, Interface] | None:
        result = converted(require_template(document), Options(self._options.allow, as_module=not is_root))
        if has_errors(result.diagnostics):
            raise Refusal(result.diagnostics)
        return (result.template, result.interface) if result.changed else None

    def _boxes_out_of_reach(self, kept: Level) -> Iterator[Diagnostic]:
        names = self._elsewhere.changed_outputs
        for path in reads_from_afar(kept, names) if names else ():
            message = "this module stays as it is, and may read another one's output, which has to be wrapped"
            yield diagnostic("ARM111", message, path, "have that module's parent pass the value on")

    def _linked(self, template: Template) -> dict[Path, Interface]:
        linking = (each for each in resources_in(template) if "templateLink" in deployment_properties(each[1]))
        found = {path: self._links(resource, template) for path, resource in linking} if self._links else {}
        return {path: interface._replace(sure_outputs={}) for path, interface in found.items() if interface}

    def _nested(self, level: Level, modules: dict[Path, Conversion]) -> Conversion:
        """The level as it is, with what there is to say about the templates in it."""
        diagnostics: list[Diagnostic] = []
        kept: list[Path] = []
        for path, resource in () if self._options.root_only else resources_in(level.template):
            if module := modules.get(path):
                diagnostics += (found.under((*path, *BODY)) for found in module.diagnostics)
                kept += ((*path, *BODY, *keys) for keys in module.kept)
                continue
            for found in unconverted(resource, path, level):
                if found.severity == "error" and "nested-2.0" in self._options.allow:
                    kept.append(found.keys)
                    found = diagnostic("ARM307", f"the nested template stays 2.0: {found.message}", found.keys)
                diagnostics.append(found)
        return Conversion(level.template, diagnostics, kept=tuple(kept))


def _reason_to_stay_2_0(diagnostics: list[Diagnostic]) -> Diagnostic | None:
    """The first error of a module, unless one of them would be an error in 2.0 too."""
    errors = [found for found in diagnostics if found.severity == "error"]
    return (
        errors[0] if errors and all(found.code in NO_1_0_FORM or found.code == "ARM206" for found in errors) else None
    )


def _offering_to_stay_2_0(found: Diagnostic) -> Diagnostic:
    hint = f"{found.hint}; or keep this module as 2.0 with --allow nested-2.0"
    return found._replace(hint=hint) if found.severity == "error" else found
