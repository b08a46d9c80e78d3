"""Reads that may be of a deployment's outputs, and which module each is of."""

from collections.abc import Container, Iterator
from functools import cached_property

from armnorm.analysis.id_matching import IdMatcher
from armnorm.analysis.level import Level
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Use, uses_in
from armnorm.expressions.names import READS, SECURE_OUTPUTS
from armnorm.expressions.nodes import Call, Expr, call
from armnorm.template.structure import DEPLOYMENT_TYPE, Resource, is_deployment, resources_in
from armnorm.template.walk import READING_SECTIONS


def way_to_outputs(read: Call) -> tuple[str, ...]:
    return () if read.name == SECURE_OUTPUTS else ("properties", "outputs") if read.args[2:] else ("outputs",)


def may_take(use: Use, names: Container[str]) -> bool:
    """Whether the read may take one of these outputs, by its lower-case name or with all the others."""
    if use.call.name not in ("reference", SECURE_OUTPUTS):
        return False
    way, keys = way_to_outputs(use.call), tuple(key.lower() for key in use.keys[:3])
    return keys[: len(way)] == way[: len(keys)] and (len(keys) <= len(way) or keys[len(way)] in names)


def uses_of_outputs(node: Expr, names: Container[str]) -> list[Use]:
    return [use for use in uses_in(node, READS) if may_take(use, names)]


class ModuleFinder:
    def __init__(self, level: Level) -> None:
        self._level = level

    @cached_property
    def _deployments(self) -> dict[Path, Resource]:
        own = ((path, each) for path, each in resources_in(self._level.template) if is_deployment(each))
        return {path: each for path, each in own if "name" in each and not each.get("existing")}

    @cached_property
    def _matcher(self) -> IdMatcher:
        return IdMatcher(self._level.template, self._level.facts, self._deployments.items())

    def modules_meant(self, read: Call) -> list[Path] | None:
        """The level's own deployments, of which `read` certainly reads one. `[]` for what is no deployment at all.

        None if it may be any deployment.
        """
        named = read.args[0]
        if self._level.is_symbolic:
            try:
                target = self._level.symbols.find(named)
            except Problem:  # spell_out_targets reports these.
                return []
            if target:
                declared = self._level.resources[target.symbol]
                is_own = [("resources", target.symbol)] if is_deployment(declared) else []
                return None if is_own and declared.get("existing") else list(is_own)
        elif self._matcher.kind_of(named) is None:  # 1.0 takes a bare name too.
            as_id = call("resourceId", DEPLOYMENT_TYPE, named)
            if type(named) is str or any(match.same_name for match in self._matcher.matches(as_id)):
                named = call("concat", f"{DEPLOYMENT_TYPE}/", named)
        if self._matcher.kind_of(named) not in (None, DEPLOYMENT_TYPE.lower()):
            return []
        matches = self._matcher.matches(named)
        certain = [match.key for match in matches if match.is_certain]
        always_runs = any(self._deployments[path].get("condition", True) is True for path in certain)
        # Without an API version only this template's own can be read. With one, it may be an earlier deployment.
        return certain if always_runs else [match.key for match in matches] if matches and not read.args[1:] else None


def reads_from_afar(level: Level, names: Container[str]) -> Iterator[Path]:
    """Where one of these outputs may be read from a deployment that is not known to be the level's own."""
    finder = ModuleFinder(level)
    for site in level.sites(READS, READING_SECTIONS):
        if any(finder.modules_meant(use.call) is None for use in uses_of_outputs(site.node, names)):
            yield site.path
