"""`--prune`."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM309": Code("note", "What pruning saved", "nothing to do; `--ignore ARM309` leaves this out"),
}
