"""Adds to a converted module the checks for those arguments that are not proven to fit.

    "lock": {"value": "[parameters('lock')]"}                     ->   nothing, if the caller's type is as narrow
    "lock": {"value": "[tryGet(parameters('any'), 'lock')]"}      ->   the module gains the variable `lockCheck`

The check stands in the module, because an argument may be known only once a resource has been deployed.
"""

from collections.abc import Mapping
from typing import Any

from armnorm.analysis.inference import Inference
from armnorm.analysis.interface import Interface, has_no_plain_type
from armnorm.analysis.known_values import ANYTHING, Known, not_null, one_of, options_of
from armnorm.analysis.level import Level
from armnorm.diagnostics import Problem
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import is_computed, to_expression
from armnorm.rewriting.check_text import inside, literal
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.inferring import inference_of
from armnorm.rewriting.parameter_checks import parameter_tests, with_checks
from armnorm.rewriting.type_checks import as_member
from armnorm.template.modules import modules_in, with_bodies
from armnorm.template.structure import Template


@Transform
def check_module_arguments(level: Level, context: Context) -> Level:
    if not any(module.unchecked for module in context.modules.values()):
        return level
    inference, bodies = inference_of(level, context), {}
    for path, resource, body, _ in modules_in(level.template):
        if not (module := context.modules.get(path)) or not module.unchecked:
            continue
        try:
            tests = {
                name: _tests(name, given, module, body)
                for name, given in _arguments(resource["properties"], module.unchecked, inference).items()
            }
            if (checked := with_checks(body, tests)) is not body:
                bodies[path] = checked
        except Problem as problem:
            context.diagnostics.append(problem.at((*path, "properties", "parameters")))
    return level.with_template(with_bodies(level.template, bodies))


def _arguments(properties: dict[str, Any], unchecked: Mapping[str, str], inference: Inference) -> dict[str, Known]:
    arguments = properties.get("parameters", {})
    if "parametersLink" in properties or type(arguments) is not dict or any(map(is_computed, arguments)):
        return dict.fromkeys(unchecked.values(), ANYTHING)
    return {
        unchecked[name.lower()]: _value_in(inference.of_json(argument, has_loops=True))
        for name, argument in arguments.items()
        if name.lower() in unchecked
    }


def _value_in(argument: Known) -> Known:
    """An argument may be a Key Vault reference instead."""
    values: list[Known] = []
    for option in options_of(argument):
        if type(option) is not dict or not {"value"}.issuperset(map(str.lower, option)):
            return ANYTHING
        values += option.values() or [None]
    return one_of(values)


def _tests(name: str, given: Known, module: Interface, body: Template) -> list[str]:
    assert module.declared
    declared, value = module.declared.parameters[name], f"parameters({literal(name)})"
    has_default = "defaultValue" in declared.written
    if has_no_plain_type(declared):
        given = not_null(given) if has_default else given  # Null selects the default, which is proven to fit.
        return parameter_tests(name, module.declared, given, f"tryGet({value}, 'value')", as_member(declared))
    tests = parameter_tests(name, module.declared, given, value, "fails")
    if tests and declared.is_nullable and not has_default:
        stand_in = unparse(to_expression(body["parameters"][name]["defaultValue"]))[1:-1]
        return inside(f"if(equals({value}, {stand_in}), 'ok', ", tests, ")")
    return tests
