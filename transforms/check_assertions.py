"""Turns each `assert` into a check.

    "asserts": {"small": "[less(parameters('n'), 9)]"}
      ->   "smallCheck": "[if(equals(less(parameters('n'), 9), true()), true(), fail('the assertion small ..'))]"

A resource's own assertions join its condition, since they count only where it is deployed.
"""

from typing import Any

from armnorm.analysis.facts import condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.reads import has_read
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.nodes import TRUE, Expr, all_in_turn, call
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression
from armnorm.rewriting.check_text import in_message
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.parameter_checks import with_checks
from armnorm.template.structure import resources_in, with_value, without


@Transform
def check_assertions(level: Level, context: Context) -> Level:
    template = level.template
    for path, resource in reversed([each for each in resources_in(template) if "asserts" in each[1]]):
        tests = _tests(resource["asserts"], (*path, "asserts"), context)
        rest = without(resource, "asserts")
        template = with_value(
            template, path, rest | {"condition": all_in_turn(condition_of(rest), *tests.values())} if tests else rest
        )
    if "asserts" in template:
        tests = _tests(template["asserts"], ("asserts",), context)
        template = without(template, "asserts")
        try:
            template = with_checks(template, {name: [unparse(test)[1:-1]] for name, test in tests.items()})
        except Problem as problem:
            context.diagnostics.append(problem.at(("asserts",)))
    return level.with_template(template)


def _tests(assertions: Any, path: Path, context: Context) -> dict[str, Expr]:
    if "no-checks" in context.allow or not assertions:
        return {}
    if type(assertions) is not dict:
        context.report("ARM004", "expected an object", path)
        return {}
    tests: dict[str, Expr] = {}
    for name, written in assertions.items():
        try:
            if has_read(holds := to_expression(written)):
                raise Problem("ARM105", f"the assertion '{name}' reads a resource, which a 1.0 condition cannot")
            failure = call("fail", f"the assertion {in_message(name)} does not hold")
            tests[name] = call("if", call("equals", holds, TRUE), TRUE, failure)
        except Problem as problem:
            context.diagnostics.append(problem.at((*path, name)))
    return tests
