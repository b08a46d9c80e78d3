"""Moves into variables the literals that would not survive being printed and parsed again by 1.0."""

from armnorm.analysis.level import Level, Site
from armnorm.diagnostics import Path
from armnorm.expressions.bindings import claimed_name
from armnorm.expressions.names import ANY, COPY_INDEXES, READS
from armnorm.expressions.nodes import Expr, call, literals_in, map_children
from armnorm.expressions.values import escape
from armnorm.template.structure import variables_of, with_variables
from armnorm.template.walk import READING_SECTIONS


def with_quoted_text_hoisted(level: Level) -> Level:
    names: dict[str, str] = {}
    taken: set[str] = set()

    def hoist(node: Expr) -> Expr:
        if type(node) is not str:
            return map_children(node, hoist)
        if not _is_fragile(node):
            return node
        if node not in names:
            taken.update(() if taken else variables_of(level.template))
            names[node] = claimed_name("quotedText", taken)
        return call("variables", names[node])

    def rewrite(node: Expr, path: Path) -> Expr:
        return hoist(node) if path in reparsed else node

    whole = [
        site for site in level.sites(sections=["resources"]) if len(site.path) == 3 and site.path[2] == "properties"
    ]
    sites = [*whole, *filter(_is_in_a_property_loop, level.sites(READS, READING_SECTIONS))]
    reparsed = {site.path for site in sites if any(map(_is_fragile, set(literals_in(site.node))))}
    level = level.rewritten(ANY, rewrite, lambda _: None, READING_SECTIONS) if reparsed else level
    return level.with_template(with_variables(level.template, {name: escape(text) for text, name in names.items()}))


def _is_fragile(literal: str | int) -> bool:
    return type(literal) is str and ("'" in literal or escape(literal) != literal)


def _is_in_a_property_loop(site: Site) -> bool:
    return bool(site.calls & COPY_INDEXES) and {"copy", "input"} <= {str(key).lower() for key in site.path[2:]}
