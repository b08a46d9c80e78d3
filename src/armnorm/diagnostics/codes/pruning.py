"""`--prune`."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM309": Code(
        "note", "Size before and after pruning and conversion", "nothing to do; `--ignore ARM309` leaves this out"
    ),
}
