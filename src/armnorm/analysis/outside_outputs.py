"""Reads of the outputs of a deployment that the reading level does not declare."""

from collections.abc import Iterator
from contextlib import suppress

from armnorm.analysis.id_matching import IdMatcher
from armnorm.analysis.level import Level
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import uses_in
from armnorm.expressions.names import functions
from armnorm.template.structure import DEPLOYMENT_TYPE, is_deployment, resources_in
from armnorm.template.walk import READING_SECTIONS


def outside_outputs(level: Level) -> Iterator[tuple[str | None, Path]]:
    """Each read's output name in lower case, or None if it takes them all. Another level may have boxed it."""
    resources, references = level.resources, functions("reference")
    own = (
        (path, r)
        for path, r in resources_in(level.template)
        if is_deployment(r) and not r.get("existing") and "name" in r
    )
    has_existing = level.is_symbolic and any(r.get("existing") and is_deployment(r) for r in resources.values())
    needle = "outputs" if has_existing else DEPLOYMENT_TYPE.lower()
    sites = [site for site in level.sites(references, READING_SECTIONS) if needle in (site.text or "").lower()]
    matcher = IdMatcher(level.template, level.facts, own) if sites else None
    for node, path, *_ in sites:
        with suppress(Problem):
            for use in uses_in(node, references):
                keys = [key.lower() for key in use.keys[len(use.call.args) > 2 :]]
                target = level.symbols.find(use.call.args[0]) if level.is_symbolic else None
                is_own = (
                    not resources[target.symbol].get("existing")
                    if target
                    else matcher and matcher.matches(use.call.args[0])
                )
                if keys[:1] == ["outputs"] and not is_own:
                    yield next(iter(keys[1:]), None), path
