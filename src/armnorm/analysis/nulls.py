"""What can be known about null before the deployment starts."""

from collections.abc import Mapping
from contextlib import suppress

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level
from armnorm.analysis.reads import is_known_up_front
from armnorm.analysis.types import Schema
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import split_steps
from armnorm.expressions.checked import unchecked
from armnorm.expressions.names import SECURE_OUTPUTS
from armnorm.expressions.nodes import (
    FALSE,
    NULL,
    TRUE,
    Access,
    Call,
    Expr,
    all_in_turn,
    branches_of,
    call,
    is_call,
    is_null,
    named_by,
    negate,
)
from armnorm.expressions.values import is_computed, to_expression

_NEVER_NULL = frozenset(
    """
    add and array base64 bool concat contains createarray createobject empty equals extensionresourceid false filter
    flatten format guid int items join length map not or range replace resourceid split string sub
    subscriptionresourceid tenantresourceid tolower toobject toupper trim true union uniquestring uri reference
    references
    """.split()  # noqa: SIM905
)


def is_never_null(node: Expr, level: Level) -> bool:
    if name := named_by(node, "parameters"):
        declared = level.facts.parameters.get(name, {})
        return "type" in declared and not declared.get("nullable")
    return node.name.lower() in _NEVER_NULL if type(node) is Call else type(node) is not Access


def presence(output: Schema, level: Level, modules: Mapping[Path, Interface]) -> Expr | None:
    """A test, free of reads, that holds when the output is not null. None if only the deployment can tell."""

    def of(node: Expr) -> Expr | None:
        if (node := unchecked(node)) == NULL:
            return FALSE
        if is_never_null(node, level):
            return TRUE
        if test := _of_module_output(node, level, modules):
            return test
        if type(node) is Call:
            if node.name == "coalesce":
                tests = [of(arg) for arg in node.args]
                if TRUE in tests:
                    return TRUE
            if node.name == "if" and len(node.args) == 3:
                test, then, otherwise = node.args[0], of(node.args[1]), of(node.args[2])
                if then == otherwise == TRUE:
                    return TRUE
                if then is not None and otherwise is not None and is_known_up_front(test):
                    plain = {(TRUE, FALSE): test, (FALSE, TRUE): negate(test)}
                    return plain.get((then, otherwise), call("if", test, then, otherwise))  # type: ignore[arg-type]
        return negate(is_null(node)) if is_known_up_front(node) else None

    value = output.get("value")
    return of(to_expression(value)) if is_computed(value) else FALSE if value is None and "copy" not in output else TRUE


def _of_module_output(node: Expr, level: Level, modules: Mapping[Path, Interface]) -> Expr | None:
    """Bicep reads an output with `.value`, and a conditional module as `if(on, reference(..), null())`."""
    root, steps = split_steps(node)
    keys = [key.lower() if type(key) is str else "" for key, _ in steps]
    is_value = len(keys) == 3 and keys[::2] == ["outputs", "value"]
    if is_call(root, "reference") and is_value and all(form in ("dot", "index") for _, form in steps):
        return TRUE  # A null output has no `value`, so this fails rather than yield null.
    reads = [(branch, tests) for branch, tests in branches_of(root) if branch != NULL]
    if len(reads) != 1 or not level.is_symbolic or not all(map(is_known_up_front, reads[0][1])):
        return None
    read, tests = reads[0]
    is_secure_read = is_call(read, SECURE_OUTPUTS) and len(keys) == 1
    if type(read) is Call and (is_secure_read or (is_value and read.name == "reference" and len(read.args) < 3)):
        with suppress(Problem):  # spell_out_targets reports these.
            module = modules.get(("resources", target.symbol)) if (target := level.symbols.read_target(read)) else None
            is_secure = module.sure_outputs.get(keys[0 if is_secure_read else 1]) if module else None
            if is_secure is not None and (is_secure_read or not is_secure):
                return all_in_turn(*tests)
    return None
