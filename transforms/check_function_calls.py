"""Keeps the checks on a function's arguments and result, which inlining would lose.

    [fn.shorten(parameters('any').name)]   ->   [fn.shorten(<parameters('any').name, failing unless it is a string>)]

Most arguments are proven to fit, and stay as they are.
"""

from typing import Any

from armnorm.analysis.inference import Bound, Inference, parameter_bindings
from armnorm.analysis.known_values import Known
from armnorm.analysis.level import Level
from armnorm.analysis.types import Type
from armnorm.diagnostics import Problem
from armnorm.expressions.checked import checked
from armnorm.expressions.names import USER_DEFINED
from armnorm.expressions.nodes import Call, Expr, calls_of, is_call, map_children
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression
from armnorm.rewriting.check_text import in_message
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.inferring import inference_of
from armnorm.rewriting.type_checks import tests_in_place
from armnorm.template.structure import functions_in


@Transform
def check_function_calls(level: Level, context: Context) -> Level:
    if "no-checks" in context.allow or not level.template.get("functions"):
        return level
    calls = _Calls(level, inference_of(level, context))
    namespaces = []
    for position, namespace in enumerate(level.template["functions"]):
        members = dict(namespace["members"])
        for name, function in namespace["members"].items():
            try:
                members[name] = calls.checked_function(f"{namespace['namespace']}.{name}", function)
            except Problem as problem:
                context.diagnostics.append(problem.at(("functions", position, "members", name, "output", "value")))
        namespaces.append(namespace | {"members": members})
    level = context.rewrite(level, USER_DEFINED, lambda node, _: calls.checked(node, {}))
    return level.with_section("functions", namespaces)


class _Calls:
    def __init__(self, level: Level, inference: Inference) -> None:
        self._types, self._inference = level.types, inference
        self._open: set[Type] = set()
        self._parameters: dict[str, list[tuple[str, Type]]] = {
            name: [(each["name"], level.types.of(each)) for each in function["parameters"]]
            for name, _, function in functions_in(level.template)
        }

    def checked_function(self, name: str, function: dict[str, Any]) -> dict[str, Any]:
        output, bound = function["output"], parameter_bindings(dict(self._parameters[name.lower()]))
        body = to_expression(output.get("value"))
        known = self._inference.of(body, bound)
        result = self._with_check(
            self.checked(body, bound), known, self._types.of(output), f"the result of {_short(name)}"
        )
        return function if result is body else function | {"output": output | {"value": unparse(result)}}

    def checked(self, node: Expr, bound: Bound) -> Expr:
        if not calls_of(node) & USER_DEFINED:
            return node

        def checked_child(child: Expr) -> Expr:
            return self.checked(
                child, self._inference.inside(child, node, bound) if is_call(child, "lambda") else bound
            )

        result = map_children(node, checked_child)
        if type(node) is not Call or type(result) is not Call:
            return result
        parameters = self._parameters.get(node.name.lower())
        if not parameters or len(parameters) != len(node.args):  # inline_functions reports a wrong call.
            return result
        args = tuple(
            self._with_check(
                new, self._inference.of(old, bound), declared, f"the argument {in_message(name)} of {_short(node.name)}"
            )
            for (name, declared), old, new in zip(parameters, node.args, result.args, strict=True)
        )
        return result if args == result.args else Call(node.name, args)

    def _with_check(self, value: Expr, known: Known, declared: Type, name: str) -> Expr:
        """A validator may call a function, whose arguments have types in turn."""
        if not (tests := tests_in_place(known, declared, name)):
            return value
        if declared in self._open:
            raise Problem("ARM105", f"to check {name}, its validator would have to run within itself")
        self._open.add(declared)
        try:
            return checked(value, [self.checked(test, {}) for test in tests])
        finally:
            self._open.remove(declared)


def _short(function: str) -> str:
    """Bicep makes the namespace up."""
    return in_message(function.partition(".")[2]) + "()"
