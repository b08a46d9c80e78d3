"""1.0 has no `references()`, and `reference()` may not use a lambda variable.

    [references('sites')]   ->   [createArray(reference('sites[0]'), reference('sites[1]'))]

Where the count is not constant, a helper deployment collects the items through a property loop.
"""

from collections import defaultdict
from contextlib import suppress

from armnorm.analysis.dependencies import Dependencies
from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention, has_items
from armnorm.analysis.symbols import Symbols, Target
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Keys, only_members, replace_uses, uses_in
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import functions
from armnorm.expressions.nodes import TRUE, Call, Expr, call, calls_in, get, is_call, named_by
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.helper_deployments import empty_loop, helper_deployment, helper_output
from armnorm.rewriting.relays import is_in_history, with_outputs_shown
from armnorm.template.structure import Resource, Template, is_deployment, lower_keys
from armnorm.template.walk import READING_SECTIONS

_MAX_UNROLLED = 10
_REFERENCES = functions("references")


@Transform
def expand_references(level: Level, context: Context) -> Level:
    if not level.is_symbolic or not level.sites(_REFERENCES):
        return level
    symbols = level.symbols
    mentions: dict[Call, list[Mention]] = defaultdict(list)
    members: dict[Call, list[Keys]] = defaultdict(list)

    def survey(expression: Expr, path: Path) -> Expr:
        for use in uses_in(expression, _REFERENCES):
            target = None
            with suppress(Problem):  # spell_out_targets reports these.
                target = symbols.find(use.call.args[0])
            if target and (target.item is not None or not symbols.loop(target.symbol)):
                raise Problem("ARM203", "references() needs the symbolic name of a whole loop")
            if target:
                mentions[use.call].append(level.mention(target, use, path))
                members[use.call] += _members_used(expression, use.call)
        return expression

    context.rewrite(level, _REFERENCES, survey, READING_SECTIONS)
    if not mentions:
        return level
    resources, dependencies = dict(level.resources), level.dependencies
    expanded: dict[Call, Expr] = {}
    for node, reads in mentions.items():
        symbol = reads[0].target.symbol
        count = symbols.facts.constant(to_expression(resources[symbol]["copy"]["count"]))
        if count is not None and count <= _MAX_UNROLLED:
            used: list[Keys] = [()]
            if is_deployment(resources[symbol]):  # A box is opened where its output is read by name.
                used = members[node] or [("provisioningState",)]
            items = call("createArray", *(_item(symbols, node, Target(symbol, index), used) for index in range(count)))
            expanded[node] = _without_disabled(resources[symbol], items)
            continue
        secure = not is_in_history(resources[symbol])
        item = _item(symbols, node, Target(symbol, call("copyIndex", "items")), members[node])
        helper = fresh_name(f"{symbol}::items", lower_keys(resources))
        resources[helper] = _collector(level.template, symbol, helper, item, dependencies.demand(symbol, reads), secure)
        skips_items = not members[node] or condition_of(resources[symbol]) != TRUE
        if skips_items and (loop := symbols.loop(symbol)) and not all(_names_it(dependencies, each) for each in reads):
            # A resource also waits for the items that it does not read. To wait for an empty loop would have 1.0 check
            # what that loop depends on.
            nothing = fresh_name(f"{symbol}::start", lower_keys(resources))
            resources[nothing] = empty_loop(level.template, nothing)
            resources[helper] |= {"dependsOn": [call("if", has_items(loop), symbol, nothing)]}
        expanded[node] = get(helper_output(helper, "loop", secure=secure), "items")

    def rewrite(expression: Expr, path: Path) -> Expr:
        return replace_uses(expression, _REFERENCES, lambda use: expanded.get(use.call, use.call))

    result = context.rewrite(level.with_section("resources", resources), _REFERENCES, rewrite, READING_SECTIONS)
    return with_outputs_shown(level, result)


def _names_it(dependencies: Dependencies, read: Mention) -> bool:
    """The reader waits for the whole loop by itself, as an output does, and any resource that Bicep wrote."""
    return not read.owner or any(
        entry.target == read.target and not entry.tests for entry in dependencies.of[read.owner]
    )


def _item(symbols: Symbols, references: Call, target: Target, members: list[Keys]) -> Expr:
    """The item, or, if the loop has a condition, an array that holds it while it is on."""
    options = (symbols.part(target, "apiVersion"), *references.args[1:]) if references.args[1:] else ()
    item = only_members(call("reference", target.spelled(), *options), members)
    enabled = symbols.part(target, "condition", True)
    return item if enabled == TRUE else call("if", enabled, call("createArray", item), call("createArray"))


def _without_disabled(loop: Resource, items: Expr) -> Expr:
    return items if condition_of(loop) == TRUE else call("flatten", items)


def _collector(template: Template, symbol: str, helper: str, item: Expr, condition: Expr, secure: bool) -> Resource:
    loop = template["resources"][symbol]
    items = _without_disabled(loop, get(call("parameters", "loop"), "items"))
    return helper_deployment(
        template,
        "collect",
        helper,
        f"Collects the items of the loop '{symbol}'.",
        {
            "loop": (
                "secureObject",
                {"copy": [{"name": "items", "count": loop["copy"]["count"], "input": item}]},
            )
        },
        outputs={"loop": {"type": "secureObject" if secure else "object", "value": {"items": items}}},
        condition=condition,
    )


def _members_used(expression: Expr, references: Call) -> list[Keys]:
    """The members of an item that `expression` looks at. `[()]` is all of them."""
    members: list[Keys] = []
    understood = 0
    for node in calls_in(expression):
        if node.args[:1] != (references,):
            continue
        if node.name in ("length", "empty"):
            understood += 1
        elif node.name in ("map", "toObject") and len(node.args) == (2 if node.name == "map" else 3):
            lambdas = [each for each in node.args[1:] if is_call(each, "lambda") and len(each.args) > 1]
            understood += len(lambdas) == len(node.args) - 1
            for each in lambdas:
                name, uses = str(each.args[0]).lower(), uses_in(each.args[-1], functions("lambdaVariables"))
                members += [use.keys for use in uses if named_by(use.call, "lambdaVariables") == name]
    return members if understood == sum(node == references for node in calls_in(expression)) else [()]
