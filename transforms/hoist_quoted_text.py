"""1.0 prints some expressions and parses them again, and a literal with a quote or in brackets breaks on the way.

    "properties": "[createObject('note', 'it''s')]"   ->   "[createObject('note', variables('quotedText'))]"

That happens to `properties` that are one expression, and to a loop `input` that has a read and `copyIndex()`.
"""

from armnorm.analysis.reads import READING_SECTIONS, has_read
from armnorm.context import Context, transform
from armnorm.diagnostics import Path
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import Expr, call, map_children
from armnorm.expressions.syntax import parse, unparse
from armnorm.expressions.values import escape
from armnorm.structure import Template, variables_of, with_variables


@transform
def hoist_quoted_text(template: Template, context: Context) -> Template:
    names: dict[str, str] = {}
    taken: set[str] = set()

    def hoist(node: Expr) -> Expr:
        if type(node) is not str:
            return map_children(node, hoist)
        if "'" not in node and escape(node) == node:
            return node
        if node not in names:
            taken.update(() if taken else variables_of(template))
            names[node] = fresh_name("quotedText", taken)
            taken.add(names[node].lower())
        return call("variables", names[node])

    def edit(text: str, path: Path) -> str:
        is_in_loop = "copyindex" in text.lower() and {"copy", "input"} <= {str(key).lower() for key in path[2:]}
        if path[2:] != ("properties",) and not (is_in_loop and has_read(parse(text))):
            return text
        return text if (hoisted := hoist(node := parse(text))) is node else unparse(hoisted)

    hoisted = context.walker.edit(template, ("''", "'["), edit, READING_SECTIONS)
    return with_variables(hoisted, {name: escape(text) for text, name in names.items()})
