"""The defaults that stand for null, which a 1.0 parameter cannot hold."""

UNSET = "__unset__"
UNSET_INT = -(2**53 - 1)  # The portal reads numbers as JavaScript does.
