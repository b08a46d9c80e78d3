"""2.0 hides an output only while its value holds a secret. In 1.0 the type alone decides.

    {"$ref": "#/definitions/login", "value": {"user": "a"}}   ->   {"type": "object", "value": {"user": "a"}}

Where only the deployment can tell, a module keeps the output secure, and gains a twin that shows it when it may.
"""

from armnorm.analysis.level import Level
from armnorm.analysis.types import SECURE_TYPES, Schema, Type
from armnorm.diagnostics import Problem
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.nodes import FALSE, NULL, TRUE, Expr, all_in_turn, call, is_null, negate
from armnorm.expressions.values import to_expression
from armnorm.rewriting.boxes import boxed_output
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.output_loops import whole_value
from armnorm.template.structure import lower_keys
from armnorm.template.walk import loop_of

_KEPT = ("metadata", "condition", "copy", "value")
_HINT = "mark it @secure(), or give it a type without the secure member"


@Transform
def show_outputs_without_secrets(level: Level, context: Context) -> Level:
    types, changed, twins = level.types, {}, {}
    for name, declared in types.outputs.items():
        if not declared.holds_secret or declared.kind in SECURE_TYPES:
            continue
        from armnorm.analysis.secrecy import hiding

        try:
            loop, output = loop_of(declared.written), declared.written
            value = (
                loop.mapped(to_expression(output["copy"].get("input"))) if loop else to_expression(output.get("value"))
            )
            if (is_hidden := hiding(declared, value, level)) == FALSE:
                kept = {key: each for key, each in declared.written.items() if key in _KEPT}
                changed[name] = {"type": declared.kind} | ({"nullable": True} if declared.is_nullable else {}) | kept
            elif is_hidden != TRUE and not context.is_root:
                twins[name.lower()] = twin = fresh_name(f"{name}Shown", lower_keys(types.outputs | changed))
                level, whole = whole_value(level, name)
                changed[twin] = _twin(declared, to_expression(whole), is_hidden)
            elif is_hidden != TRUE and declared.kind != "array":  # erase_types refuses any secure array of the root.
                message = f"2.0 hides the output '{name}' only while it holds a secret, and 1.0 cannot switch"
                context.report("ARM107", message, ("outputs", name), _HINT)
        except Problem as problem:
            context.diagnostics.append(problem.at(("outputs", name))._replace(hint=_HINT))
    level = level.with_entries("outputs", changed)
    return level.with_interface(level.interface._replace(twins=twins)) if twins else level


def _twin(declared: Type, value: Expr, is_hidden: Expr) -> Schema:
    is_hidden = all_in_turn(negate(is_null(value)), is_hidden) if declared.is_nullable else is_hidden
    condition = {key: each for key, each in declared.written.items() if key == "condition"}
    return {"type": "object", **condition, "value": boxed_output(declared.kind, call("if", is_hidden, NULL, value))}
