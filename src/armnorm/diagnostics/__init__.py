"""What armnorm has to say: codes, messages and limits."""

from armnorm.diagnostics.messages import (
    Diagnostic,
    Path,
    Problem,
    Refusal,
    as_written,
    diagnostic,
    has_errors,
    jmespath_of,
    strict_failure,
)

__all__ = [
    "Diagnostic",
    "Path",
    "Problem",
    "Refusal",
    "as_written",
    "diagnostic",
    "has_errors",
    "jmespath_of",
    "strict_failure",
]
