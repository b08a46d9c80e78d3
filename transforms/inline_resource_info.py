"""Replaces `resourceInfo()` by what the declaration says.

[resourceInfo('site').id]   ->   [resourceId('Microsoft.Web/sites', parameters('name'))]
"""

from functools import cache

from armnorm.analysis.level import Level
from armnorm.analysis.symbols import Target
from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import ARM_EXPRESSION_LENGTH
from armnorm.expressions.names import functions
from armnorm.expressions.nodes import Access, Call, Expr, call, create_object, is_call, map_children
from armnorm.expressions.syntax import unparse
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.orphans import without_orphans

_MEMBERS = {name.lower(): name for name in ("name", "type", "id", "apiVersion")}
_RESOURCE_INFO = functions("resourceInfo")
_MAX_HOPS = 50


@Transform
def inline_resource_info(level: Level, context: Context) -> Level:
    if not level.is_symbolic or not level.sites(_RESOURCE_INFO):
        return level
    symbols = level.symbols

    @cache
    def member(target: Target, name: str, hops: int) -> Expr:
        """The experimental versions allow `resourceInfo()` in a name, so the answer may need inlining in turn."""
        if hops < _MAX_HOPS:
            value = inline(symbols.id_of(target) if name == "id" else symbols.part(target, name), hops + 1)
            if len(unparse(value)) <= ARM_EXPRESSION_LENGTH:
                return value
        raise Problem("ARM110", f"the {name} of '{target.symbol}' refers to itself, or to too many other names")

    def target_of(node: Call, hops: int) -> Target:
        target = symbols.read_target(call(node.name, inline(node.args[0], hops)))
        if not target:
            raise Problem("ARM110", "resourceInfo() is given something other than a symbolic name")
        return target

    def inline(node: Expr, hops: int) -> Expr:
        if (
            type(node) is Access
            and is_call(node.base, "resourceInfo", 1)
            and (name := _MEMBERS.get(str(node.key).lower()))
        ):
            return member(target_of(node.base, hops), name, hops)
        if is_call(node, "resourceInfo", 1):
            target = target_of(node, hops)
            return create_object((name, member(target, name, hops)) for name in _MEMBERS.values())
        return map_children(node, lambda child: inline(child, hops))

    return without_orphans(level, context.rewrite(level, _RESOURCE_INFO, lambda node, _: inline(node, 0)))
