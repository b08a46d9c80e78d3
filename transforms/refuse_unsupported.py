"""Refuses the keys, options, extensions and functions that have no 1.0 form.

"@options": {"onlyIfNotExists": []}   ->   error ARM103
"@options": {"retryOn": [...]}        ->   error ARM104, or nothing with --allow no-retries
"""

from collections.abc import Iterator
from contextlib import suppress

from armnorm.analysis.level import Level
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.bindings import has_computed_lambda_name
from armnorm.expressions.names import LAMBDAS, READS, UNKNOWN, functions
from armnorm.expressions.nodes import NULL, Call, Expr, replace_calls
from armnorm.expressions.values import is_computed, to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.template.normalizing import DECLARATION, RESOURCE, TEMPLATE, Shape
from armnorm.template.structure import (
    Resource,
    Template,
    deployment_properties,
    entries,
    functions_in,
    lower_keys,
    without,
)

_REFUSABLE = frozenset({"@options", "method", "import", "extension"})
_BEHAVIOURS = ("onlyifnotexists", "nullifnotfound", "waituntil")
_KNOWN_CALLS = {
    "target": ("ARM103", "has no 1.0 form: Bicep writes it for this.exists() and this.existingResource()"),
    "extensions": ("ARM102", "has no 1.0 form"),
    "references": ("ARM203", "needs symbolic names, and `resources` is an array"),
    "resourceinfo": ("ARM203", "needs symbolic names, and `resources` is an array"),
}
# Takes the place of a resource that cannot be read, so that the chain can go on and find more.
_PLACEHOLDER = {"type": "Refused.Provider/resources", "apiVersion": "", "name": "refused"}


@Transform
def refuse_unsupported(level: Level, context: Context) -> Level:
    template = level.template
    _refuse_unknown_keys(template, TEMPLATE, (), context)
    built_in = list(_refuse_extensions(template, context))
    for section in ("parameters", "outputs"):
        for name, declaration in template.get(section, {}).items():
            _refuse_unknown_keys(declaration, DECLARATION, (section, name), context)

    kept = {
        key: _supported(resource, ("resources", key), built_in, context) for key, resource in entries(level.resources)
    }
    level = level.with_template(without(template, "imports", "extensions")).with_entries("resources", kept)
    return _without_refused_calls(level, context)


def _refuse_extensions(template: Template, context: Context) -> Iterator[str]:
    """Yields the aliases of Azure's own, which 1.0 has without asking."""
    for section in ("imports", "extensions"):
        for name in _names(template.get(section)):
            declared = lower_keys(lower_keys(template[section]).get(name.lower()))
            if declared.get("provider", declared.get("name")) == "AzureResourceManager" and not declared.get("config"):
                yield name
            else:
                context.report("ARM102", f"the extension '{name}' has no 1.0 form", (section, name))


def _without_refused_calls(level: Level, context: Context) -> Level:
    """What is not on the list of 1.0's functions is refused, so that the next new one cannot pass unnoticed."""
    refused = UNKNOWN if level.is_symbolic else UNKNOWN | functions("references", "resourceInfo")

    def refuse_calls(expression: Expr, path: Path) -> Expr:
        def refuse(node: Call) -> Expr:
            code, what = _KNOWN_CALLS.get(node.name.lower(), ("ARM101", "is not known to have a 1.0 form"))
            context.report(code, f"{node.name}() {what}", path)
            return NULL

        return replace_calls(expression, refuse, refused)

    def refuse_computed_names(expression: Expr, path: Path) -> Expr:
        """Inlining, and finding the members that a lambda takes, both go by the names of its variables."""
        if has_computed_lambda_name(expression):
            context.report("ARM101", "the name of a lambda's variable is computed", path, "write it out")
        return expression

    def refuse_early_reads(expression: Expr, path: Path) -> Expr:
        if path[0] == "resources" and (not level.is_symbolic or path[2] == "properties"):
            return expression
        where = f"`{path[2]}`" if path[0] == "resources" else f"a {str(path[0])[:-1]}"
        hint = "move the resource into a module, and pass the value as a parameter"
        context.report("ARM103", f"in 1.0, {where} cannot read a resource", path, hint)
        return "refused"

    for _, path, function in functions_in(level.template):
        with suppress(Problem):  # inline_functions reports these.
            refuse_computed_names(refuse_calls(to_expression(function["output"].get("value")), path), path)
    level = context.rewrite(level, refused, refuse_calls)
    context.rewrite(level, LAMBDAS, refuse_computed_names)
    return context.rewrite(level, READS, refuse_early_reads, ("parameters", "variables", "resources"))


def _names(section: object) -> list[str]:
    return list(section) if type(section) is dict else ["?"] if section else []


def _refuse_unknown_keys(holder: Resource, shape: Shape, path: Path, context: Context) -> None:
    if not holder.keys() <= shape.types.keys():
        for key in (key for key in holder if key not in shape.types):
            context.report("ARM101", f"`{key}` is not known to have a 1.0 form", (*path, key))


def _supported(resource: Resource, path: Path, built_in: list[str], context: Context) -> Resource:
    placeholder = _PLACEHOLDER | ({"copy": resource["copy"]} if "copy" in resource else {})
    if any(resource[key] not in built_in for key in ("import", "extension") if key in resource):
        context.report("ARM102", f"a resource of type '{resource.get('type')}' has no 1.0 form", path)
        return placeholder
    if missing := [key for key in ("type", "apiVersion", "name") if key not in resource]:
        context.report("ARM207", f"the resource has no `{missing[0]}`", path)
        return placeholder
    options = deployment_properties(resource).get("expressionEvaluationOptions", {})
    if is_computed(resource["type"]) or is_computed(options.get("scope")):
        message = "a resource's `type`, and the `scope` in which a template is evaluated, cannot be expressions"
        context.report("ARM101", message, path, "write it out")
        return placeholder
    _refuse_unknown_keys(resource, RESOURCE, path, context)
    if "resources" in resource and type(path[-1]) is str:
        if resource["resources"]:
            message = "a resource with a symbolic name cannot hold `resources`"
            context.report("ARM101", message, (*path, "resources"), "declare the children beside it, with full names")
        resource = without(resource, "resources")
    if "copy" in resource and "name" not in resource["copy"]:
        context.report("ARM207", "the loop has no `name`", (*path, "copy"))
        resource = resource | {"copy": resource["copy"] | {"name": "refused"}}
    for key in ("name", "mode") if "copy" in resource and type(path[-1]) is str else ():
        if is_computed(resource["copy"].get(key)):
            context.report("ARM101", f"the loop's `{key}` is computed", (*path, "copy", key), "write it out")
            resource = resource | {"copy": resource["copy"] | {key: "refused"}}
    if str(resource.get("method", "PUT")).upper() != "PUT":
        context.report("ARM103", "1.0 can only PUT a resource", (*path, "method"))
    if deployment_properties(resource).get("extensionConfigs"):
        context.report("ARM102", "extension settings have no 1.0 form", (*path, "properties", "extensionConfigs"))
    for option in resource.get("@options", ()):
        _refuse_option(option, (*path, "@options", option), context)
    return resource if _REFUSABLE.isdisjoint(resource) else without(resource, *_REFUSABLE)


def _refuse_option(option: str, path: Path, context: Context) -> None:
    if option.lower() == "retryon" and "no-retries" in context.allow:
        context.report("ARM307", "the resource is no longer retried", path)
    else:
        code = "ARM104" if option.lower() == "retryon" else "ARM103" if option.lower() in _BEHAVIOURS else "ARM101"
        context.report(code, f"`@{option}` has no 1.0 form", path)
