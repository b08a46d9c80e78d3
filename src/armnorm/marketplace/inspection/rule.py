"""What a rule is, and the usual ways to run one."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from armnorm.diagnostics.codes import Code
from armnorm.marketplace.inspection.documents import Finding, Part
from armnorm.marketplace.inspection.offer import Inspected

Match: TypeAlias = Callable[[Inspected], Iterable[Finding]]


class Rule(NamedTuple):
    """`everywhere` marks a rule that holds for the service catalog too."""

    code: str
    meaning: Code
    reason: str
    match: Match
    everywhere: bool = False


def in_each_level(match: Callable[[Part], Iterable[Finding]]) -> Match:
    return lambda offer: (found for part in offer.levels for found in match(part))


def in_each_parameters_file(match: Callable[[Part], Iterable[Finding]]) -> Match:
    return lambda offer: (found for document in offer.parameter_files for found in match(document.whole))


def in_ui(match: Callable[[Part, Inspected], Iterable[Finding]]) -> Match:
    def run(offer: Inspected) -> Iterator[Finding]:
        if offer.ui:
            yield from match(offer.ui.whole, offer)

    return run
