"""The nested deployments that conversion adds where 1.0 has no other way to wait."""

import re
from collections.abc import Iterable
from typing import Any

from armnorm.analysis.facts import DEPLOYMENT_NAME
from armnorm.analysis.level import Level
from armnorm.analysis.resource_ids import SCHEMAS, scope_of
from armnorm.analysis.types import SECURE_TYPES
from armnorm.diagnostics.limits import ARM_DEPLOYMENT_NAME_LENGTH
from armnorm.expressions.bindings import COPY_INDEX
from armnorm.expressions.names import SECURE_OUTPUTS
from armnorm.expressions.nodes import TRUE, Expr, call, get
from armnorm.expressions.values import to_value
from armnorm.rewriting.context import Context
from armnorm.rewriting.parameter_reads import read_through_variables
from armnorm.rewriting.quoted_text import with_quoted_text_hoisted
from armnorm.template.structure import DEPLOYMENT_TYPE, Resource, Template

API_VERSION = "2025-04-01"
_NAME_LENGTH = ARM_DEPLOYMENT_NAME_LENGTH - len("-") - 13  # uniqueString() takes 13 characters.


def helper_deployment(
    parent: Template,
    verb: str,
    subject: str,
    comment: str,
    arguments: dict[str, tuple[str, Any]],
    *,
    resources: Iterable[Resource] = (),
    outputs: dict[str, Any] | None = None,
    condition: Expr = TRUE,
    copy: dict[str, Any] | None = None,
    depends_on: Iterable[Any] = (),
) -> Resource:
    """`arguments` maps each parameter of the helper to its type and its value in the parent."""
    label = f"{verb}-{slug(subject)}"[:_NAME_LENGTH]
    identity = call(
        "uniqueString", DEPLOYMENT_NAME, f"{verb} {subject}", *([call("string", COPY_INDEX)] if copy else [])
    )
    body = {
        "$schema": parent.get("$schema", SCHEMAS["resourceGroup"]),
        "contentVersion": "1.0.0.0",
        "parameters": {name: {"type": kind} for name, (kind, _) in arguments.items()},
        "resources": list(resources),
        "outputs": outputs,
    }
    body = {key: value for key, value in body.items() if value or key == "resources"}
    helper = {
        "comments": comment,
        "copy": copy,
        "condition": None if condition == TRUE else to_value(condition),
        "type": DEPLOYMENT_TYPE,
        "apiVersion": API_VERSION,
        "name": call("format", label + "-{0}", identity),
        "location": None if scope_of(parent) == "resourceGroup" else "[deployment().location]",
        "properties": {
            "expressionEvaluationOptions": {"scope": "inner"},
            "mode": "Incremental",
            "parameters": {name: {"value": value} for name, (_, value) in arguments.items()},
            "template": _finished(body),
        },
        "dependsOn": list(dict.fromkeys(depends_on)) or None,
    }
    return {key: value for key, value in helper.items() if value is not None}


def empty_loop(parent: Template, symbol: str) -> Resource:
    """An entry of `dependsOn` cannot be empty. A loop without items is what comes closest."""
    comment = "Deploys nothing. A `dependsOn` names this where it has nothing to wait for."
    return helper_deployment(parent, "start", symbol, comment, {}, copy={"name": symbol, "count": 0})


def _finished(body: Template) -> Template:
    """arm-ttk blocks an output that names a secure parameter, so the outputs read those through variables."""
    declared = body.get("parameters", {}).items()
    secure: dict[str, Expr] = {
        name: call("parameters", name) for name, each in declared if each["type"] in SECURE_TYPES
    }
    level = read_through_variables(Level(body), Context(), secure, "Value", ("outputs",))
    return with_quoted_text_hoisted(level).printed().template


def slug(symbol: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", symbol).strip("-") or "resource"


def helper_output(helper: Expr, name: str, *, secure: bool = False) -> Expr:
    """Reads an output of the helper with the symbol `helper`."""
    if secure:
        return get(call(SECURE_OUTPUTS, helper, API_VERSION), name)
    return get(call("reference", helper), "outputs", name, "value")
