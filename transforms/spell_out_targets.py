"""Makes each read and each `dependsOn` entry name one resource plainly, and refuses those that name none.

[reference(resourceId('Microsoft.Sql/servers', 'db'))]   ->   [reference('server')], if `server` is existing
[reference(if(parameters('x'), 'a', 'b'))]               ->   [if(parameters('x'), reference('a'), reference('b'))]
"""

from collections.abc import Callable, Collection
from functools import cache

from armnorm.analysis.mentions import Dependencies
from armnorm.analysis.reads import READ_NEEDLES, READING_SECTIONS, is_read
from armnorm.analysis.symbols import Symbols
from armnorm.context import Context, transform
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.nodes import TRUE, Call, Expr, branches_of, call, map_branches, replace_calls
from armnorm.expressions.values import to_expression, to_json
from armnorm.structure import Resource, Template


@transform
def spell_out_targets(template: Template, context: Context) -> Template:
    if type(template["resources"]) is not dict:
        return template
    symbols = Symbols(template)
    delayed = cache(lambda: Dependencies(symbols).delayed)
    existing = [symbol for symbol, resource in symbols.resources.items() if resource.get("existing")]
    return with_ids_as_symbols(symbols, context, existing, lambda symbol: symbol in delayed())


def with_ids_as_symbols(
    symbols: Symbols, context: Context, leaving: Collection[str], is_delayed: Callable[[str], bool]
) -> Template:
    """The resources in `leaving` will not stay in this template, so an id would no longer find them."""
    find_by_id = symbols.finder_among(leaving)

    def dependency(node: Expr) -> Expr:
        if symbols.find(node):
            return node
        if not symbols.is_id(node):
            raise Problem("ARM110", "this dependency is computed, and may be a symbolic name or an id")
        target = find_by_id(node, lambda symbol: True) if leaving else None
        return target.spelled() if target else node

    def with_dependencies(symbol: str, resource: Resource) -> Resource:
        entries = []
        for position, text in enumerate(resource["dependsOn"]):
            try:
                spelled = map_branches(node := to_expression(text), dependency)
                entries.append(text if spelled is node else to_json(spelled))
            except Problem as problem:
                context.diagnostics.append(problem.at(("resources", symbol, "dependsOn", position)))
        return resource if entries == resource["dependsOn"] else resource | {"dependsOn": entries}

    def read(node: Call) -> Expr:
        if not is_read(node):
            return node
        first, options = node.args[0], node.args[1:]
        if target := symbols.find(first):
            return node if first == (spelled := target.spelled()) else call(node.name, spelled, *options)
        choice = symbols.facts.definition(first)
        branches = [branch for branch, _ in branches_of(choice)]
        if branches[1:]:
            reads = {branch: call(node.name, branch, *options) for branch in branches}
            spelled_out = {branch: read(each) for branch, each in reads.items()}
            return (
                node
                if spelled_out == reads and not any(map(symbols.find, branches))
                else map_branches(choice, spelled_out.__getitem__)
            )
        if node.name == "references" or not (options or symbols.is_id(first)):
            raise Problem("ARM110", f"the argument of {node.name}() is computed, and may be a symbolic name or an id")
        target = find_by_id(first, lambda symbol: not options or is_delayed(symbol)) if leaving else None
        if not target:
            return node
        by_symbol = call(node.name, target.spelled(), *options)
        # With an API version, an id can be read even while its declaration is off.
        enabled = symbols.part(target, "condition", True) if options and is_delayed(target.symbol) else TRUE
        return by_symbol if enabled == TRUE else call("if", enabled, by_symbol, node)

    def rewrite(expression: Expr, path: Path) -> Expr:
        return replace_calls(expression, read)

    resources = {s: with_dependencies(s, r) if "dependsOn" in r else r for s, r in symbols.resources.items()}
    return context.rewrite(symbols.template | {"resources": resources}, READ_NEEDLES, rewrite, READING_SECTIONS)
