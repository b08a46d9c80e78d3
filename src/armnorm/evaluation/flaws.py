"""What is wrong with a template on its face, also in the parts that no parameter set deploys."""

import re
from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics import Path, jmespath_of
from armnorm.evaluation.blueprints import Blueprint, Program
from armnorm.evaluation.differences import Difference, doubt
from armnorm.evaluation.errors import Stop
from armnorm.evaluation.scope import parsed
from armnorm.expressions.nodes import calls_in, named_by
from armnorm.expressions.syntax import is_expression
from armnorm.template.modules import modules_in
from armnorm.template.structure import deployment_properties, is_deployment, resources_in, without

_NEVER_EVALUATED = ("metadata", "comments", "allowedValues")


def new_flaws(before: Program, after: Program) -> Iterator[Difference]:
    """ARM lets some of them pass where it does not deploy, so none is a certain difference."""
    new = dict(_in_program(after))
    old = dict(_in_program(before)) if new else {}
    for message, path in new.items():
        if message not in old:
            yield doubt(f"in the result, at {jmespath_of(path)}: {message}")


def _in_program(program: Program) -> Iterator[tuple[str, Path]]:
    for root in (program.root, *program.linked.values()):
        yield from _in_level(root)


def _in_level(level: Blueprint) -> Iterator[tuple[str, Path]]:
    try:
        yield from ((message, level.source) for message in (*level.doubts, *_in_declarations(level)))
        texts = set(_expressions(without(level.template, "resources", "functions", "definitions")))
        for path, resource in resources_in(level.template):
            yield from ((message, (*level.source, *path)) for message in _in_resource(resource))
            own = without(resource, "resources")
            if isinstance((properties := deployment_properties(resource)).get("template"), dict):
                own["properties"] = without(properties, "template")
            texts.update(_expressions(own))
        yield from ((message, level.source) for text in sorted(texts) for message in _in_expression(text, level))
        for module in modules_in(level.template):
            yield from _in_level(level.module(module.path, module.body))
    except Stop as stop:
        yield stop.message, level.source


def _in_declarations(level: Blueprint) -> Iterator[str]:
    for name, schema, _ in () if level.version else (*level.parameters.values(), *level.outputs.values()):
        if "type" not in schema:
            yield f"'{name}' has no type, which ARM's schema demands"


def _in_resource(resource: dict[str, Any]) -> Iterator[str]:
    if not resource.keys() & {"import", "extension"}:
        yield from (f"a resource has no `{key}`" for key in ("type", "apiVersion", "name") if key not in resource)
    if "scope" not in deployment_properties(resource).get("expressionEvaluationOptions", {"scope": ""}):
        yield "`expressionEvaluationOptions` has no `scope`"
    if is_deployment(resource) and not re.fullmatch(
        r"\[.*\]|\d{4}-\d\d-\d\d(-preview)?", resource.get("apiVersion", "[]")
    ):
        yield "a nested deployment's API version is no date"


def _in_expression(text: str, level: Blueprint) -> Iterator[str]:
    try:
        calls = list(calls_in(parsed(text)))
    except Stop as stop:
        yield stop.message
        return
    for section, declared in (("parameters", level.parameters), ("variables", level.variables)):
        names = {name for node in calls if (name := named_by(node, section)) is not None}
        yield from (f"the {section[:-1]} '{name}' does not exist" for name in sorted(names - declared.keys()))


def _expressions(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), dict):
            pending += (part for key, item in value.items() if key not in _NEVER_EVALUATED for part in (key, item))
        elif isinstance(value, list):
            pending += value
        elif is_expression(value):
            yield value
