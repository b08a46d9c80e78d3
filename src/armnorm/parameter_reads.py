"""Redirects `parameters('name')` for the parameters whose stored form is no longer their value."""

from collections.abc import Callable, Collection

from armnorm.context import Context
from armnorm.diagnostics import Path
from armnorm.expressions.nodes import Call, Expr, call, replace_calls
from armnorm.structure import Template


def redirect_parameter_reads(
    template: Template, context: Context, names: Collection[str], decoded: Callable[[str, Path], Expr]
) -> Template:
    """`names` are in lower case. `decoded(name, path)` gives what a read at `path` becomes."""

    def rewrite(expression: Expr, path: Path) -> Expr:
        def redirect(node: Call) -> Expr:
            if node.name != "parameters" or len(node.args) != 1:
                return node
            if type(name := node.args[0]) is str:
                return decoded(name.lower(), path) if name.lower() in names else node
            result: Expr = node
            for candidate in reversed(list(names)):
                if path[0] != "parameters" or str(path[1]).lower() != candidate:
                    result = call(
                        "if", call("equals", call("toLower", name), candidate), decoded(candidate, path), result
                    )
            return result

        return replace_calls(expression, redirect)

    return context.rewrite(template, ("parameters",), rewrite) if names else template
