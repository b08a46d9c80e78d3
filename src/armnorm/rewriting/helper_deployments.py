"""The nested deployments that conversion adds where 1.0 has no other way to wait."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from armnorm.analysis.facts import DEPLOYMENT_NAME
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention
from armnorm.analysis.resource_ids import SCHEMAS, scope_of
from armnorm.analysis.secrets import may_echo_secret
from armnorm.diagnostics import Problem
from armnorm.expressions.access import Keys, only_members
from armnorm.expressions.bindings import COPY_INDEX, fresh_name
from armnorm.expressions.names import SECURE_OUTPUTS
from armnorm.expressions.nodes import TRUE, Call, Expr, call, get
from armnorm.expressions.values import to_value
from armnorm.rewriting.quoted_text import with_quoted_text_hoisted
from armnorm.template.structure import DEPLOYMENT_TYPE, Resource, Template

API_VERSION = "2025-04-01"
_NAME_LENGTH = 64 - len("-") - 13  # A deployment's name has 64 characters, and uniqueString() takes 13.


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
            "template": with_quoted_text_hoisted(Level(body)).printed().template,
        },
        "dependsOn": list(dict.fromkeys(depends_on)) or None,
    }
    return {key: value for key, value in helper.items() if value is not None}


def slug(symbol: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", symbol).strip("-") or "resource"


def helper_output(helper: Expr, name: str, *, secure: bool = False) -> Expr:
    """Reads an output of the helper with the symbol `helper`."""
    if secure:
        return get(call(SECURE_OUTPUTS, helper, API_VERSION), name)
    return get(call("reference", helper), "outputs", name, "value")


class Relay:
    """Answers the `reference()` calls to a resource through the outputs of a helper that stands in for it.

    Outputs enter deployment history, so they hold only the members that the readers use, and are secure if
    one of those may be a secret.
    """

    def __init__(self, level: Level, reads: Iterable[Mention]) -> None:
        self._keys: dict[tuple[Expr, ...], list[Keys]] = {}
        self._names: dict[tuple[Expr, ...], str] = {}
        self._secret: set[tuple[Expr, ...]] = set()
        for symbol, use in ((read.target.symbol, read.use) for read in reads if read.use):
            options = use.call.args[1:]
            if options not in self._names:
                self._names[options] = fresh_name("full" if options[1:] else "properties", self._names.values())
            self._keys.setdefault(options, []).append(use.keys)
            if may_echo_secret(level, symbol, use.keys, full=len(options) > 1):
                self._secret.add(options)

    def outputs(self, read: Callable[[tuple[Expr, ...]], Expr]) -> dict[str, Any]:
        """`read` gives the helper's own `reference()` call, from the arguments that followed the symbol."""
        return {
            name: {
                "type": "secureObject" if options in self._secret else "object",
                "value": only_members(read(options), self._keys[options]),
            }
            for options, name in self._names.items()
        }

    def answer(self, read: Call, helper: Expr) -> Expr:
        options = read.args[1:]
        if options not in self._names:
            raise Problem("ARM110", "cannot tell which resource this reads")
        return helper_output(helper, self._names[options], secure=options in self._secret)
