"""Reachability, for resources that wait, variables that read and types that hold each other."""

from collections.abc import Callable, Iterable
from typing import TypeVar

_Node = TypeVar("_Node")


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    """The starts, and all that follows from them in any number of steps."""
    reached, pending = set[_Node](), list(starts)
    while pending:
        if (node := pending.pop()) not in reached:
            reached.add(node)
            pending += following(node)
    return reached
