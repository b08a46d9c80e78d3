"""Redirects `parameters('name')` for the parameters whose stored form is no longer their value."""

from collections.abc import Iterable, Mapping

from armnorm.context import Context
from armnorm.diagnostics import Path
from armnorm.expressions.nodes import Call, Expr, call, replace_calls
from armnorm.expressions.syntax import parse, replace_parameter_tokens, unparse
from armnorm.structure import Template
from armnorm.walk import SECTIONS


def redirect_parameter_reads(
    template: Template, context: Context, decoded: Mapping[str, str], sections: Iterable[str] = SECTIONS
) -> tuple[Template, set[str]]:
    """`decoded` gives the expression for each parameter's value, by lower-case name. Also returns the names that were read."""
    used: set[str] = set()

    def printed(name: str) -> str | None:
        used.add(name := name.lower())
        return decoded[name][1:-1] if name in decoded else None

    def edit(text: str, path: Path) -> str:
        if (replaced := replace_parameter_tokens(text, printed)) is not None:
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

    return context.walker.edit(template, ("parameters",), edit, sections) if decoded else template, used
