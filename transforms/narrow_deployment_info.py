"""In 1.0, `deployment()` as a whole holds the secure parameters in clear. In 2.0 it does not.

[deployment().name]         ->   unchanged
[deployment().properties]   ->   an object with only what 2.0 returns
"""

from armnorm.diagnostics import Path
from armnorm.expressions.access import Use, replace_uses
from armnorm.expressions.nodes import Expr
from armnorm.expressions.syntax import parse, unparse
from armnorm.rewriting.context import Context, transform
from armnorm.template.structure import Template

_AS_IN_2_0 = """[shallowMerge(createArray(deployment(), createObject('properties', shallowMerge(createArray(
    createObject('template', createObject('contentVersion', deployment().properties.template.contentVersion)),
    if(contains(deployment().properties, 'templateLink'),
        createObject('templateLink', deployment().properties.templateLink), createObject()))))))]"""
_SAME_IN_BOTH = (("name",), ("location",), ("properties", "templatelink"), ("properties", "template", "contentversion"))
_VERSIONS_THAT_SHOW_ALL = ("1.0", "1.9-experimental")


@transform
def narrow_deployment_info(template: Template, context: Context) -> Template:
    if template.get("languageVersion", "1.0") in _VERSIONS_THAT_SHOW_ALL:
        return template

    def narrow(use: Use) -> Expr:
        keys = tuple(key.lower() for key in use.keys)
        return use.call if any(keys[: len(same)] == same for same in _SAME_IN_BOTH) else parse(_AS_IN_2_0)

    def edit(text: str, path: Path) -> str:
        # Nearly every call is one of these two, so it pays to tell without parsing.
        if text.lower().count("deployment") == text.count("deployment().name") + text.count("deployment().location"):
            return text
        narrowed = replace_uses(node := parse(text), lambda inner: inner.name == "deployment", narrow)
        return text if narrowed is node else unparse(narrowed)

    return context.walker.edit(template, ("deployment",), edit)
