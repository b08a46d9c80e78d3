"""Converts a template at every depth: modules first, then the chain."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level
from armnorm.analysis.outside_outputs import outside_outputs
from armnorm.analysis.resource_ids import with_true_schema
from armnorm.conversion.audit import audit, constructs
from armnorm.conversion.nested_templates import unconverted
from armnorm.conversion.options import Options
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic, has_errors
from armnorm.diagnostics.codes import CODES, NO_1_0_FORM
from armnorm.diagnostics.limits import ARM_TEMPLATE_BYTES, deep_input_allowed
from armnorm.reading.source import dump
from armnorm.rewriting.context import Context
from armnorm.template.documents import require_template
from armnorm.template.modules import BODY, Module, fold_levels, modules_in, with_bodies
from armnorm.template.structure import Template, deployment_properties, resources_in
from armnorm.transforms import CHAIN, adapt_module_calls, check_module_arguments

__all__ = ["Conversion", "Options", "lower", "refuse_if_needed", "render"]


class Conversion(NamedTuple):
    """Repeated modules share one object in `template`."""

    template: Template
    diagnostics: list[Diagnostic]
    changed: bool = False
    interface: Interface = Interface()
    outside_outputs: tuple[tuple[str | None, Path], ...] = ()
    kept: tuple[Path, ...] = ()  # the templates that stay 2.0


def render(template: Template, *, compact: bool) -> bytes:
    """Indentation counts towards ARM's 4 MB, so it is left out where it alone would break that limit."""
    if not compact and len(indented := dump(template, indent=True)) <= ARM_TEMPLATE_BYTES:
        return indented
    return dump(template) + b"\n"


@deep_input_allowed()
def lower(document: Any, options: Options) -> Conversion:
    """Converts plain JSON data, or raises `Refusal`."""
    if options.prune:
        from armnorm.conversion.pruned_lowering import lower_pruned

        return lower_pruned(document, options, lower)
    converter = _Converter(options)
    try:
        result = fold_levels(require_template(document), converter.level, converter.modules)
        found = [*result.diagnostics, *converter.boxes_read_from_afar(result)]
    except Refusal as refusal:
        result, found = Conversion(document, []), list(refusal.diagnostics)
    diagnostics = refuse_if_needed(list(dict.fromkeys(as_written(document, each) for each in found)), options)
    return result._replace(template=result.template if result.changed else document, diagnostics=diagnostics)


def refuse_if_needed(diagnostics: list[Diagnostic], options: Options) -> list[Diagnostic]:
    """Returns those that the user has not asked to ignore."""
    diagnostics = [found for found in diagnostics if found.code not in options.ignore]
    if has_errors(diagnostics):
        raise Refusal(diagnostics)
    if options.strict and (first := next((found for found in diagnostics if found.severity == "warning"), None)):
        message = f"--strict turns the warning {first.code} into a failure"
        failure = first._replace(code="ARM308", message=message, hint=CODES["ARM308"].hint, rule=None)
        raise Refusal([*diagnostics, failure])
    return diagnostics


class _Converter:
    def __init__(self, options: Options) -> None:
        self._options, self._links = options, options.links
        self._boxed_outputs: set[str] = set()

    def modules(self, level: Template) -> Iterator[Module]:
        for module in () if self._options.root_only else modules_in(level):
            yield module._replace(body=with_true_schema(module.body, module.resource, level))

    def level(self, template: Template, modules: dict[Path, Conversion], is_top: bool) -> Conversion:
        changed = {path: module for path, module in modules.items() if module.changed}
        interfaces = {path: module.interface for path, module in changed.items()} | self._linked(template)
        context = Context(is_root=is_top and not self._options.as_module, allow=self._options.allow, modules=interfaces)
        context.is_nested = not is_top
        bodies = {path: module.template for path, module in changed.items()}
        original = Level.read(with_bodies(template, bodies), context.diagnostics.append)
        nested = self._nested(original, modules)
        is_plain = next(constructs(template), None) is None
        if is_plain and not interfaces:
            return nested

        level = original
        for transform in (check_module_arguments, adapt_module_calls) if is_plain else CHAIN[:-1]:
            level = transform.step(level, context)
        symbolic = level.printed()  # Its keys are the ones that paths should name.
        result = CHAIN[-1].step(symbolic, context).template
        own = context.diagnostics
        if not has_errors(own):
            own += audit(original, symbolic, result, is_root=context.is_root)
        if not context.is_root and (reason := _reason_to_stay_2_0(own)):
            if "nested-2.0" in self._options.allow:
                note = diagnostic("ARM307", f"the module stays 2.0: {reason.message}", reason.keys)
                return Conversion(template, [note], kept=((),))
            own = list(map(_offering_to_stay_2_0, own))
        self._boxed_outputs.update(level.interface.outputs)
        return nested._replace(
            template=result, diagnostics=own + nested.diagnostics, changed=True, interface=level.interface
        )

    def boxes_read_from_afar(self, root: Conversion) -> Iterator[Diagnostic]:
        """Only a module's own parent knows to open its boxes."""
        for name, path in root.outside_outputs:
            if name in self._boxed_outputs or (name is None and self._boxed_outputs):
                message = "this may read a module of another level, whose nullable or `any` output has to be boxed"
                yield diagnostic("ARM111", message, path, "have that module's parent pass the value on")

    def _linked(self, template: Template) -> dict[Path, Interface]:
        linking = (each for each in resources_in(template) if "templateLink" in deployment_properties(each[1]))
        found = {path: self._links(resource, template) for path, resource in linking} if self._links else {}
        return {path: interface for path, interface in found.items() if interface and any(interface)}

    def _nested(self, level: Level, modules: dict[Path, Conversion]) -> Conversion:
        """The level as it is, with what there is to say about the templates in it."""
        diagnostics: list[Diagnostic] = []
        outside: list[tuple[str | None, Path]] = []
        kept: list[Path] = []
        for path, resource in () if self._options.root_only else resources_in(level.template):
            if module := modules.get(path):
                diagnostics += (found.under((*path, *BODY)) for found in module.diagnostics)
                outside += ((name, (*path, *BODY, *keys)) for name, keys in module.outside_outputs)
                kept += ((*path, *BODY, *keys) for keys in module.kept)
                continue
            for found in unconverted(resource, path, level):
                if found.severity == "error" and "nested-2.0" in self._options.allow:
                    kept.append(found.keys)
                    found = diagnostic("ARM307", f"the nested template stays 2.0: {found.message}", found.keys)
                diagnostics.append(found)
        outside += outside_outputs(level)
        return Conversion(level.template, diagnostics, outside_outputs=tuple(outside), kept=tuple(kept))


def _reason_to_stay_2_0(diagnostics: list[Diagnostic]) -> Diagnostic | None:
    """The first error of a module, unless one of them would be an error in 2.0 too."""
    errors = [found for found in diagnostics if found.severity == "error"]
    return (
        errors[0] if errors and all(found.code in NO_1_0_FORM or found.code == "ARM206" for found in errors) else None
    )


def _offering_to_stay_2_0(found: Diagnostic) -> Diagnostic:
    hint = f"{found.hint}; or keep this module as 2.0 with --allow nested-2.0"
    return found._replace(hint=hint) if found.severity == "error" else found
