"""What a deployment would do: its requests in order, and what its history would show."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from armnorm.diagnostics import Path
from armnorm.evaluation.declarations import Type
from armnorm.evaluation.errors import Inconclusive
from armnorm.evaluation.places import id_key
from armnorm.evaluation.values import Symbolic

_MAX_REQUESTS = 20_000
_MAX_STEPS = 1_000_000


@dataclass
class Request:
    """`after` has a bit for each request that ends before this one starts, by its `number`.

    "END" is no request to Azure. It marks the end of a nested deployment, so that others can be seen to wait for it.
    """

    method: Literal["PUT", "GET", "POST", "END"]
    id: Any
    type: str
    version: Any
    body: Any
    after: int
    deployment: "Record"
    action: str = ""
    name: Any = None
    source: Path = ()  # where the resource is declared
    is_incidental: bool = False  # only disabled resources ask for it, so ARM may or may not send it
    number: int = 0

    @cached_property
    def key(self) -> str:
        return id_key(self.id)


@dataclass
class Record:
    """One deployment. `history` holds what it was given and what it returned, and `hidden` names the secure parts."""

    id: Any
    name: Any
    place: Any
    location: Any  # which counts outside a resource group
    parent: "Record | None"
    settings: dict[str, Any] = field(default_factory=dict)
    history: dict[tuple[str, str], Any] = field(default_factory=dict)
    hidden: set[tuple[str, str]] = field(default_factory=set)
    defaulted: set[tuple[str, str]] = field(default_factory=set)
    outputs: dict[str, dict[str, Any]] | None = None  # once it has ended
    end: int = 0  # the bit of its end
    source: Path = ()  # where it is declared
    tokens: dict[str, Any] = field(default_factory=dict)  # what gives each of its links access to the file

    @cached_property
    def key(self) -> str:
        return id_key(self.id)


class Guard(NamedTuple):
    """What is evaluated only if `term` is `value`. A lambda's variable has the array that it runs over instead."""

    term: Symbolic
    value: Any


class Risk(NamedTuple):
    """The deployment fails if `term` turns out to be `truth` or, without a truth, not to exist."""

    term: Symbolic
    truth: bool | None
    guards: tuple[Guard, ...] = ()
    is_intended: bool = False


@dataclass
class Trace:
    requests: list[Request] = field(default_factory=list)
    deployments: list[Record] = field(default_factory=list)
    risks: dict[tuple[Symbolic, bool | None], list[Risk]] = field(default_factory=dict)
    held: dict[Symbolic, dict[Type, None]] = field(default_factory=dict)  # the types that a symbolic value must have
    doubts: dict[object, str] = field(default_factory=dict)  # what some version of ARM would stumble over
    unfollowed: list[Request] = field(default_factory=list)  # deployments whose template is somewhere else
    reached: set[Path] = field(default_factory=set)  # the declarations of what is deployed
    reads_answered: int = 0
    steps: int = 0

    @property
    def outputs(self) -> dict[str, dict[str, Any]]:
        return self.deployments[0].outputs or {}

    @cached_property
    def writes(self) -> list[Request]:
        return [request for request in self.requests if request.method == "PUT"]

    @cached_property
    def reads(self) -> list[Request]:
        """Of resources. A nested deployment is none."""
        nested = {record.key for record in self.deployments}
        return [request for request in self.requests if request.method != "PUT" and request.key not in nested]

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise Inconclusive(f"the template needs more than {_MAX_STEPS:,} steps")

    def add(self, request: Request) -> int:
        """Returns the request's bit."""
        if len(self.requests) >= _MAX_REQUESTS:
            raise Inconclusive(f"the deployment makes more than {_MAX_REQUESTS:,} requests")
        request.number = len(self.requests)
        self.requests.append(request)
        return 1 << request.number

    def take(self, risk: Risk) -> None:
        if risk.term.op == "not" and risk.truth is not None:
            risk = risk._replace(term=risk.term.args[0], truth=not risk.truth)
        self.risks.setdefault((risk.term, risk.truth), []).append(risk)

    @cached_property
    def outside_reads(self) -> list[Request]:
        """The reads of what this deployment has not written by then, which therefore has to exist."""
        written: dict[str, int] = {}
        for request in self.writes:
            written[request.key] = written.get(request.key, 0) | 1 << request.number
        return [read for read in self.reads if not written.get(read.key, 0) & read.after]

    def predecessors(self, request: Request) -> list[Request]:
        """The writes and the reads of outside resources that it waits for directly."""
        direct, remaining = [], request.after
        while remaining:
            latest = self.requests[remaining.bit_length() - 1]
            remaining ^= 1 << latest.number
            if latest.method == "PUT" or latest.number in self._outside:
                direct.append(latest)
                remaining &= ~latest.after
        return direct[::-1]

    @cached_property
    def _outside(self) -> set[int]:
        return {request.number for request in self.outside_reads}
