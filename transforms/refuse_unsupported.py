"""The one place that refuses constructs with no 1.0 form.

"@options": {"onlyIfNotExists": []}   ->   error ARM103
"@options": {"retryOn": [...]}        ->   error ARM104, or nothing with --allow no-retries
"""

from armnorm.analysis.level import Level
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.names import UNKNOWN, USER_DEFINED
from armnorm.expressions.nodes import NULL, Call, Expr, replace_calls
from armnorm.rewriting.context import Context, Transform
from armnorm.template.normalizing import DECLARATION, RESOURCE, TEMPLATE, Shape
from armnorm.template.structure import Resource, deployment_properties, entries, without

_REFUSABLE = frozenset({"@options", "method"})
_BEHAVIOURS = ("onlyifnotexists", "nullifnotfound", "waituntil")
# Takes the place of a resource that cannot be read, so that the chain can go on and find more.
_PLACEHOLDER = {"type": "Refused.Provider/resources", "apiVersion": "", "name": "refused"}


@Transform
def refuse_unsupported(level: Level, context: Context) -> Level:
    template = level.template
    _refuse_unknown_keys(template, TEMPLATE, (), context)
    for section in ("imports", "extensions"):
        for name in _names(template.get(section)):
            context.report("ARM102", f"the extension '{name}' has no 1.0 form", (section, name))
    for section in ("parameters", "outputs"):
        for name, declaration in template.get(section, {}).items():
            _refuse_unknown_keys(declaration, DECLARATION, (section, name), context)

    kept = {key: _supported(resource, ("resources", key), context) for key, resource in entries(template["resources"])}
    template = without(template, "imports", "extensions")
    template["resources"] = kept if level.is_symbolic else list(kept.values())

    def refuse_calls(expression: Expr, path: Path) -> Expr:
        def check(node: Call) -> Expr:
            if node.name.lower() in (
                "extensions",
                "externalinputs",
                "this.exists",
                "this.existingresource",
            ):
                code = "ARM103" if "." in node.name else "ARM102" if node.name == "extensions" else "ARM101"
                context.diagnostics.append(Problem(code, f"{node.name}() has no 1.0 form").at(path))
                return NULL
            return node

        return replace_calls(expression, check)

    return context.rewrite(level.with_template(template), UNKNOWN | USER_DEFINED, refuse_calls)


def _names(section: object) -> list[str]:
    return list(section) if type(section) is dict else ["?"] if section else []


def _refuse_unknown_keys(holder: Resource, shape: Shape, path: Path, context: Context) -> None:
    if not holder.keys() <= shape.types.keys():
        for key in (key for key in holder if key not in shape.types):
            context.report("ARM101", f"`{key}` is not known to have a 1.0 form", (*path, key))


def _supported(resource: Resource, path: Path, context: Context) -> Resource:
    placeholder = _PLACEHOLDER | ({"copy": resource["copy"]} if "copy" in resource else {})
    if "import" in resource or "extension" in resource:
        context.report("ARM102", f"a resource of type '{resource.get('type')}' has no 1.0 form", path)
        return placeholder
    if missing := [key for key in ("type", "apiVersion", "name") if key not in resource]:
        context.report("ARM207", f"the resource has no `{missing[0]}`", path)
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
