"""Converts a template at every depth: modules first, then the chain."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from armnorm.analysis.facts import Facts
from armnorm.analysis.interface import Interface
from armnorm.analysis.outside_outputs import outside_outputs
from armnorm.analysis.resource_ids import with_true_schema
from armnorm.conversion.audit import audit, constructs
from armnorm.conversion.nested_templates import unconverted
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic, has_errors
from armnorm.diagnostics.codes import CODES, NO_1_0_FORM
from armnorm.diagnostics.limits import ARM_TEMPLATE_BYTES, deep_input_allowed
from armnorm.reading.source import dump, once_per_template, private_copy
from armnorm.rewriting.context import LOSSES, Context
from armnorm.template.documents import require_template
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template, module_body, resources_in
from armnorm.template.walk import Walker
from armnorm.transforms import CHAIN, adapt_module_calls


class Options(NamedTuple):
    allow: frozenset[str] = frozenset()
    root_only: bool = False
    strict: bool = False

    @staticmethod
    def of(allow: Iterable[str], root_only: bool, strict: bool) -> "Options":
        losses = frozenset([allow] if isinstance(allow, str) else allow)
        if unknown := losses.difference(LOSSES):
            raise ValueError(f"unknown loss {min(unknown)!r}: choose from {', '.join(LOSSES)}")
        return Options(losses, root_only, strict)


class Conversion(NamedTuple):
    """Repeated modules share one object in `template`."""

    template: Template
    diagnostics: list[Diagnostic]
    changed: bool = False
    interface: Interface = Interface()
    outside_outputs: tuple[tuple[str | None, Path], ...] = ()


def convert(
    template: Mapping[str, Any],
    *,
    allow: Iterable[str] = (),
    root_only: bool = False,
    strict: bool = False,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> Template:
    """Returns `template` as plain 1.0, in a new dict. Raises `Refusal`, with every reason, if that is not possible.

    `allow` names the losses to accept: "null-outputs", "no-retries" and "nested-2.0". `root_only` leaves modules as
    they are. `on_warning` is given each warning and note, and `strict` refuses if there is a warning.
    """
    result = lower(private_copy(template), Options.of(allow, root_only, strict))
    if on_warning:
        for found in result.diagnostics:
            on_warning(found)
    return dict(private_copy(result.template))


def render(template: Template, *, compact: bool) -> bytes:
    """Indentation counts towards ARM's 4 MB, so it is left out where it alone would break that limit."""
    if not compact and len(indented := dump(template, indent=True)) <= ARM_TEMPLATE_BYTES:
        return indented
    return dump(template) + b"\n"


@deep_input_allowed()
def lower(document: Any, options: Options) -> Conversion:
    """Converts plain JSON data, or raises `Refusal`."""
    converter = _Converter(options)
    result = converter.level(require_template(document), is_root=True)
    found = [*result.diagnostics, *converter.boxes_read_from_afar(result)]
    diagnostics = list(dict.fromkeys(as_written(document, each) for each in found))
    refuse_if_needed(diagnostics, options)
    return Conversion(result.template if result.changed else document, diagnostics, result.changed)


def refuse_if_needed(diagnostics: list[Diagnostic], options: Options) -> None:
    if has_errors(diagnostics):
        raise Refusal(diagnostics)
    if options.strict and (first := next((found for found in diagnostics if found.severity == "warning"), None)):
        message = f"--strict turns the warning {first.code} into a failure"
        raise Refusal(
            [*diagnostics, first._replace(code="ARM308", message=message, hint=CODES["ARM308"].hint, rule=None)]
        )


class _Converter:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._boxed_outputs: set[str] = set()
        self._once = once_per_template(partial(self.level, is_root=False))

    def level(self, template: Template, *, is_root: bool) -> Conversion:
        try:
            level = normalized(template)
        except Refusal as refusal:
            return Conversion(template, list(refusal.diagnostics))
        nested, interfaces, outside = self._convert_modules(level)
        is_plain = next(constructs(level), None) is None
        if is_plain and not interfaces:
            outside += outside_outputs(level, Walker())
            return Conversion(level, nested, outside_outputs=tuple(outside))

        context = Context(level, is_root=is_root, allow=self._options.allow, modules=interfaces)
        level = symbolic = context.original
        outside += outside_outputs(level, context.walker)
        for step in (adapt_module_calls,) if is_plain else CHAIN:
            symbolic, level = level, step(level, context)
        own = context.diagnostics
        if not has_errors(own):
            own += audit(level, symbolic, context)
        if not is_root and (reason := _reason_to_stay_2_0(own)):
            if "nested-2.0" in self._options.allow:
                note = diagnostic("ARM307", f"the module stays 2.0: {reason.message}", reason.keys)
                return Conversion(template, [note])
            own = list(map(_offering_to_stay_2_0, own))
        interface = Interface() if is_plain else context.interface
        self._boxed_outputs.update(interface.outputs)
        return Conversion(level, own + nested, True, interface, tuple(outside))

    def boxes_read_from_afar(self, root: Conversion) -> Iterator[Diagnostic]:
        """Only a module's own parent knows to open its boxes."""
        for name, path in root.outside_outputs:
            if name in self._boxed_outputs or (name is None and self._boxed_outputs):
                message = "this may read a module of another level, whose nullable or `any` output has to be boxed"
                yield diagnostic("ARM111", message, path, "have that module's parent pass the value on")

    def _convert_modules(
        self, level: Template
    ) -> tuple[list[Diagnostic], dict[Path, Interface], list[tuple[str | None, Path]]]:
        """Converts them in place: `normalized` has copied every object down to their bodies."""
        diagnostics: list[Diagnostic] = []
        interfaces: dict[Path, Interface] = {}
        outside: list[tuple[str | None, Path]] = []
        facts = Facts(level)
        for path, resource in () if self._options.root_only else resources_in(level):
            if (body := module_body(resource, level)) is None:
                diagnostics += map(self._as_allowed, unconverted(resource, path, facts))
                continue
            module = self._once(with_true_schema(body, resource, level))
            resource["properties"]["template"] = module.template
            diagnostics += (found.under((*path, "properties", "template")) for found in module.diagnostics)
            outside += ((name, (*path, "properties", "template", *keys)) for name, keys in module.outside_outputs)
            if module.changed:
                interfaces[path] = module.interface
        return diagnostics, interfaces, outside

    def _as_allowed(self, found: Diagnostic) -> Diagnostic:
        if found.severity == "error" and "nested-2.0" in self._options.allow:
            return diagnostic("ARM307", f"the nested template stays 2.0: {found.message}", found.keys)
        return found


def _reason_to_stay_2_0(diagnostics: list[Diagnostic]) -> Diagnostic | None:
    """The first error of a module, unless one of them would be an error in 2.0 too."""
    errors = [found for found in diagnostics if found.severity == "error"]
    return (
        errors[0] if errors and all(found.code in NO_1_0_FORM or found.code == "ARM206" for found in errors) else None
    )


def _offering_to_stay_2_0(found: Diagnostic) -> Diagnostic:
    hint = f"{found.hint}; or keep this module as 2.0 with --allow nested-2.0"
    return found._replace(hint=hint) if found.severity == "error" else found
