"""`check`: whether a template is plain 1.0, why it is not, and whether it would convert."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from armnorm.analysis.types import SECURE_TYPES, TYPE_NAMES
from armnorm.conversion.audit import Finding, calls_of_2_0, constructs, excesses
from armnorm.conversion.pipeline import Options, lower
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic, has_errors
from armnorm.diagnostics.codes import UNUSABLE_FILE
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.reading.source import once_per_template, private_copy
from armnorm.template.documents import require_template
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template, module_body, resources_in
from armnorm.template.walk import Walker

_NAMED_PER_KIND = 3
# Bicep writes these into every 2.0 template, so they explain one only when nothing else does.
_CONSEQUENCES = ("existing", "resources", "languageVersion")
_NO_CAUSE = "nothing in it needs 2.0: look for experimental features in bicepconfig.json, or a typed `var`"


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
        from_conversion, convertible = lower(document, options).diagnostics, True
    except Refusal as refusal:
        if any(found.code in UNUSABLE_FILE for found in refusal.diagnostics):
            raise
        from_conversion, convertible = list(refusal.diagnostics), False
    hint = "" if convertible else "fix what is reported beside this, then convert it"
    findings = _Inspection(hint, options.root_only).level(require_template(document), is_root=True)
    found = [as_written(document, each) for each in findings]
    limits = {each.keys for each in found if each.code == "ARM206"}
    found += [each for each in from_conversion if each.code not in ("ARM206", "ARM306") or each.keys not in limits]
    return Check(convertible and not has_errors(found), convertible, found)


class _Inspection:
    def __init__(self, hint: str, root_only: bool) -> None:
        self._hint, self._root_only = hint, root_only
        self._once = once_per_template(partial(self.level, is_root=False))

    def level(self, template: Template, *, is_root: bool) -> list[Diagnostic]:
        level = normalized(template)
        nested: list[Diagnostic] = []
        modules: list[Finding] = []
        for path, body in () if self._root_only else _modules_of(level):
            inside = self._once(body)
            nested += (found.under((*path, "properties", "template")) for found in inside)
            if any(found.code == "ARM401" for found in inside):
                modules.append(Finding("module", f"the 2.0 module '{path[-1]}'", path))
        walker = Walker()
        own = [
            diagnostic("ARM206", f"it has {text}", path) for _, text, path in excesses(level, walker, is_root=is_root)
        ]
        if signs := list(constructs(level)):
            causes = [sign for sign in signs if sign.kind not in _CONSEQUENCES]
            causes = [*causes, *calls_of_2_0(level, walker), *_secure_outputs(level)] or modules or list(_waits(level))
            subject = "the template" if is_root else "this module"
            message = (
                f"{subject} is 2.0 because of {_listed(causes)}" if causes else f"{subject} is 2.0, but {_NO_CAUSE}"
            )
            own.insert(0, diagnostic("ARM401", message, (causes or signs[::-1])[0].path, self._hint))
        return own + nested


def _modules_of(level: Template) -> Iterator[tuple[Path, Template]]:
    return (
        (path, body) for path, resource in resources_in(level) if (body := module_body(resource, level)) is not None
    )


def _secure_outputs(level: Template) -> Iterator[Finding]:
    for name, output in level.get("outputs", {}).items():
        if TYPE_NAMES.get(output.get("type", "").lower()) in SECURE_TYPES:
            yield Finding("secure output", f"the secure output '{name}'", ("outputs", name))


def _waits(level: Template) -> Iterator[Finding]:
    named = {entry for _, resource in resources_in(level) for entry in resource.get("dependsOn", ())}
    for path, resource in resources_in(level):
        if resource.get("existing") and (resource.get("dependsOn") or path[-1] in named):
            yield Finding("existing", f"`dependsOn` to or from the existing resource '{path[-1]}'", path)


def _listed(causes: list[Finding]) -> str:
    by_kind: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, text, _ in causes:
        by_kind[kind][text] = None
    parts = []
    for texts in map(list, by_kind.values()):
        left_out = len(texts) - _NAMED_PER_KIND
        parts.append(", ".join(texts[:_NAMED_PER_KIND]) + (f" (and {left_out} more)" if left_out > 0 else ""))
    return "; ".join(parts)
