"""`check`: whether a template is plain 1.0, why it is not, and whether it would convert."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from armnorm.analysis.level import Level
from armnorm.conversion.carried_templates import carried_2_0
from armnorm.conversion.causes import explanation, listed, secure_outputs, signs_of_2_0
from armnorm.conversion.excesses import excesses, overlong_names
from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import Conversion, lower
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic, has_errors
from armnorm.diagnostics.codes import UNUSABLE_FILE
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.reading.source import private_copy
from armnorm.template.documents import require_template
from armnorm.template.modules import BODY, Module, fold_levels, nested_in
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template

_WITHOUT_VERSION = "write it as 1.0 does, or compile the template from Bicep and convert that"


class Check(NamedTuple):
    """`ok`: plain 1.0 at every depth, and within ARM's limits. `convertible`: `convert` would succeed."""

    ok: bool
    convertible: bool
    diagnostics: list[Diagnostic]


def check(
    template: Mapping[str, Any],
    *,
    allow: Iterable[str] = (),
    root_only: bool = False,
    strict: bool = False,
    ignore: Iterable[str] = (),
) -> Check:
    """The options are those of `convert`. Raises `Refusal` only for something that is not a template."""
    return check_document(private_copy(template), Options.of(allow, root_only, strict, ignore))


@deep_input_allowed()
def check_document(document: Any, options: Options) -> Check:
    conversion = None
    try:
        from_conversion = (conversion := lower(document, options)).diagnostics
    except Refusal as refusal:
        if any(found.code in UNUSABLE_FILE for found in refusal.diagnostics):
            raise
        from_conversion = list(refusal.diagnostics)
    inspection = _Inspection(options, conversion)
    findings = fold_levels(require_template(document), inspection.level, inspection.bodies).found
    found = [as_written(document, each) for each in findings if not inspection.is_accepted(each)]
    limits = {each.keys for each in found if each.code == "ARM206"}
    found += [each for each in from_conversion if each.code not in ("ARM206", "ARM306") or each.keys not in limits]
    return Check(conversion is not None and not has_errors(found), conversion is not None, found)


class _Inspected(NamedTuple):
    found: list[Diagnostic]
    has_secure_output: bool


class _Inspection:
    def __init__(self, options: Options, conversion: Conversion | None) -> None:
        self._options = options
        self._hint = "" if conversion else "fix what is reported beside this, then convert it"
        allowed = conversion if "nested-2.0" in options.allow else None
        self._kept = allowed.kept if allowed else ()
        self._reports_data = not options.root_only and (allowed is None or allowed.changed)

    def bodies(self, level: Template) -> Iterator[Module]:
        for module in () if self._options.root_only else nested_in(level):
            with suppress(Refusal):
                if not module.has_inner_scope:
                    normalized(module.body)  # Its parent may compute whole sections of it.
                yield module

    def level(self, template: Template, below: dict[Path, _Inspected], is_root: bool) -> _Inspected:
        level = Level.read(template)
        with_secrets = [path for path, inside in below.items() if inside.has_secure_output]
        found = [
            *self._what_is_2_0(level, with_secrets, "the template" if is_root else "this module"),
            *(diagnostic("ARM206", f"it has {text}", path) for _, text, path in excesses(level, is_root=is_root)),
            *overlong_names(level.template, level.facts),
            *(each.under((*path, *BODY)) for path, inside in below.items() for each in inside.found),
        ]
        return _Inspected(found, any(secure_outputs(level)))

    def is_accepted(self, found: Diagnostic) -> bool:
        """The user ignores it, or has allowed the template that it is about to stay 2.0."""
        is_kept = found.code == "ARM401" and any(found.keys[: len(path)] == path for path in self._kept)
        return is_kept or found.code in self._options.ignore

    def _what_is_2_0(self, level: Level, with_secrets: list[Path], subject: str) -> Iterator[Diagnostic]:
        if "languageVersion" in level.template:
            reason, path = explanation(level, with_secrets)
            yield diagnostic("ARM401", f"{subject} is 2.0 {reason}", path, self._hint)
        elif signs := signs_of_2_0(level):
            message = f"{subject} has no `languageVersion`, but has what 1.0 does not: {listed(signs)}"
            yield diagnostic("ARM401", message, signs[0].path, _WITHOUT_VERSION)
        for path in carried_2_0(level.template) if self._reports_data else ():
            message = f"{subject} carries a 2.0 template as data"
            yield diagnostic("ARM401", message, path, "convert the file that it is loaded from, or this whole template")
