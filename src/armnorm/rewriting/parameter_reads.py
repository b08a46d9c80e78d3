"""Redirects `parameters('name')` for the parameters whose stored form is no longer their value."""

from collections.abc import Iterable, Mapping

from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import Call, Expr, call, replace_calls
from armnorm.expressions.syntax import parse, replace_parameter_tokens, unparse
from armnorm.rewriting.context import Context
from armnorm.template.structure import Template, lower_keys, variables_of, with_variables
from armnorm.template.walk import SECTIONS, Site


def read_through_variables(
    template: Template, context: Context, decoded: Mapping[str, str], suffix: str, sections: Iterable[str]
) -> Template:
    """Gives each parameter of `decoded` that is read in `sections` a variable, as long as ARM's limit allows one."""
    if not decoded:
        return template
    taken, variables = set(variables_of(template)), {}
    for name in list(decoded)[: max(0, ARM_SECTION_ENTRIES["variables"] - len(taken))]:
        variables[name] = fresh_name(name + suffix, taken)
        taken.add(variables[name].lower())
    reads = {name: unparse(call("variables", variable)) for name, variable in variables.items()}
    template, used = redirect_parameter_reads(template, context, {**decoded, **reads}, sections)
    return with_variables(
        template, {variable: decoded[name] for name, variable in variables.items() if name.lower() in used}
    )


def redirect_parameter_reads(
    template: Template, context: Context, decoded: Mapping[str, str], sections: Iterable[str] = SECTIONS
) -> tuple[Template, set[str]]:
    """`decoded` gives the expression for each parameter's value. Also returns the lower-case names that were read."""
    used: set[str] = set()
    if not decoded:
        return template, used
    decoded = lower_keys(dict(decoded))
    printed = {name: text[1:-1] for name, text in decoded.items()}

    def edit_together(sites: list[Site]) -> list[str]:
        texts = (replace_parameter_tokens("\0".join([site[0] for site in sites]), printed, used) or "").split("\0")
        return texts if texts[0] and len(texts) == len(sites) else [edit(text, path) for text, path, _ in sites]

    def edit(text: str, path: Path) -> str:
        if (replaced := replace_parameter_tokens(text, printed, used)) is not None:
            return replaced
        own = str(path[1]).lower() if path[0] == "parameters" else None

        def redirect(node: Call) -> Expr:
            name = node.args[0] if node.args else ""
            if type(name) is str:
                used.add(name.lower())
                return parse(decoded[name.lower()]) if name.lower() in decoded else node
            result: Expr = node
            for candidate in reversed([each for each in decoded if each != own]):
                used.add(candidate)
                result = call("if", call("equals", call("toLower", name), candidate), parse(decoded[candidate]), result)
            return result

        redirected = replace_calls(node := parse(text), redirect, "parameters")
        return text if redirected is node else unparse(redirected)

    return context.walker.edit_together(template, ("parameters",), edit_together, sections), used
