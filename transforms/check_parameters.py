"""Keeps the checks on parameters that erasing their types would lose.

    "tags": {"type": "array", "items": {"type": "string"}}
      ->   "tagsCheck": "[map(parameters('tags'), lambda('item', if(.., 'ok', fail('tags[*] must be a string'))))]"

A module that is written in place leaves that to `check_module_arguments`, since its caller can often prove it.
"""

from armnorm.analysis.fitting import fits
from armnorm.analysis.known_values import ANYTHING
from armnorm.analysis.level import Level
from armnorm.analysis.types import Type
from armnorm.diagnostics import Problem
from armnorm.rewriting.check_text import literal
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.inferring import inference_of
from armnorm.rewriting.parameter_checks import loses_checks, parameter_tests, with_checks
from armnorm.rewriting.type_checks import as_member


@Transform
def check_parameters(level: Level, context: Context) -> Level:
    if "no-checks" in context.allow:
        return level
    types, inference = level.types, inference_of(level, context)

    def can_be_left_to_caller(declared: Type) -> bool:
        """The caller adds its checks to finished 1.0, where nothing is inlined or decoded for it any more."""
        if not context.is_nested or declared.holds_validator or declared.kind == "securestring":
            return False
        return "defaultValue" not in declared.written or fits(
            inference.of_json(declared.written["defaultValue"]), declared
        )

    tests, left = {}, {}
    for name, declared in types.parameters.items():
        if not loses_checks(declared):
            continue
        if can_be_left_to_caller(declared):
            left[name.lower()] = name
            continue
        try:
            tests[name] = parameter_tests(name, types, ANYTHING, f"parameters({literal(name)})", as_member(declared))
        except Problem as problem:
            context.diagnostics.append(problem.at(("parameters", name)))
    try:
        level = level.with_template(with_checks(level.template, tests))
    except Problem as problem:
        context.diagnostics.append(problem.at(("variables",)))
    return level.with_interface(level.interface._replace(declared=types, unchecked=left))
