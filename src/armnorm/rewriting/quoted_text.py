"""Moves into variables the literals that would not survive being printed and parsed again by 1.0."""

from armnorm.analysis.level import Level
from armnorm.analysis.reads import has_read
from armnorm.diagnostics import Path
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import ANY, COPY_INDEXES
from armnorm.expressions.nodes import Expr, call, calls_of, map_children
from armnorm.expressions.values import escape
from armnorm.template.structure import variables_of, with_variables
from armnorm.template.walk import READING_SECTIONS


def with_quoted_text_hoisted(level: Level) -> Level:
    names: dict[str, str] = {}
    taken: set[str] = set()

    def hoist(node: Expr) -> Expr:
        if type(node) is not str:
            return map_children(node, hoist)
        if "'" not in node and escape(node) == node:
            return node
        if node not in names:
            taken.update(() if taken else variables_of(level.template))
            names[node] = fresh_name("quotedText", taken)
            taken.add(names[node].lower())
        return call("variables", names[node])

    def rewrite(node: Expr, path: Path) -> Expr:
        is_in_loop = has_read(node) and calls_of(node) & COPY_INDEXES and {"copy", "input"} <= _keys(path)
        return hoist(node) if is_in_loop or path[2:] == ("properties",) else node

    level = level.rewritten(ANY, rewrite, lambda _: None, READING_SECTIONS)
    return level.with_template(with_variables(level.template, {name: escape(text) for text, name in names.items()}))


def _keys(path: Path) -> set[str]:
    return {str(key).lower() for key in path[2:]}
