"""Reads: the calls that ARM answers by asking a resource provider."""

from armnorm.expressions.bindings import has_free_lambda_variable
from armnorm.expressions.names import LATE, LIST, READS, function_bit
from armnorm.expressions.nodes import Call, Expr, calls_of


def is_list(node: Call) -> bool:
    return function_bit(node.name) == LIST


def has_read(node: Expr) -> bool:
    return bool(calls_of(node) & READS)


def is_known_up_front(node: Expr) -> bool:
    """ARM plans its reads before it deploys, so only such a test can prevent one."""
    return not calls_of(node) & LATE and not has_free_lambda_variable(node)
