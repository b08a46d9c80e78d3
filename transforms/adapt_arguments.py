"""Passes a module's arguments as its converted parameters take them.

a boxed parameter   "p": {"value": V}   ->   "p": {"value": {"value": V}}
a nullable bool     "p": {"value": V}   ->   also "pIsSet": {"value": "[not(equals(V, null()))]"}
"""

from typing import Any

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level
from armnorm.analysis.nulls import is_never_null
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.nodes import (
    FALSE,
    NULL,
    TRUE,
    Expr,
    call,
    create_object,
    is_call,
    is_null,
    map_branches,
    negate,
    try_get,
)
from armnorm.expressions.syntax import is_expression
from armnorm.expressions.values import is_computed, to_expression, to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.template.structure import deployment_properties, lower_keys, resources_in
from armnorm.template.walk import Written, with_sites


@Transform
def adapt_arguments(level: Level, context: Context) -> Level:
    changes: list[Written] = []
    for path, resource in resources_in(level.template) if context.modules else ():
        module, properties = context.modules.get(path), deployment_properties(resource)
        if not module or not (module.boxed_parameters or module.flags):
            continue
        path, arguments = (*path, "properties"), properties.get("parameters")
        first = next(iter({**module.boxed_parameters, **module.flags}))
        if "parametersLink" in properties:
            message = f"the arguments come from a link, and '{first}' is passed differently in 1.0"
            context.report("ARM111", message, (*path, "parametersLink"), "pass them as `parameters`")
        elif type(arguments) is dict and not any(map(is_expression, arguments)):
            adapted = _adapted(arguments, module, (*path, "parameters"), level, context)
            if adapted != arguments:
                changes.append((adapted, (*path, "parameters"), False))
        elif arguments and module.boxed_parameters:
            context.report(
                "ARM111",
                f"the arguments are computed, and '{first}' has to be wrapped in an object",
                (*path, "parameters"),
            )
        elif arguments:
            changes.append((_with_flags(to_expression(arguments), module, level), (*path, "parameters"), False))
    return level.with_template(with_sites(level.template, changes)) if changes else level


def _adapted(arguments: dict[str, Any], module: Interface, path: Path, level: Level, context: Context) -> Any:
    result = {}
    for name, argument in arguments.items():
        result[name] = argument
        if "expression" in lower_keys(argument) and name.lower() in {**module.boxed_parameters, **module.flags}:
            message = f"'{name}' is passed differently in 1.0, which an `expression` cannot be adapted to"
            context.report("ARM111", message, (*path, name), "pass it as a `value`")
        elif name.lower() in module.boxed_parameters:
            try:
                result[name] = _boxed(argument, has_default=module.boxed_parameters[name.lower()])
            except Problem as problem:
                context.diagnostics.append(problem.at((*path, name)))
        elif name.lower() in module.flags and (is_set := _is_set(to_expression(argument), level)) != FALSE:
            result[module.flags[name.lower()]] = {"value": to_value(is_set)}
    return result


def _with_flags(arguments: Expr, module: Interface, level: Level) -> Expr:
    flags = (
        (flag, call("createObject", "value", _is_set(try_get(arguments, name), level)))
        for name, flag in module.flags.items()
    )
    added = create_object(flags)
    return call("shallowMerge", call("createArray", call("coalesce", arguments, call("createObject")), added))


def _is_set(argument: Expr, level: Level) -> Expr:
    """An argument has a `value`, or a Key Vault `reference`, which is never null."""
    if is_call(argument, "if", 3):
        test, then, otherwise = argument.args[0], *(_is_set(branch, level) for branch in argument.args[1:])
        if then == otherwise:
            return then
        return test if (then, otherwise) == (TRUE, FALSE) else call("if", test, then, otherwise)
    if not is_call(argument, "createObject") or any(type(key) is not str for key in argument.args[::2]):
        return negate(is_null(call("coalesce", try_get(argument, "value"), try_get(argument, "reference"))))
    members = dict(zip(map(str.lower, map(str, argument.args[::2])), argument.args[1::2], strict=False))
    if (value := members.get("value", NULL)) == NULL:
        return TRUE if "reference" in members else FALSE
    return TRUE if is_never_null(value, level) else negate(is_null(value))


def _boxed(argument: Any, *, has_default: bool) -> Any:
    """Null selects a default, so where there is one, null must stay outside the box."""
    key_vault = Problem(
        "ARM111", "a Key Vault reference cannot be passed to a parameter of type `any`", "make it a string"
    )

    def box(value: Expr) -> Expr:
        in_box = call("createObject", "value", value)
        return call("if", is_null(value), NULL, in_box) if has_default else in_box

    def box_computed(node: Expr) -> Expr:
        if is_call(node, "createObject", 2) and node.args[0] == "reference":
            raise key_vault
        value = node.args[1] if is_call(node, "createObject", 2) and node.args[0] == "value" else try_get(node, "value")
        return call("createObject", "value", box(value))

    if is_computed(argument) or (type(argument) is dict and any(map(is_computed, argument))):
        return map_branches(to_expression(argument), box_computed)
    if type(argument) is dict and "reference" in argument:
        raise key_vault
    if type(argument) is not dict or ("copy" not in argument and argument.get("value") is None):
        return argument
    may_be_null = has_default and is_computed(argument.get("value"))
    return {"value": box(to_expression(argument["value"])) if may_be_null else argument}
