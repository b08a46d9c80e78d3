"""Why Bicep wrote one template level as 2.0. The triggers are those of its `EmitterSettings`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from armnorm.analysis.facts import DEPLOYMENT_NAME
from armnorm.analysis.level import Level
from armnorm.conversion.constructs import Finding, calls_of_2_0, constructs
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.nodes import Expr, call, is_call
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Template, deployment_properties, is_deployment, resources_in, variables_of

_NAMED_PER_KIND = 3
# Bicep writes these into every 2.0 template, whatever made it one.
_CONSEQUENCES = ("existing", "resources", "languageVersion")
# No Bicep identifier has a dot. What is imported by its own name keeps that name, and cannot be told.
_IMPORTED = re.compile(r"_[0-9]+\.")


def signs_of_2_0(level: Level) -> list[Finding]:
    """What ARM takes only in 2.0. User-defined functions are older than that."""
    return [*(sign for sign in constructs(level.template) if sign.kind != "function"), *calls_of_2_0(level)]


def explanation(level: Level, modules_with_secrets: Iterable[Path]) -> tuple[str, Path]:
    """The words that follow "is 2.0", and the place to show."""
    causes = [
        *(sign for sign in constructs(level.template) if sign.kind not in _CONSEQUENCES),
        *calls_of_2_0(level),
        *secure_outputs(level),
        *(Finding("module", f"a secure output of the module '{path[-1]}'", path) for path in modules_with_secrets),
        *_unnamed_modules(level.template),
        *(
            Finding("import", f"the imported variable '{name}'", ("variables", name))
            for name in level.template.get("variables", ())
            if _IMPORTED.match(name)
        ),
    ]
    if causes:
        return f"because of {listed(causes)}", causes[0].path
    if "experimental" in str(level.template["languageVersion"]).lower():
        return "because of an experimental feature in bicepconfig.json", ("languageVersion",)
    suspects = "; or ".join(_suspects(level.template))
    return f"for a reason that JSON does not show. Look for {suspects}", ("languageVersion",)


def secure_outputs(level: Level) -> Iterator[Finding]:
    """Such an output makes Bicep write 2.0 for the template, and for its parent too."""
    for name, declared in level.types.outputs.items():
        if declared.holds_secret:
            yield Finding("secure output", f"the secure output '{name}'", ("outputs", name))


def listed(findings: Iterable[Finding]) -> str:
    by_kind: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, text, _ in findings:
        by_kind[kind][text] = None
    parts = []
    for texts in map(list, by_kind.values()):
        left_out = len(texts) - _NAMED_PER_KIND
        parts.append(", ".join(texts[:_NAMED_PER_KIND]) + (f" (and {left_out} more)" if left_out > 0 else ""))
    return "; ".join(parts)


def _unnamed_modules(level: Template) -> Iterator[Finding]:
    for path, resource in resources_in(level):
        with suppress(Problem):
            if is_deployment(resource) and _is_generated(to_expression(resource.get("name")), str(path[-1])):
                yield Finding("unnamed", f"the module '{path[-1]}', which has no `name` in Bicep", (*path, "name"))


def _is_generated(name: Expr, symbol: str) -> bool:
    """Bicep's name for a module without one ends in a hash of its symbol and its parent's name."""
    suffix = call("uniqueString", symbol, DEPLOYMENT_NAME)
    return is_call(name, "format") and name.args[-1:] == (suffix,)


def _suspects(level: Template) -> Iterator[str]:
    """The triggers that leave no mark of their own, as far as this level could come from them."""
    for path, resource in resources_in(level):
        if resource.get("existing") and resource.get("dependsOn"):
            yield f"a written `dependsOn` on an existing resource, such as '{path[-1]}'"
            break
    declarations = [*level.get("parameters", {}).items(), *level.get("outputs", {}).items()]
    if choices := [name for name, declared in declarations if "allowedValues" in declared]:
        yield f"a union type (`'a' | 'b'`) in place of `@allowed`, such as on '{choices[0]}'"
    if variables_of(level):
        yield "a typed `var`"
        yield "an imported variable"
    if any("templateLink" in deployment_properties(resource) for _, resource in resources_in(level)):
        yield "a secure output of a template spec"
    yield "`symbolicNameCodegen` or another experimental feature in bicepconfig.json"
