"""Makes each `copyIndex` say plainly which loop it counts, since its first argument may be a name or an offset.

[copyIndex(variables('loop'))]     ->   [copyIndex('sites')], if that is the variable's value
[copyIndex(parameters('any').n)]   ->   compared with the name of each loop around it, and else added to the index
"""

from functools import lru_cache

from armnorm.analysis.level import Level
from armnorm.analysis.reads import has_read
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.bindings import COPY_INDEX
from armnorm.expressions.names import COPY_INDEXES
from armnorm.expressions.nodes import CACHE_SIZE, Call, Expr, call, children, is_call, replace_calls
from armnorm.expressions.syntax import is_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.orphans import without_orphans
from armnorm.template.walk import READING_SECTIONS, loops_at

_NO_SUCH_LOOP = call("fail", "copyIndex() names no loop around it")


@Transform
def spell_out_loop_names(level: Level, context: Context) -> Level:
    def spelled(node: Call, path: Path) -> Expr:
        if not node.args or not isinstance(first := node.args[0], tuple):
            return node
        if type(name := level.facts.definition(first)) is str:
            return call("copyIndex", name, *node.args[1:])
        # A nested template of outer scope counts its own loops, and conversion leaves those alone.
        if path[2:4] == ("properties", "template") or (len(node.args) == 1 and level.facts.is_int(first)):
            return node
        loops = loops_at(level.template, path)
        may_be_offset = len(node.args) == 1 and any(loop.takes_bare_index for loop in loops)
        result: Expr = call("add", COPY_INDEX, first) if may_be_offset else _NO_SUCH_LOOP
        if any(is_expression(loop.name) for loop in loops):
            result = node
        for loop in (loop for loop in loops if not is_expression(loop.name)):
            for name in dict.fromkeys(["", loop.name] if loop.takes_bare_index else [loop.name]):
                is_named = call("equals", call("toLower", call("string", first)), name.lower())
                result = call("if", is_named, call("copyIndex", loop.name, *node.args[1:]), result)
        return result

    def rewrite(expression: Expr, path: Path) -> Expr:
        if has_read(expression) and _is_in_unnamed_loop(level, path):
            raise Problem("ARM101", "this reads a resource in a loop whose `name` is computed", "write that name out")
        if not _has_computed_argument(expression):
            return expression
        return replace_calls(expression, lambda node: spelled(node, path), COPY_INDEXES)

    return without_orphans(level, context.rewrite(level, COPY_INDEXES, rewrite, READING_SECTIONS))


def _is_in_unnamed_loop(level: Level, path: Path) -> bool:
    """Conversion may have to ask for which items the read happens."""
    return level.is_symbolic and any(is_expression(loop.name) for loop in loops_at(level.template, path))


@lru_cache(maxsize=CACHE_SIZE)
def _has_computed_argument(node: Expr) -> bool:
    for child in children(node):
        if isinstance(child, tuple) and (
            is_call(node, "copyIndex") or (child.calls & COPY_INDEXES and _has_computed_argument(child))
        ):
            return True
    return False
