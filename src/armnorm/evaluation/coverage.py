"""How much of a template the compared parameter sets have deployed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from armnorm.diagnostics import Path, jmespath_of
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.display import shown_id
from armnorm.evaluation.possibilities import Possibilities
from armnorm.evaluation.trace import Trace
from armnorm.template.structure import Resource, deployment_properties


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
