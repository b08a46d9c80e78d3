"""The variables that check parameters. ARM evaluates every variable before its level deploys anything."""

from collections.abc import Mapping
from typing import Any

from armnorm.analysis.interface import has_no_plain_type
from armnorm.analysis.known_values import SOME, Known, kind_of, not_null, one_of
from armnorm.analysis.types import BOUNDS, MEMBER_CHECKS, UNBOUNDED, Type, Types
from armnorm.diagnostics import Problem
from armnorm.diagnostics.limits import ARM_EXPRESSION_LENGTH, ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import claimed_name
from armnorm.expressions.names import VARIABLES
from armnorm.expressions.nodes import call, calls_of
from armnorm.expressions.syntax import parse, unparse
from armnorm.expressions.values import to_expression
from armnorm.rewriting.check_text import Place, in_message
from armnorm.rewriting.type_checks import Null, tests_of
from armnorm.template.structure import Template, variables_of, with_variables

_LOST = frozenset({*MEMBER_CHECKS, "validate"})


def loses_checks(declared: Type) -> bool:
    """Whether a parameter's 1.0 declaration takes more than its type does."""
    keys = declared.schema.keys()
    is_widened = declared.is_nullable and not keys.isdisjoint(BOUNDS)
    return is_widened or not keys.isdisjoint(_LOST) or has_no_plain_type(declared)


def parameter_tests(name: str, types: Types, given: Known, value: str, null: Null) -> list[str]:
    """What 1.0 no longer checks of a parameter that is `given` some value, and is read as `value`."""
    declared = types.parameters[name]
    is_public = not declared.holds_secret
    if not has_no_plain_type(declared):  # Otherwise it is in a box, which takes anything.
        rules = declared.rules
        given = one_of([each if kind_of(each) else SOME[str(rules.kind)] for each in not_null(given).options])
        if declared.is_nullable:
            declared = declared.with_rules(rules._replace(allowed=None))
        else:
            declared = declared.with_rules(rules._replace(allowed=None, magnitude=UNBOUNDED, length=UNBOUNDED))
    return tests_of(given, declared, Place(value, in_message(name)), null, is_public=is_public)


def with_checks(template: Template, tests: Mapping[str, list[str]]) -> Template:
    """Adds a variable for each name that has tests. Near ARM's limit they share one, and at it they join others."""
    if not (tests := {name: each for name, each in tests.items() if each}):
        return template
    taken = set(variables_of(template))
    room = ARM_SECTION_ENTRIES["variables"] - len(taken)
    if room == 0:
        return template | {"variables": _joined(template, tests)}
    checks: dict[str, Any] = {
        f"{name}Check": [f"[{test}]" for test in each] if each[1:] else f"[{each[0]}]" for name, each in tests.items()
    }
    if len(checks) > room:
        checks = {"checks": list(checks.values())}
    return with_variables(template, {claimed_name(wanted, taken): value for wanted, value in checks.items()})


def _joined(template: Template, tests: Mapping[str, list[str]]) -> dict[str, Any]:
    """The variables, of which one for each name runs its tests before it yields what it did."""
    variables = dict(template["variables"])
    hosts = (name for name, value in variables.items() if type(value) not in (dict, list))
    for name, each in tests.items():
        nodes, host = [parse(f"[{test}]") for test in each], next(hosts, None)
        joined = call("last", call("createArray", *nodes, to_expression(variables.get(host))))
        # The host must not come to read itself: through a test, or a default that calls a function, which reads it.
        may_be_circular = "functions" in template or any(calls_of(node) & VARIABLES for node in nodes)
        if host is None or may_be_circular or len(text := unparse(joined)) > ARM_EXPRESSION_LENGTH:
            raise Problem("ARM105", f"the check of {in_message(name)} needs a variable, and ARM allows no more")
        variables[host] = text
    return variables
