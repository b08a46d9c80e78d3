"""`check`: whether a template is plain 1.0, why it is not, and whether it would convert."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from armnorm.analysis.facts import Facts
from armnorm.analysis.level import Level
from armnorm.conversion.audit import excesses
from armnorm.conversion.carried_templates import carried_2_0
from armnorm.conversion.causes import explanation, listed, secure_outputs, signs_of_2_0
from armnorm.conversion.computed_limits import past_computed_limits
from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import lower
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic, has_errors
from armnorm.diagnostics.codes import UNUSABLE_FILE
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.reading.source import private_copy
from armnorm.template.documents import require_template
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template, deployment_properties, has_inner_scope, resources_in

_WITHOUT_VERSION = "write it as 1.0 does, or compile the template from Bicep and convert that"


class Check(NamedTuple):
    """`ok`: plain 1.0 at every depth, and within ARM's limits. `convertible`: `convert` would succeed."""

    ok: bool
    convertible: bool
    diagnostics: list[Diagnostic]


def check(
    template: Mapping[str, Any], *, allow: Iterable[str] = (), root_only: bool = False, strict: bool = False
) -> Check:
    """The options are those of `convert`. Raises `Refusal` only for something that is not a template."""
    return check_document(private_copy(template), Options.of(allow, root_only, strict))


@deep_input_allowed()
def check_document(document: Any, options: Options) -> Check:
    try:
        conversion = lower(document, options)
        from_conversion, convertible, is_final = conversion.diagnostics, True, not conversion.changed
    except Refusal as refusal:
        if any(found.code in UNUSABLE_FILE for found in refusal.diagnostics):
            raise
        from_conversion, convertible, is_final = list(refusal.diagnostics), False, False
    hint = "" if convertible else "fix what is reported beside this, then convert it"
    inspection = _Inspection(hint, options.root_only, passes_nested=is_final and "nested-2.0" in options.allow)
    found = [as_written(document, each) for each in inspection.level(require_template(document), is_root=True).found]
    limits = {each.keys for each in found if each.code == "ARM206"}
    found += [each for each in from_conversion if each.code not in ("ARM206", "ARM306") or each.keys not in limits]
    return Check(convertible and not has_errors(found), convertible, list(dict.fromkeys(found)))


class _Inspected(NamedTuple):
    found: list[Diagnostic]
    has_secure_output: bool


class _Inspection:
    def __init__(self, hint: str, root_only: bool, *, passes_nested: bool) -> None:
        self._hint, self._root_only, self._passes_nested = hint, root_only, passes_nested

    def level(self, template: Template, *, is_root: bool, outer: Facts | None = None) -> _Inspected:
        """`outer` knows the variables of a template that its parent evaluates."""
        level = normalized(template)
        facts = outer or Facts(level)
        nested: list[Diagnostic] = []
        with_secrets: list[Path] = []
        for path, resource in () if self._root_only else resources_in(level):
            properties = deployment_properties(resource)
            if type(body := properties.get("template")) is not dict:
                continue
            try:
                if has_inner_scope(properties, level):
                    inside = self.level(body, is_root=False)
                else:
                    inside = self.level(body, is_root=False, outer=facts)
            except Refusal:  # Its parent may compute a whole section of an outer-scope template.
                continue
            nested += (found.under((*path, "properties", "template")) for found in inside.found)
            if inside.has_secure_output:
                with_secrets.append(path)
        own = [
            *self._what_is_2_0(level, with_secrets, is_root=is_root),
            *(
                diagnostic("ARM206", f"it has {text}", at)
                for _, text, at in excesses(Level.read(level), is_root=is_root)
            ),
            *past_computed_limits(level, facts),
        ]
        return _Inspected(own + nested, any(secure_outputs(level)))

    def _what_is_2_0(self, level: Template, with_secrets: list[Path], *, is_root: bool) -> Iterator[Diagnostic]:
        subject = "the template" if is_root else "this module"
        if "languageVersion" not in level:
            if signs := signs_of_2_0(level):
                message = f"{subject} has no `languageVersion`, but has what 1.0 does not: {listed(signs)}"
                yield diagnostic("ARM401", message, signs[0].path, _WITHOUT_VERSION)
        elif is_root or not self._passes_nested:
            reason, path = explanation(level, with_secrets)
            yield diagnostic("ARM401", f"{subject} is 2.0 {reason}", path, self._hint)
        for path in () if self._root_only or self._passes_nested else carried_2_0(level):
            message = f"{subject} carries a 2.0 template as data"
            yield diagnostic("ARM401", message, path, "convert the file that it is loaded from, or this whole template")
