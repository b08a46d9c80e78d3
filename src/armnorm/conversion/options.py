"""What the user asks of a conversion."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from armnorm.diagnostics.codes import CODES
from armnorm.template.structure import Resource, Template

if TYPE_CHECKING:  # `check` on an offer needs nothing of `analysis`.
    from armnorm.analysis.interface import Interface

LOSSES = ("null-outputs", "no-retries", "nested-2.0", "no-checks")
# Given a deployment with a `templateLink`, and its normalized level: the interface of the converted template.
Links: TypeAlias = Callable[[Resource, Template], "Interface | None"]


class Options(NamedTuple):
    """`prune` is heeded before the chain, and `marketplace` by those who call the pipeline.

    A linked template is converted `as_module`, and its parent learns the result's interface from `links`.
    """

    allow: frozenset[str] = frozenset()
    root_only: bool = False
    strict: bool = False
    ignore: frozenset[str] = frozenset()
    prune: bool = False
    marketplace: bool = False
    as_module: bool = False
    links: Links | None = None

    @staticmethod
    def of(
        allow: Iterable[str] = (),
        root_only: bool = False,
        strict: bool = False,
        ignore: Iterable[str] = (),
        prune: bool = False,
        marketplace: bool = False,
    ) -> "Options":
        """Raises `ValueError` for a loss or a code that does not exist."""
        losses, codes = _names(allow), frozenset(map(str.upper, _names(ignore)))
        if unknown := losses.difference(LOSSES):
            raise ValueError(f"unknown loss {min(unknown)!r}: choose from {', '.join(LOSSES)}")
        for code in sorted(codes):
            _require_ignorable(code)
        return Options(losses, root_only, strict, codes, prune, marketplace)


def _names(given: Iterable[str]) -> frozenset[str]:
    return frozenset([given] if isinstance(given, str) else given)


def _require_ignorable(code: str) -> None:
    """Findings and warnings can be ignored. After a refusal there is no result to accept."""
    if not re.fullmatch(r"ARM[0-8][0-9]{2}", code):
        raise ValueError(f"{code!r} is not a code: write it as in ARM304")
    if code < "ARM4" and (code not in CODES or CODES[code].severity == "error"):
        raise ValueError(f"{code} cannot be ignored: it is no finding and no warning")
