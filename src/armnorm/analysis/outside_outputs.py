"""Reads of the outputs of a deployment that the reading level does not declare."""

from collections.abc import Iterator
from contextlib import suppress

from armnorm.analysis.facts import Facts
from armnorm.analysis.id_matching import IdMatcher
from armnorm.analysis.reads import READING_SECTIONS
from armnorm.analysis.symbols import Symbols
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import uses_in
from armnorm.expressions.syntax import parse
from armnorm.template.structure import DEPLOYMENT_TYPE, Template, is_deployment, resources_in
from armnorm.template.walk import Walker


def outside_outputs(level: Template, walker: Walker) -> Iterator[tuple[str | None, Path]]:
    """Each read's output name in lower case, or None if it takes them all. Another level may have boxed it."""
    resources = level["resources"]
    has_existing = type(resources) is dict and any(r.get("existing") and is_deployment(r) for r in resources.values())
    sites = walker.sites(level, ("outputs" if has_existing else DEPLOYMENT_TYPE.lower(),), READING_SECTIONS)
    own = ((path, r) for path, r in resources_in(level) if is_deployment(r) and not r.get("existing") and "name" in r)
    matcher = IdMatcher(level, Facts(level), own) if sites else None
    for text, path, _ in sites:
        with suppress(Problem):
            for use in uses_in(parse(text), lambda node: node.name == "reference" and bool(node.args)):
                keys = [key.lower() for key in use.keys[len(use.call.args) > 2 :]]
                target = Symbols(level).find(use.call.args[0]) if type(resources) is dict else None
                is_own = (
                    not resources[target.symbol].get("existing")
                    if target
                    else matcher and matcher.matches(use.call.args[0])
                )
                if keys[:1] == ["outputs"] and not is_own:
                    yield next(iter(keys[1:]), None), path
