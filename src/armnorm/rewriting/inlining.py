"""User-defined functions, and how a call to one is expanded without changing its meaning."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from armnorm.diagnostics import Diagnostic, Path, Problem, diagnostic
from armnorm.diagnostics.limits import ARM_EXPRESSION_LENGTH, MAX_EXPRESSION_DEPTH
from armnorm.expressions.bindings import claimed_name, fresh_name, lambda_names
from armnorm.expressions.checked import bound
from armnorm.expressions.names import PARAMETERS, READS, USER_DEFINED, functions
from armnorm.expressions.nodes import (
    NULL,
    Call,
    Expr,
    call,
    calls_in,
    calls_of,
    children,
    create_object,
    get,
    is_call,
    map_children,
    named_by,
    replace_calls,
)
from armnorm.expressions.syntax import depth_of, unparse
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Template, functions_in

_SHORT_ENOUGH_TO_REPEAT = 120
_NEW_EACH_TIME = functions("newGuid", "utcNow")
_MAX_STEPS = 200_000


class Function(NamedTuple):
    parameters: tuple[str, ...]
    body: Expr


class TooLarge(Exception):
    pass


def functions_of(template: Template, report: Callable[[Diagnostic], None]) -> dict[str, Function | None]:
    """By lower-case `namespace.name`. None for a function that has been reported as invalid."""
    functions: dict[str, Function | None] = {}
    paths: dict[str, Path] = {}
    for name, path, declared in functions_in(template):
        parameters, paths[name] = tuple(parameter["name"] for parameter in declared["parameters"]), path
        try:
            functions[name] = Function(parameters, to_expression(declared["output"].get("value")))
        except Problem as problem:
            report(problem.at((*path, "output", "value")))
            functions[name] = None
    for name in _recursive(functions) if functions else ():
        report(diagnostic("ARM204", f"the function '{paths[name][-1]}' calls itself", paths[name], "use `reduce`"))
        functions = dict.fromkeys(functions)
    return functions


def _recursive(functions: Mapping[str, Function | None]) -> list[str]:
    from graphlib import CycleError, TopologicalSorter

    called = {name: [n.name.lower() for n in calls_in(f.body, USER_DEFINED)] for name, f in functions.items() if f}
    try:
        TopologicalSorter(called).prepare()
    except CycleError as cycle:
        return list(cycle.args[1][:1])
    return []


def inlined(expression: Expr, functions: Mapping[str, Function | None], cannot_fail: Callable[[Expr], bool]) -> Expr:
    result = _Expansion(functions, cannot_fail, lambda_names(expression)).expand(expression, None, {}, 0)
    if depth_of(result) > MAX_EXPRESSION_DEPTH or len(unparse(result)) > ARM_EXPRESSION_LENGTH:
        raise TooLarge
    return result


class _Expansion:
    def __init__(
        self, functions: Mapping[str, Function | None], cannot_fail: Callable[[Expr], bool], taken: set[str]
    ) -> None:
        self._cannot_fail = cannot_fail
        self._functions = functions
        self._taken = taken
        self._steps = 0

    def expand(self, node: Expr, arguments: dict[str, Expr] | None, renamed: dict[str, str], depth: int) -> Expr:
        """`arguments` are those of the function whose body holds `node`, and `renamed` its lambda variables."""
        self._spend(depth)
        if arguments is None and not calls_of(node) & USER_DEFINED:
            return node
        if type(node) is Call and "." in node.name:
            return self._called(node, arguments, renamed, depth)
        if arguments is not None and type(node) is Call:
            if is_call(node, "parameters", 1):
                if (name := named_by(node, "parameters")) is None:
                    everything = create_object(arguments.items())
                    return get(everything, self.expand(node.args[0], arguments, renamed, depth + 1))
                if name not in arguments:
                    raise Problem("ARM204", f"a function reads '{node.args[0]}', which is not one of its parameters")
                return arguments[name]
            if name := named_by(node, "lambdaVariables"):
                return call(node.name, renamed.get(name, node.args[0]))
            if node.name == "lambda" and node.args:  # Its variables would capture those in the caller's arguments.
                fresh = {str(old).lower(): self._fresh(str(old)) for old in node.args[:-1]}
                return call(
                    "lambda", *fresh.values(), self.expand(node.args[-1], arguments, renamed | fresh, depth + 1)
                )
        return map_children(node, lambda child: self.expand(child, arguments, renamed, depth + 1))

    def _called(self, node: Expr, arguments: dict[str, Expr] | None, renamed: dict[str, str], depth: int) -> Expr:
        bindings: list[tuple[str, Expr]] = []
        while type(node) is Call and "." in node.name:  # A loop, because a chain of plain calls may be very long.
            self._spend(depth)
            if node.name.lower() not in self._functions:
                raise Problem("ARM204", f"no function is named '{node.name}'")
            if not (function := self._functions[node.name.lower()]):
                return NULL
            if len(node.args) != len(function.parameters):
                raise Problem(
                    "ARM204", f"'{node.name}' takes {len(function.parameters)} argument(s), not {len(node.args)}"
                )
            values = [self.expand(arg, arguments, renamed, depth + 1) for arg in node.args]
            arguments, renamed = {}, {}
            for name, value in zip(function.parameters, values, strict=True):
                if _needs_binding(value, name.lower(), function, self._cannot_fail):
                    bindings.append((self._fresh(name), value))
                    value = call("lambdaVariables", bindings[-1][0])
                    depth += 3
                arguments[name.lower()] = value
            node = function.body
        result = self.expand(node, arguments, renamed, depth)
        for name, value in reversed(bindings):
            result = bound(name, value, result)
        return result

    def _fresh(self, wanted: str) -> str:
        name = claimed_name(wanted, self._taken)
        if len(self._taken) > ARM_EXPRESSION_LENGTH // len("lambda('x', 1)"):
            raise TooLarge
        return name

    def _spend(self, depth: int) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS or depth > MAX_EXPRESSION_DEPTH:
            raise TooLarge


def _needs_binding(value: Expr, name: str, function: Function, cannot_fail: Callable[[Expr], bool]) -> bool:
    """ARM evaluates an argument exactly once, even if the body skips it. Otherwise that makes no difference."""

    def reads_it(node: Expr) -> bool:
        return is_call(node, "parameters") and named_by(node, "parameters") in (name, None)

    if depth_of(value) > MAX_EXPRESSION_DEPTH or (length := len(unparse(value))) > ARM_EXPRESSION_LENGTH:
        raise TooLarge
    reads = sum(map(reads_it, calls_in(function.body, PARAMETERS)))
    if reads > 1 and (length > _SHORT_ENOUGH_TO_REPEAT or calls_of(value) & _NEW_EACH_TIME):
        return True
    if any(map(reads_it, _always_evaluated(function.body))):
        return False
    return bool(calls_of(value) & (READS | _NEW_EACH_TIME)) or not (
        is_call(value, "lambdaVariables") or cannot_fail(value)
    )


def _always_evaluated(node: Expr, stop_at_functions: bool = False) -> Iterator[Expr]:
    yield node
    name = node.name if type(node) is Call else ""
    if name != "lambda" and not (stop_at_functions and "." in name):
        for child in children(node)[: 1 if name in ("if", "and", "or", "coalesce") else None]:
            yield from _always_evaluated(child, stop_at_functions)


def sharing_repeated_calls(function: Function) -> Function:
    """Rewrites `g(a) .. g(b)` as one `map`, so that a chain of such bodies does not double at each link."""
    body = function.body
    calls = [node for node in _always_evaluated(body, True) if type(node) is Call and "." in node.name]
    for name, times in Counter(node.name.lower() for node in calls).items():
        if times == 1:
            continue
        group = list(dict.fromkeys(node for node in calls if node.name.lower() == name))
        each, results = (fresh_name(wanted, lambda_names(body)) for wanted in ("arguments", "results"))
        one_call = Call(name, tuple(get(call("lambdaVariables", each), at) for at in range(len(group[0].args))))
        rows = call("createArray", *(Call("createArray", node.args) for node in group))
        looked_up = {node: get(call("lambdaVariables", results), at) for at, node in enumerate(group)}
        rest = replace_calls(body, lambda node: looked_up.get(node, node))  # noqa: B023
        body = bound(results, call("map", rows, call("lambda", each, one_call)), rest)
    return function._replace(body=body)
