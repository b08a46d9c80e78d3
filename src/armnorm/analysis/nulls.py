"""Whether an output is null, as far as that can be known before the deployment starts."""

from armnorm.analysis.reads import is_known_up_front
from armnorm.analysis.types import Schema, Types
from armnorm.expressions.access import split_steps
from armnorm.expressions.nodes import FALSE, NULL, TRUE, Call, Expr, call, is_call, is_null, named_by, negate
from armnorm.expressions.values import is_computed, to_expression
from armnorm.template.structure import lower_keys

_NEVER_NULL = frozenset(
    """
    add and array base64 bool concat contains createarray createobject empty equals extensionresourceid false filter
    flatten format guid int items join length map not or range replace resourceid split string sub
    subscriptionresourceid tenantresourceid tolower toobject toupper trim true union uniquestring uri reference
    references
    """.split()  # noqa: SIM905
)


def presence(output: Schema, types: Types) -> Expr | None:
    """A test, free of reads, that holds when the output is not null. None if only the deployment can tell."""

    def is_required(name: str) -> bool:
        declared = lower_keys(types.parameters).get(name)
        return declared is not None and declared.kind is not None and not declared.is_nullable

    def of(node: Expr) -> Expr | None:
        if node == NULL:
            return FALSE
        if not isinstance(node, tuple) or ((name := named_by(node, "parameters")) and is_required(name)):
            return TRUE
        if _is_module_output(node):
            return TRUE
        if type(node) is Call:
            if node.name.lower() in _NEVER_NULL:
                return TRUE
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


def _is_module_output(node: Expr) -> bool:
    """`reference(..).outputs.name.value`. A null output has no `value`, so this fails rather than yield null."""
    root, steps = split_steps(node)
    keys = [key for key, form in steps if form in ("dot", "index")]
    return is_call(root, "reference") and len(steps) == len(keys) == 3 and keys[::2] == ["outputs", "value"]
