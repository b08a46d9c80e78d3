"""Every code that certification can report."""

from armnorm.marketplace import leaks, real_faults
from armnorm.marketplace.remedies import BLANK_DEFAULT, IDLE_MODULE, REMEDIES
from armnorm.marketplace.rules import RULES

CERTIFICATION_CODES = {
    **{each.code: each.meaning for each in RULES},
    **{each.code: each.meaning for each in (*REMEDIES, IDLE_MODULE, BLANK_DEFAULT)},
    **leaks.MEANINGS,
    real_faults.CODE: real_faults.MEANING,
}
