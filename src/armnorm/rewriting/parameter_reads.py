"""Redirects `parameters('name')` for the parameters whose stored form is no longer their value."""

from collections.abc import Iterable, Mapping
from functools import partial

from armnorm.analysis.level import Level
from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import claimed_name
from armnorm.expressions.names import PARAMETERS
from armnorm.expressions.nodes import Call, Expr, Replaced, call, replace_calls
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
    in_short = in_full | {name.lower(): value for name, value in (shorter or {}).items()}
    known: Replaced = {}

    def read_in_short(node: Call) -> Expr:
        name = node.args[0] if node.args else ""
        used.update([name.lower()] if type(name) is str else in_short)
        return _read(in_short, node)

    def rewrite(expression: Expr, path: Path) -> Expr:
        if path[0] == "parameters":  # A default can read neither a variable nor itself.
            return replace_calls(expression, partial(_read, without(in_full, str(path[1]).lower())), PARAMETERS)
        if "vmSize" in path[-2:]:  # arm-ttk wants to see the parameter that a VM's size comes from.
            return replace_calls(expression, partial(_read, in_full), PARAMETERS)
        return replace_calls(expression, read_in_short, PARAMETERS, known)

    return context.rewrite(level, PARAMETERS, rewrite, sections), used


def _read(values: Mapping[str, Expr], node: Call) -> Expr:
    name = node.args[0] if node.args else ""
    if type(name) is str:
        return values.get(name.lower(), node)
    result: Expr = node
    for candidate in reversed(list(values)):
        result = call("if", call("equals", call("toLower", name), candidate), values[candidate], result)
    return result
