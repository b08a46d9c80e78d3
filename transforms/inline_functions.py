"""Replaces each call to a user-defined function by the function's body.

[__bicep.nameFor(parameters('app'))]   ->   [format('st{0}', uniqueString(parameters('app')))]
"""

from armnorm.analysis.facts import Facts
from armnorm.analysis.level import Level
from armnorm.diagnostics import Path, Problem
from armnorm.diagnostics.limits import ARM_EXPRESSION_LENGTH, MAX_EXPRESSION_DEPTH
from armnorm.expressions.names import USER_DEFINED, VARIABLES
from armnorm.expressions.nodes import Call, Expr, calls_in, named_by, replace_calls
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.inlining import Function, TooLarge, functions_of, inlined, sharing_repeated_calls
from armnorm.rewriting.orphans import without_orphans
from armnorm.template.structure import without

_MAX_VARIABLES_IN_A_DEFAULT = 100


@Transform
def inline_functions(level: Level, context: Context) -> Level:
    if "functions" not in level.template and not level.sites(USER_DEFINED):
        return level
    functions = functions_of(level.template, context.diagnostics.append)
    shared: dict[str, Function | None] = {}
    results: dict[Expr, Expr] = {}

    def inline(expression: Expr) -> Expr:
        try:
            return inlined(expression, functions)
        except TooLarge:
            shared.update(shared or {name: f and sharing_repeated_calls(f) for name, f in functions.items()})
        try:
            return inlined(expression, shared)
        except TooLarge:
            limits = f"{ARM_EXPRESSION_LENGTH:,} characters or {MAX_EXPRESSION_DEPTH} levels"
            raise Problem("ARM113", f"with its functions inlined, this expression outgrows {limits}") from None

    def rewrite(expression: Expr, path: Path) -> Expr:
        if expression not in results:
            results[expression] = inline(expression)
        return _without_variables(results[expression], level.facts) if path[0] == "parameters" else results[expression]

    result = context.rewrite(level, USER_DEFINED, rewrite)
    bodies = [function.body for function in functions.values() if function]
    return without_orphans(level, result.with_template(without(result.template, "functions")), bodies)


def _without_variables(default: Expr, facts: Facts) -> Expr:
    """A function may read a variable, which a parameter's default may not."""
    budget = iter(range(_MAX_VARIABLES_IN_A_DEFAULT))

    def substitute(node: Call) -> Expr:
        name = named_by(node, "variables")
        if name in facts.variables and next(budget, None) is not None:
            value = to_expression(facts.variables[str(name)])
            if not any(
                inner.name == "copyIndex" or "." in inner.name or "input" in inner.args for inner in calls_in(value)
            ):
                return replace_calls(value, substitute, VARIABLES)
        raise Problem(
            "ARM113", "this default calls a function that reads a computed variable", "pass the value instead"
        )

    return replace_calls(default, substitute, VARIABLES)
