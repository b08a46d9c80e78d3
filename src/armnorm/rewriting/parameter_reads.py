"""Redirects `parameters('name')` for the parameters whose stored form is no longer their value."""

from collections.abc import Iterable, Mapping

from armnorm.analysis.level import Level
from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import claimed_name
from armnorm.expressions.names import PARAMETERS
from armnorm.expressions.nodes import Call, Expr, call, replace_calls
from armnorm.rewriting.context import Context
from armnorm.template.structure import variables_of, with_variables, without
from armnorm.template.walk import SECTIONS


def read_through_variables(
    level: Level, context: Context, decoded: Mapping[str, Expr], suffix: str, sections: Iterable[str]
) -> Level:
    """Gives each parameter of `decoded` that is read in `sections` a variable, as long as ARM's limit allows one."""
    if not decoded:
        return level
    taken, variables = set(variables_of(level.template)), {}
    for name in list(decoded)[: max(0, ARM_SECTION_ENTRIES["variables"] - len(taken))]:
        variables[name] = claimed_name(name + suffix, taken)
    reads = {name: call("variables", variable) for name, variable in variables.items()}
    level, used = redirect_parameter_reads(level, context, decoded, sections, reads)
    added = {variable: decoded[name] for name, variable in variables.items() if name.lower() in used}
    return level.with_template(with_variables(level.template, added))


def redirect_parameter_reads(
    level: Level,
    context: Context,
    decoded: Mapping[str, Expr],
    sections: Iterable[str] = SECTIONS,
    shorter: Mapping[str, Expr] | None = None,
) -> tuple[Level, set[str]]:
    """`decoded` gives the expression for each parameter's value.

    `shorter` has the variables that stand for them. Also returns the lower-case names whose variable was used.
    """
    used: set[str] = set()
    if not decoded:
        return level, used
    in_full = {name.lower(): value for name, value in decoded.items()}
    chosen = in_short = in_full | {name.lower(): value for name, value in (shorter or {}).items()}

    def redirect(node: Call) -> Expr:
        name = node.args[0] if node.args else ""
        if type(name) is str:
            if chosen is in_short:
                used.add(name.lower())
            return chosen.get(name.lower(), node)
        used.update(chosen if chosen is in_short else ())
        result: Expr = node
        for candidate in reversed(chosen):
            result = call("if", call("equals", call("toLower", name), candidate), chosen[candidate], result)
        return result

    def rewrite(expression: Expr, path: Path) -> Expr:
        nonlocal chosen
        if path[0] == "parameters":  # A default can read neither a variable nor itself.
            chosen = without(in_full, str(path[1]).lower())
        else:  # arm-ttk wants to see the parameter that a VM's size comes from.
            chosen = in_full if "vmSize" in path[-2:] else in_short
        return replace_calls(expression, redirect, PARAMETERS)

    return context.rewrite(level, PARAMETERS, rewrite, sections), used
