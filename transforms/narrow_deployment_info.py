"""In 1.0, `deployment()` as a whole holds the secure parameters in clear. In 2.0 it does not.

[deployment().name]         ->   unchanged
[deployment().properties]   ->   an object with only what 2.0 returns
"""

from armnorm.analysis.level import Level
from armnorm.expressions.access import Use, replace_uses
from armnorm.expressions.names import functions
from armnorm.expressions.nodes import Expr
from armnorm.expressions.syntax import parse
from armnorm.rewriting.context import Context, Transform

_DEPLOYMENT = functions("deployment")
_AS_IN_2_0 = """[shallowMerge(createArray(deployment(), createObject('properties', shallowMerge(createArray(
    createObject('template', shallowMerge(createArray(
        createObject('contentVersion', deployment().properties.template.contentVersion),
        if(contains(deployment().properties.template, 'metadata'),
            createObject('metadata', deployment().properties.template.metadata), createObject())))),
    if(contains(deployment().properties, 'templateLink'),
        createObject('templateLink', deployment().properties.templateLink), createObject()))))))]"""
_SAME_IN_BOTH = (
    ("name",),
    ("location",),
    ("properties", "templatelink"),
    ("properties", "template", "contentversion"),
    ("properties", "template", "metadata"),
)
_VERSIONS_THAT_SHOW_ALL = ("1.0", "1.9-experimental")


@Transform
def narrow_deployment_info(level: Level, context: Context) -> Level:
    if level.template.get("languageVersion", "1.0") in _VERSIONS_THAT_SHOW_ALL:
        return level

    def narrow(use: Use) -> Expr:
        keys = tuple(key.lower() for key in use.keys)
        return use.call if any(keys[: len(same)] == same for same in _SAME_IN_BOTH) else parse(_AS_IN_2_0)

    return context.rewrite(level, _DEPLOYMENT, lambda node, _: replace_uses(node, _DEPLOYMENT, narrow))
