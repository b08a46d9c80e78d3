"""Moves into variables the literals that would not survive being printed and parsed again by 1.0."""

from armnorm.analysis.reads import READING_SECTIONS, has_read
from armnorm.diagnostics import Path
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import Expr, call, map_children
from armnorm.expressions.syntax import parse, unparse
from armnorm.expressions.values import escape
from armnorm.template.structure import Template, variables_of, with_variables
from armnorm.template.walk import Walker


def with_quoted_text_hoisted(template: Template, walker: Walker) -> Template:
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

    hoisted = walker.edit(template, ("''", "'["), edit, READING_SECTIONS)
    return with_variables(hoisted, {name: escape(text) for text, name in names.items()})
