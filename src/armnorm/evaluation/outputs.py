"""The outputs of one deployment."""

from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.blueprints import Blueprint, Declared
from armnorm.evaluation.errors import Rejection, at
from armnorm.evaluation.level import Level
from armnorm.evaluation.planning import PlannedRead, planned_reads
from armnorm.evaluation.scope import Scope
from armnorm.evaluation.terms import choice, in_each_branch, is_null
from armnorm.evaluation.trace import Record
from armnorm.evaluation.values import is_op


def _enabled(blueprint: Blueprint, scope: Scope) -> Iterator[Declared]:
    for output in blueprint.outputs.values():
        with at("outputs", output.name, "condition"):
            is_on = scope.host.assumptions.condition(scope.value(output.schema.get("condition", True)))
        if is_on:
            yield output


def planned_output_reads(blueprint: Blueprint, scope: Scope) -> Iterator[PlannedRead]:
    for name, schema, _ in _enabled(blueprint, scope):
        with at("outputs", name):
            loop = schema.get("copy")
            for inner in scope.for_each(loop, is_outermost=True) if loop else [scope]:
                yield from planned_reads(loop.get("input") if loop else schema.get("value"), inner)


def evaluated_outputs(blueprint: Blueprint, level: Level, record: Record) -> dict[str, dict[str, Any]]:
    outputs = {}
    for name, schema, declared in _enabled(blueprint, level.scope):
        with at("outputs", name):
            loop, scope = schema.get("copy"), level.scope
            value: Any = scope.items_of(loop, is_output=True) if loop else scope.value(schema.get("value"))
            if is_op(value, "if") and declared.kind and not declared.is_nullable:
                value = in_each_branch(value, _not_null)
            value = level.checked(value, declared, f"the output '{name}'")
            level.require_present(value, declared)
        outputs[name] = {
            "type": "Secure" * declared.is_secure + (declared.kind or "object").title(),
            "value": value,
            "nullable": declared.is_nullable,
        }
        record.history["outputs", name.lower()] = value
        if declared.hides(value):
            record.hidden.add(("outputs", name.lower()))
    return outputs


def _not_null(value: Any) -> Any:
    if value is None:
        raise Rejection("the output is null")
    return value


def shown_outputs(record: Record) -> dict[str, Any]:
    """As `reference()` returns them: a null or secure output has a type, but no value."""

    def shown(name: str, output: dict[str, Any]) -> Any:
        typed, value = {"type": output["type"]}, output["value"]
        has_none = ("outputs", name.lower()) in record.hidden or (
            is_null(value) if output["nullable"] else value is None
        )
        return choice(has_none, lambda: typed, lambda: typed | {"value": value})

    return {name: shown(name, output) for name, output in (record.outputs or {}).items()}
