"""Redirects `parameters('name')` for the parameters whose stored form is no longer their value."""

from collections.abc import Iterable, Mapping

from armnorm.analysis.level import Level
from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import PARAMETERS
from armnorm.expressions.nodes import Call, Expr, call, replace_calls
from armnorm.rewriting.context import Context
from armnorm.template.structure import variables_of, with_variables
from armnorm.template.walk import SECTIONS


def read_through_variables(
    level: Level, context: Context, decoded: Mapping[str, Expr], suffix: str, sections: Iterable[str]
) -> Level:
    """Gives each parameter of `decoded` that is read in `sections` a variable, as long as ARM's limit allows one."""
    if not decoded:
        return level
    taken, variables = set(variables_of(level.template)), {}
    for name in list(decoded)[: max(0, ARM_SECTION_ENTRIES["variables"] - len(taken))]:
        variables[name] = fresh_name(name + suffix, taken)
        taken.add(variables[name].lower())
    reads = {name: call("variables", variable) for name, variable in variables.items()}
    level, used = redirect_parameter_reads(level, context, {**decoded, **reads}, sections)
    added = {variable: decoded[name] for name, variable in variables.items() if name.lower() in used}
    return level.with_template(with_variables(level.template, added))


def redirect_parameter_reads(
    level: Level, context: Context, decoded: Mapping[str, Expr], sections: Iterable[str] = SECTIONS
) -> tuple[Level, set[str]]:
    """`decoded` gives the expression for each parameter's value. Also returns the lower-case names that were read."""
    used: set[str] = set()
    if not decoded:
        return level, used
    decoded = {name.lower(): value for name, value in decoded.items()}
    own: str | None = None

    def redirect(node: Call) -> Expr:
        name = node.args[0] if node.args else ""
        if type(name) is str:
            used.add(name := name.lower())
            return decoded.get(name, node)
        result: Expr = node
        for candidate in reversed([each for each in decoded if each != own]):
            used.add(candidate)
            result = call("if", call("equals", call("toLower", name), candidate), decoded[candidate], result)
        return result

    def rewrite(expression: Expr, path: Path) -> Expr:
        nonlocal own
        own = str(path[1]).lower() if path[0] == "parameters" else None  # A default may not read itself.
        return replace_calls(expression, redirect, PARAMETERS)

    return context.rewrite(level, PARAMETERS, rewrite, sections), used
