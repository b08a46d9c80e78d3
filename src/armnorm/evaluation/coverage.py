"""How much of a template the compared parameter sets have deployed."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.diagnostics import Path, jmespath_of
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.differences import Difference
from armnorm.evaluation.display import shown_id
from armnorm.evaluation.possibilities import Possibilities
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import canonical
from armnorm.template.structure import DEPLOYMENT_TYPE, Resource, deployment_properties, is_deployment, without


class Coverage(NamedTuple):
    compared: int  # parameter sets with which the original deploys
    rejected: int  # parameter sets that both templates reject
    edge_values: int  # values at the edges of the parameters' types that both accept, or both reject
    resources: int  # those that some input could deploy, at any depth, without the modules that hold them
    reached: int
    unreached: list[str]
    unfollowed: list[str]  # deployments whose link leads to no file of the offer


TOO_THIN = "the generated parameter sets reach under half of the resources"


def is_too_thin(coverage: Coverage) -> bool:
    return 2 * coverage.reached < coverage.resources


class Reach:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._reached: set[Path] = set()
        self._followed: set[Path] = set()
        self._unfollowed: dict[Path, str] = {}

    def add(self, trace: Trace) -> None:
        self._reached |= trace.reached
        self._followed |= trace.reached - {request.source for request in trace.unfollowed}
        self._unfollowed = {r.source: shown_id(r.id, r.type) for r in trace.unfollowed} | self._unfollowed

    def declared(self) -> Iterator[tuple[Path, Resource, bool]]:
        """Each resource that could be deployed, and whether it was."""
        for root in (self._program.root, *self._program.linked.values()):
            for level, path, resource in root.resources():
                if not resource.get("existing"):
                    yield (source := (*level.source, *path)), resource, source in self._reached

    @cached_property
    def _possibilities(self) -> Possibilities:
        return Possibilities(self._program)

    def _counted(self, *, reached: bool) -> Iterator[Path]:
        return (
            source
            for source, resource, is_reached in self.declared()
            if is_reached == reached and "template" not in deployment_properties(resource)
        )

    def unreached(self) -> list[Path]:
        return [source for source in self._counted(reached=False) if not self._possibilities.rules_out(source)]

    def coverage(self, compared: int, rejected: int, edge_values: int) -> Coverage:
        reached, unreached = len(list(self._counted(reached=True))), list(map(jmespath_of, self.unreached()))
        links = [link for source, link in self._unfollowed.items() if source not in self._followed]
        return Coverage(compared, rejected, edge_values, reached + len(unreached), reached, unreached, links)


def unexplained(before: Reach, after: Reach) -> Iterator[Difference]:
    """What the result declares, no set has reached, and the original has nothing like."""
    kinds = {_kind(resource) for _, resource, _ in before.declared()} | {(DEPLOYMENT_TYPE.lower(), "incremental")}
    for source, resource, is_reached in after.declared():
        if not is_reached and _kind(resource) not in kinds:
            message = f"no parameter set reaches {jmespath_of(source)}, and the original has nothing like it"
            yield Difference("", "", message, is_certain=False)


def changed_where_unreached(before: Reach, after: Reach) -> list[Path]:
    """What no set has deployed, though some input could, and the other template does not declare in the same words."""
    changed: dict[Path, None] = {}
    for one, other in ((after, before), (before, after)):
        if unreached := set(one.unreached()):
            known = {_wording(resource) for _, resource, _ in other.declared()}
            changed |= {at: None for at, each, _ in one.declared() if at in unreached and _wording(each) not in known}
    return list(changed)


def _wording(resource: Resource) -> object:
    return canonical(without(resource, "comments", "metadata", "resources"))


def _kind(resource: Resource) -> tuple[str, Any]:
    """The type, and the API version or a deployment's mode. Folding may change those that are expressions."""
    detail = deployment_properties(resource).get("mode") if is_deployment(resource) else resource.get("apiVersion")
    return resource.get("type", "").lower(), str(detail).lower()
