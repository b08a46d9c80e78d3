""" "minValue": 1   ->   "minValue": 1, "maxValue": 9223372036854775807

ARM's integers have 64 bits, so the added bound excludes nothing.
"""

from armnorm.analysis.types import INT_RANGE
from armnorm.diagnostics import Path
from armnorm.transforms.repairs.subject import Subject


def add_missing_bound(subject: Subject, keys: Path) -> Subject | None:
    declared = subject.value_at(keys[:2])
    missing = {bound: value for bound, value in INT_RANGE.items() if bound not in declared}
    return subject.with_value(keys[:2], declared | missing) if missing else None
