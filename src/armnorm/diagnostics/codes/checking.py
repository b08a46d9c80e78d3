"""ARM4xx: `check`."""

from armnorm.diagnostics.codes.code import Code

CODES = {
    "ARM401": Code("error", "The template holds 2.0", "convert it with `armnorm FILE -o OUT`"),
}
