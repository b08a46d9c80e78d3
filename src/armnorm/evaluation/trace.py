"""What a deployment would do: its requests in order, and what its history would show."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from armnorm.evaluation.errors import Inconclusive
from armnorm.evaluation.places import id_key
from armnorm.evaluation.values import Symbolic

_MAX_REQUESTS = 20_000
_MAX_STEPS = 1_000_000


@dataclass
class Request:
    """`after` has a bit for each request that ends before this one starts, by its `number`."""

    method: Literal["PUT", "GET", "POST"]
    id: Any
    type: str
    version: Any
    body: Any
    after: int
    deployment: "Record"
    action: str = ""
    number: int = 0

    @cached_property
    def key(self) -> str:
        return id_key(self.id)


@dataclass
class Record:
    """One deployment. `history` holds its parameters and outputs by section and name, and `hidden` the secure ones."""

    id: Any
    name: Any
    parent: "Record | None"
    settings: Any = None
    history: dict[tuple[str, str], Any] = field(default_factory=dict)
    hidden: set[tuple[str, str]] = field(default_factory=set)
    omitted: set[str] = field(default_factory=set)
    defaulted: set[tuple[str, str]] = field(default_factory=set)


@dataclass
class Trace:
    requests: list[Request] = field(default_factory=list)
    deployments: list[Record] = field(default_factory=list)
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    interface: dict[tuple[str, str], str] = field(default_factory=dict)  # the root's parameters and outputs
    # Symbolic values that make the deployment fail unless they are a certain way.
    risks: dict[tuple[Symbolic, bool | None], str] = field(default_factory=dict)
    steps: int = 0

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

    @cached_property
    def outside_reads(self) -> list[Request]:
        """The reads of what this deployment has not written by then, which therefore has to exist."""
        written: dict[str, int] = {}
        for request in self.requests:
            if request.method == "PUT":
                written[request.key] = written.get(request.key, 0) | 1 << request.number
        return [r for r in self.requests if r.method != "PUT" and not written.get(r.key, 0) & r.after]
