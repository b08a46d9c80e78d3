"""The outputs of one deployment."""

from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.graph import at
from armnorm.evaluation.level import Level
from armnorm.evaluation.planning import PlannedRead, planned_reads
from armnorm.evaluation.scope import Scope
from armnorm.evaluation.terms import choice, in_each_branch, is_null, is_op
from armnorm.evaluation.trace import Record
from armnorm.evaluation.values import bounded
from armnorm.template.structure import Template

_TYPE_NAMES = {"securestring": "SecureString", "secureobject": "SecureObject", "": "Object"}


def _enabled(template: Template, scope: Scope) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, output in template.get("outputs", {}).items():
        with at("outputs", name, "condition"):
            is_on = scope.host.assumptions.truth(scope.value(output.get("condition", True)), "a condition")
        if is_on:
            yield name, output


def planned_output_reads(template: Template, scope: Scope) -> Iterator[PlannedRead]:
    for name, output in _enabled(template, scope):
        with at("outputs", name):
            for inner in scope.for_each(output["copy"], is_outermost=True) if "copy" in output else [scope]:
                yield from planned_reads(
                    output["copy"].get("input") if "copy" in output else output.get("value"), inner
                )


def evaluated_outputs(template: Template, level: Level, record: Record) -> dict[str, dict[str, Any]]:
    outputs = {}
    for name, output in _enabled(template, level.scope):
        with at("outputs", name):
            value: Any
            if loop := output.get("copy"):
                value = [scope.value(loop.get("input")) for scope in level.scope.for_each(loop, is_outermost=True)]
            else:
                value = level.scope.value(output.get("value"))
            declared = level.declarations.resolved(output)
            if is_op(value, "if") and declared["type"] and not declared.get("nullable"):
                value = in_each_branch(value, _not_null)
            value = level.declarations.checked(bounded(value), output, f"the output '{name}'")
        outputs[name] = {
            "type": _TYPE_NAMES.get(declared["type"], declared["type"].title()),
            "value": value,
            "nullable": bool(declared.get("nullable")),
        }
        record.history["outputs", name.lower()] = value
        if level.declarations.is_hidden(output):
            record.hidden.add(("outputs", name.lower()))
    return outputs


def _not_null(value: Any) -> Any:
    if value is None:
        raise Failure("the output is null")
    return value


def shown_outputs(outputs: dict[str, dict[str, Any]], record: Record) -> dict[str, Any]:
    """As `reference()` returns them: a null or secure output has a type, but no value."""

    def shown(name: str, output: dict[str, Any]) -> Any:
        typed, value = {"type": output["type"]}, output["value"]
        has_none = ("outputs", name.lower()) in record.hidden or (
            is_null(value) if output["nullable"] else value is None
        )
        return choice(has_none, lambda: typed, lambda: typed | {"value": value})

    return {name: shown(name, output) for name, output in outputs.items()}
