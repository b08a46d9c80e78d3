"""Replaces each call to a user-defined function by the function's body.

[__bicep.nameFor(parameters('app'))]   ->   [format('st{0}', uniqueString(parameters('app')))]
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product

from armnorm.analysis.level import Level
from armnorm.diagnostics import Path, Problem
from armnorm.diagnostics.limits import ARM_EXPRESSION_LENGTH, MAX_EXPRESSION_DEPTH
from armnorm.expressions.checked import without_checks
from armnorm.expressions.names import COPY_INDEXES, PARAMETERS, USER_DEFINED, VARIABLES
from armnorm.expressions.nodes import Call, Expr, calls_of, literals_in, named_by, replace_calls
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.orphans import without_orphans
from armnorm.template.structure import (
    Template,
    holds_property_loop,
    variable_loops,
    variables_of,
    with_loops_replaced,
    without,
)
from armnorm.template.walk import as_map

_MAX_VARIABLES_IN_A_DEFAULT = 100


@Transform
def inline_functions(level: Level, context: Context) -> Level:
    if "functions" not in level.template and not level.sites(USER_DEFINED):
        return level
    from armnorm.rewriting.inlining import Function, TooLarge, functions_of, inlined, sharing_repeated_calls

    functions = functions_of(level.template, context.diagnostics.append)
    results: dict[Expr, Expr] = {}

    @cache
    def prepared(is_checked: bool, is_shared: bool) -> dict[str, Function | None]:
        kept = {
            name: f._replace(body=without_checks(f.body)) if f and not is_checked else f
            for name, f in functions.items()
        }
        return {name: f and sharing_repeated_calls(f) for name, f in kept.items()} if is_shared else kept

    def inline(expression: Expr) -> Expr:
        for is_checked, is_shared in product((True, False), (False, True)):
            with suppress(TooLarge):
                wanted = expression if is_checked else without_checks(expression)
                result = inlined(wanted, prepared(is_checked, is_shared), level.facts.cannot_fail)
                if not is_checked:
                    raise Problem("ARM105", "the checks of the functions that this expression calls do not fit into it")
                return result
        limits = f"{ARM_EXPRESSION_LENGTH:,} characters or {MAX_EXPRESSION_DEPTH} levels"
        raise Problem("ARM113", f"with its functions inlined, this expression outgrows {limits}")

    def rewrite(expression: Expr, path: Path) -> Expr:
        if expression not in results:
            results[expression] = inline(expression)
        result = results[expression]
        return _without_variables(result, level.template, inline) if path[0] == "parameters" else result

    result = context.rewrite(level, USER_DEFINED, rewrite)
    bodies = [function.body for function in functions.values() if function]
    return without_orphans(level, result.with_template(without(result.template, "functions")), bodies)


def _without_variables(default: Expr, template: Template, inline: Callable[[Expr], Expr]) -> Expr:
    """A function may read a variable, which a parameter's default may not."""
    definitions, budget = variables_of(template), iter(range(_MAX_VARIABLES_IN_A_DEFAULT))
    loops = variable_loops(template)

    def substitute(node: Call) -> Expr:
        name = named_by(node, "variables") or ""
        if name not in definitions or next(budget, None) is None:
            message = "this default calls a function that reads too many variables, or one by a computed name"
            raise Problem("ARM113", message, "pass the value instead")
        value = definitions[name]
        if has_loop := name in loops or (type(value) is dict and holds_property_loop(value)):
            value = as_map(loops[name]) if name in loops else with_loops_replaced(value, as_map)
        result = replace_calls(inline(to_expression(value)), substitute, VARIABLES)
        if has_loop and _may_differ_from_loop(result):
            message = "this default calls a function that reads a loop, which no expression can replace exactly"
            raise Problem("ARM113", message, "pass the value instead")
        return result

    return replace_calls(default, substitute, VARIABLES)


def _may_differ_from_loop(node: Expr) -> bool:
    """ARM evaluates a loop's items a second time, which `map` does not. An index is left if a name was computed."""
    return bool(calls_of(node) & (PARAMETERS | COPY_INDEXES)) or any("[" in str(each) for each in literals_in(node))
