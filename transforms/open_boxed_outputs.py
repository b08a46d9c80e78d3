"""Opens the box of a module's output where it is read.

    [reference('m').outputs.o.value]   ->   [reference('m').outputs.o.value.value]

A read that may or may not be of such a module tells a box by its mark, at deployment time.
"""

from itertools import takewhile

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level
from armnorm.analysis.output_reads import ModuleFinder, may_take, uses_of_outputs, way_to_outputs
from armnorm.analysis.reads import has_read
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Step, Use, join_steps, split_steps
from armnorm.expressions.names import READS, SECURE_OUTPUTS
from armnorm.expressions.nodes import NULL, Call, Expr, call, is_call, map_branches, map_children
from armnorm.rewriting.boxes import opened_if_boxed, with_boxes_opened
from armnorm.rewriting.context import Context, Transform
from armnorm.template.walk import READING_SECTIONS

_HIDDEN = "this may read an output that 2.0 hides only while it holds a secret"


@Transform
def open_boxed_outputs(level: Level, context: Context) -> Level:
    anywhere = [context.elsewhere, *context.modules.values()]
    names = {name for module in anywhere for name in module.changed_outputs}
    if not names:
        return level
    opener = _Opener(level, context, anywhere, names)
    return context.rewrite(level, READS, opener.rewrite_expression, READING_SECTIONS)


class _Opener:
    def __init__(self, level: Level, context: Context, anywhere: list[Interface], names: set[str]) -> None:
        self._finder, self._modules, self._anywhere, self._names = ModuleFinder(level), context.modules, anywhere, names

    def rewrite_expression(self, expression: Expr, path: Path) -> Expr:
        return self._rewrite(expression) if uses_of_outputs(expression, self._names) else expression

    def _rewrite(self, node: Expr) -> Expr:
        if not has_read(node):
            return node
        root, steps = split_steps(node)
        steps = [Step(self._rewrite(key), form) for key, form in steps]
        if is_call(root, "reference") and is_call(root.args[0], "if", 3):
            options = root.args[1:]
            result = map_branches(
                root.args[0], lambda each: self._rewrite(join_steps(call("reference", each, *options), steps))
            )
        elif read := _only_read(root):
            result = self._opened(
                call("if", self._rewrite(root.args[0]), *root.args[1:]) if is_call(root, "if") else root, read, steps
            )
        elif steps and is_call(root, "if", 3):
            branches = (self._rewrite(join_steps(branch, steps)) for branch in root.args[1:])
            result = call("if", self._rewrite(root.args[0]), *branches)
            is_same = result == call("if", root.args[0], *(join_steps(branch, steps) for branch in root.args[1:]))
            result = join_steps(root, steps) if is_same else result
        else:
            result = join_steps(map_children(root, self._rewrite), steps)
        return node if result == node else result

    def _opened(self, root: Expr, read: Call, steps: list[Step]) -> Expr:
        keys = tuple(str(step.key).lower() for step in takewhile(lambda step: type(step.key) is str, steps))
        if not may_take(Use(read, keys, ()), self._names):
            return join_steps(root, steps)
        meant = self._finder.modules_meant(read)
        modules = self._anywhere if meant is None else [self._modules.get(path, Interface()) for path in meant]
        at, is_secure_read = len(way_to_outputs(read)), read.name == SECURE_OUTPUTS
        name = next(iter(keys[at:]), None)
        is_boxed = [name in module.boxed_outputs if name else bool(module.boxed_outputs) for module in modules]
        # The value lies this many steps from the read, if the reader names one output and takes its value.
        depth = at + 1 if name and is_secure_read else at + 2 if keys[at + 1 : at + 2] == ("value",) else 0
        twins = {module.twins.get(name) if name else next(iter(module.twins), None) for module in modules}
        if any(twins) and not (is_secure_read and name):
            if meant is None or len(twins) > 1 or not depth:
                raise Problem("ARM111", _HIDDEN, "read that output by name, from the module that has it")
            steps, is_boxed = [*steps[:at], Step(twins.pop() or "", steps[at].form), *steps[at + 1 :]], [True]
        if not any(is_boxed):
            return join_steps(root, steps)
        is_certain = meant is not None and all(is_boxed)
        if not depth:
            opened = with_boxes_opened(read, is_certain=is_certain)
            return join_steps(map_branches(root, lambda branch: opened if branch == read else branch), steps)
        if is_certain:
            form = steps[depth - 1].form
            return join_steps(root, [*steps[:depth], Step("value", "dot" if form == "index" else form), *steps[depth:]])
        rest = (Step(key, "try" if form == "after try" else form) for key, form in steps[depth:])
        return join_steps(opened_if_boxed(join_steps(root, steps[:depth])), rest)


def _only_read(node: Expr) -> Call | None:
    """Bicep reads a conditional module as `if(condition, reference(..), null())`."""
    if is_call(node, "if", 3) and NULL in node.args[1:]:
        node = node.args[1] if node.args[2] == NULL else node.args[2]
    return node if type(node) is Call and node.name in ("reference", SECURE_OUTPUTS) else None
