"""The nullable parameters whose null acts as an ordinary value, as that of `p ?? 'Hot'` acts as 'Hot'."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from armnorm.analysis.fitting import fits
from armnorm.analysis.level import Level
from armnorm.analysis.types import SECURE_TYPES, Schema, Type
from armnorm.expressions.names import PARAMETERS, functions
from armnorm.expressions.nodes import FALSE, TRUE, Call, Expr, call, calls_in, named_by, negate
from armnorm.expressions.values import escape

_EMPTY: dict[str, Expr] = {"string": "", "array": call("createArray"), "object": call("createObject")}
_PLAIN: dict[Expr, Any] = {TRUE: True, FALSE: False, _EMPTY["array"]: [], _EMPTY["object"]: {}}
_FORGIVING = functions("coalesce", "equals", "empty")


def null_defaults(level: Level, declared: Mapping[str, Schema]) -> dict[str, Any]:
    """For those of `declared` that have one, the valid value that no read tells from null."""
    reads: Counter[str | None] = Counter()
    acts_as: dict[str, list[Expr | None]] = defaultdict(list)
    kinds = {name.lower(): each["type"] for name, each in declared.items()}
    for site in level.sites(PARAMETERS) if declared else ():
        for node in calls_in(site.node, PARAMETERS | _FORGIVING):
            if node.name == "parameters":
                reads[named_by(node, "parameters")] += 1
            elif node.args and (name := named_by(node.args[0], "parameters")) in kinds and name:
                acts_as[name].append(_alike_to(node, kinds[name]))
    found = {}
    for name, each in declared.items():
        values = acts_as[name.lower()]
        if not reads[None] and len(values) == reads[name.lower()] and len(set(values)) <= 1:
            value = values[0] if values else FALSE
            value = None if value is None else _PLAIN.get(value, value)
            if each["type"] not in SECURE_TYPES and fits(value, Type(each), null_fits=False):
                found[name] = escape(value) if type(value) is str else value
    return found


def _alike_to(use: Call, kind: str) -> Expr | None:
    """The value for which `use` gives what it gives for null."""
    if use.name == "empty":
        return _EMPTY.get(kind)
    other = use.args[1] if len(use.args) == 2 else None
    return other if use.name == "coalesce" else negate(other) if other and other in (TRUE, FALSE) else None
