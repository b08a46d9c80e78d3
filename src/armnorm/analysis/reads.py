"""Reads: the calls that ARM answers by asking a resource provider."""

from armnorm.expressions.bindings import has_free_lambda_variable
from armnorm.expressions.nodes import Call, Expr, calls_in

READ_NEEDLES = ("reference", "list")
SECURE_OUTPUTS = "listOutputsWithSecureValues"
READING_SECTIONS = ("resources", "outputs")


def is_list(node: Call) -> bool:
    return node.name[:4].lower() == "list" and "." not in node.name and bool(node.args)


def is_read(node: Call) -> bool:
    return node.name[0] in "rlL" and ((node.name in ("reference", "references") and bool(node.args)) or is_list(node))


def has_read(node: Expr) -> bool:
    return any(map(is_read, calls_in(node)))


def is_known_up_front(node: Expr) -> bool:
    """ARM plans its reads before it deploys, so only such a test can prevent one."""
    return not has_read(node) and not has_free_lambda_variable(node)
