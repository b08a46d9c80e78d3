"""Converts ARM templates from languageVersion 2.0 to plain 1.0 that deploys the same."""

from importlib import import_module
from typing import TYPE_CHECKING

from armnorm.diagnostics import Diagnostic, Refusal

if TYPE_CHECKING:
    from armnorm.conversion.checking import Check, check
    from armnorm.converting import convert
    from armnorm.evaluation.changes import Diff, diff
    from armnorm.evaluation.expansion import expand
    from armnorm.marketplace.checking import Certification, check_offer
    from armnorm.marketplace.packaging import package
    from armnorm.verifying import Verification, verify

__version__ = "0.3.0"
__all__ = [
    "Certification",
    "Check",
    "Diagnostic",
    "Diff",
    "Refusal",
    "Verification",
    "check",
    "check_offer",
    "convert",
    "diff",
    "expand",
    "package",
    "verify",
]

# Loaded on first use, so that no command pays for another's imports.
_HOMES = {
    "Check": "conversion.checking",
    "check": "conversion.checking",
    "Certification": "marketplace.checking",
    "check_offer": "marketplace.checking",
    "convert": "converting",
    "Diff": "evaluation.changes",
    "diff": "evaluation.changes",
    "expand": "evaluation.expansion",
    "package": "marketplace.packaging",
    "Verification": "verifying",
    "verify": "verifying",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "transforms":
            return import_module("armnorm.transforms")
        if name not in _HOMES:
            raise AttributeError(f"module 'armnorm' has no attribute {name!r}")
        return getattr(import_module(f"armnorm.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "transforms"]
