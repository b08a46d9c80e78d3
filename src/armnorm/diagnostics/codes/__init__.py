"""Every diagnostic code: its severity, what it means, and the usual remedy. Codes are never reused."""

from armnorm.diagnostics.codes import checking, conversion, evaluation, input, packaging, pruning
from armnorm.diagnostics.codes.code import Code, Severity

__all__ = ["CODES", "NO_1_0_FORM", "UNUSABLE_FILE", "Code", "Severity"]

CODES = input.CODES | conversion.CODES | pruning.CODES | checking.CODES | packaging.CODES | evaluation.CODES
UNUSABLE_FILE = frozenset(input.CODES)
NO_1_0_FORM = frozenset(code for code in CODES if code.startswith("ARM1"))
