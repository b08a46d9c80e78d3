"""The parameters, variables and functions of one deployment."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.diagnostics import Path
from armnorm.evaluation.assumptions import Assumptions, ask_for_parameters
from armnorm.evaluation.blueprints import Blueprint, Declared, Program
from armnorm.evaluation.declarations import Type
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed, Rejection, at
from armnorm.evaluation.places import Place
from armnorm.evaluation.planning import is_reading
from armnorm.evaluation.scope import Scope, parsed
from armnorm.evaluation.surroundings import ID_FUNCTIONS, ONLY_AZURE_KNOWS, Target, built_id, describe
from armnorm.evaluation.terms import choice, in_each_branch, is_null, member
from armnorm.evaluation.trace import Record, Risk, Trace
from armnorm.evaluation.values import MISSING, Symbolic, as_secret, bounded, expect, is_op, lookup, origins_in
from armnorm.expressions.nodes import is_call
from armnorm.expressions.syntax import is_expression
from armnorm.template.structure import lower_keys

_STEPS_PER_DEPLOYMENT = 50


class Run:
    """What every level of one evaluation shares."""

    def __init__(self, program: Program, target: Target, assumptions: Assumptions) -> None:
        self.program, self.target, self.assumptions = program, target, assumptions
        self.trace = Trace()
        self.ended: dict[str, Record] = {}


class Invocation(NamedTuple):
    blueprint: Blueprint
    arguments: dict[str, Any]  # as in a parameters file
    place: Place
    record: Record
    link: Any = None  # the address of the template, if it is deployed by link
    shows_arguments: bool = True  # whether `deployment()` has them
    outer_values: tuple[Any, ...] = ()


class Level:
    def __init__(self, run: Run, invocation: Invocation, read: Callable[[str, list[Any]], Any]) -> None:
        self.assumptions, self.trace = run.assumptions, run.trace
        self.scope = Scope(self)
        self._run, self._invocation, self._read = run, invocation, read
        self._blueprint, self._template = invocation.blueprint, invocation.blueprint.template
        self._arguments = lower_keys(invocation.arguments)
        self._values: dict[tuple[str, str], Any] = {}
        self._guids: Counter[str] = Counter()

    def start(self) -> None:
        """ARM evaluates every parameter, variable and assertion, used or not."""
        blueprint = self._blueprint
        self.trace.doubts.update((doubt, doubt) for doubt in blueprint.doubts)
        self.trace.spend(_STEPS_PER_DEPLOYMENT + len(blueprint.parameters))
        for name in self._invocation.arguments:
            if name.lower() not in blueprint.parameters:
                named = f"'{name}', which" if type(name) is str else "a name that"
                raise Failure(f"a value is given for {named} is not a parameter of the template")
        for name in blueprint.parameters:
            self._named("parameters", name)
        for name in blueprint.variables:
            self._named("variables", name)
        self.require(self._template.get("asserts"), self.scope, ("asserts",))

    def require(self, asserts: Any, scope: Scope, path: Path) -> None:
        for name, test in asserts.items() if isinstance(asserts, dict) else ():
            with at(*path, name):
                if not self._passes(scope.value(test)):
                    raise Rejection("the assertion does not hold")

    def call(self, name: str, args: list[Any], scope: Scope) -> Any:
        self.trace.spend(1)
        if name in ("parameters", "variables") and len(args) == 1:
            return self._named(name, args[0])
        place = self._invocation.place
        if name in ID_FUNCTIONS:
            return built_id(name, args, place)
        if name in ("resourcegroup", "subscription", "managementgroup"):
            return describe(name, place, self._run.target)
        if name == "deployment":
            return self._deployment
        if is_reading(name) or name == "resourceinfo":
            self.trace.reads_answered += is_reading(name)
            return self._read(name, args)
        if name in ("newguid", "utcnow"):
            return self._fresh(name, args, scope.default_of)
        if name in ONLY_AZURE_KNOWS:
            return Symbolic(name, *args)
        if name in self._blueprint.functions:
            return self._user_function(name, args, scope)
        if name == "outer.value" and self._invocation.outer_values:
            return member(list(self._invocation.outer_values), args[0])
        if ("." in name and not name.startswith("this.")) or (name == "target" and not self._blueprint.version):
            raise Malformed(f"no function is named '{name}'")
        raise Inconclusive(f"the function {name}() is unknown to armnorm")

    def _fresh(self, name: str, args: list[Any], default_of: str | None) -> Symbolic:
        """Each call of `newGuid()` gives another value."""
        if default_of is None:
            raise Malformed(f"{name}() is allowed only in a parameter's default")
        self._guids[default_of] += name == "newguid"
        which = (default_of, self._guids[default_of]) if name == "newguid" else ()
        return Symbolic(name, *args, identity=(self._invocation.record.id, *which, *args))

    def _named(self, section: str, given: Any) -> Any:
        if isinstance(given, Symbolic):
            ask_for_parameters(given, f"the name given to {section}()")
            raise Inconclusive(f"the name given to {section}() is known only at run time")
        key = section, (given if isinstance(given, str) else expect(given, str)).lower()
        if (value := self._values.get(key, MISSING)) is not MISSING:
            return value
        entry = getattr(self._blueprint, section).get(key[1])
        if not (entry := entry or (section == "variables" and self._loop_named(key[1]))):
            named = "that a secure value names" if origins_in(given) else f"'{key[1]}'"
            raise Failure(f"the {section[:-1]} {named} does not exist")
        if key in self._values:
            raise Malformed(f"a {section[:-1]} refers to itself")
        self._values[key] = MISSING
        try:
            with at(section, entry[0]):
                value = self._parameter(entry) if section == "parameters" else bounded(self._variable(*entry))
        except Failure:
            del self._values[key]  # A branch that may not be taken can be the first to ask.
            raise
        self._values[key] = value
        return value

    def _variable(self, key: str, loop: Any) -> Any:
        written = self._template["variables"][key]  # Below a variable that is an array, `copy` is no loop.
        return self.scope.items_of(loop) if loop else self.scope.value(written, loops=isinstance(written, dict))

    def _loop_named(self, name: str) -> Any:
        """The entry of the variable whose loop computes this name, or None."""
        computed = (entry for key, entry in self._blueprint.variables.items() if entry[1] and is_expression(key))
        return next((entry for entry in computed if self.scope.name_of(entry[1]).lower() == name), None)

    def _supplied(self, name: str, entry: Any) -> Any:
        if is_op(entry, "if"):
            test, then, otherwise = entry.args
            return choice(test, lambda: self._supplied(name, then), lambda: self._supplied(name, otherwise))
        if isinstance(entry, dict) and isinstance(vault := lookup(entry, "reference"), dict):
            return as_secret(Symbolic("keyvault", vault))
        if isinstance(entry, dict) and lookup(entry, "expression") is not MISSING:
            return self.assumptions.settled(Symbolic("external", name, identity=name.lower()))
        return self.assumptions.settled(member(entry, "value", default=None))

    def _parameter(self, declared: Declared) -> Any:
        (name, schema, kind), record = declared, self._invocation.record
        key = ("parameters", name.lower())
        value = supplied = self._supplied(name, self._arguments.get(name.lower(), {}))
        if "defaultValue" in schema:  # Null selects the default.
            value = self._or_default(supplied, self.scope._replace(default_of=name.lower()), schema["defaultValue"])
            if supplied is None:
                record.defaulted.add(key)
        elif supplied is None and not kind.is_nullable:
            if record.parent or name.lower() in self._arguments:
                raise Rejection(f"the parameter '{name}' is given no value")
            value = Symbolic("parameter", name, identity=name.lower())
        if value is not None or not kind.is_nullable:  # `validate` skips a null parameter.
            value = self.checked(value, kind, f"the parameter '{name}'")
            if "defaultValue" not in schema:
                self.require_present(value, kind)
        record.history[key] = value
        if kind.hides(value):
            record.hidden.add(key)
        return value

    def _or_default(self, supplied: Any, scope: Scope, default: Any) -> Any:
        if is_op(supplied, "if"):
            return in_each_branch(supplied, lambda branch: self._or_default(branch, scope, default))
        return choice(self.assumptions.settled(is_null(supplied)), lambda: scope.value(default), lambda: supplied)

    def checked(self, value: Any, declared: Type, where: str) -> Any:
        """`value`, with its secure parts marked, if it fits the type."""
        declared.check(value := declared.marked(bounded(value)), where, self)
        return value

    def require_present(self, value: Any, declared: Type) -> None:
        """A deployment that succeeds had no null here."""
        test = is_null(value)
        if declared.kind and not declared.is_nullable and is_op(test, "equals") and test not in self.assumptions.made:
            self.trace.take(Risk(test, True))
            self.assumptions.limit(test.args[0], "not null", lambda other: other is not None)

    def hold(self, value: Symbolic, declared: Type) -> None:
        self.trace.held.setdefault(value, {})[declared] = None
        if declared.limits:
            self.assumptions.limit(
                value, declared.limits, lambda other: other is None or not declared.broken_limit(other)
            )

    def forbid(self, test: Symbolic, truth: bool) -> None:
        self.trace.take(Risk(test, truth))

    def validate(self, predicate: Any, value: Any) -> bool:
        if not is_expression(predicate) or not is_call(function := parsed(predicate), "lambda", 2):
            raise Malformed("`validate` needs a lambda with one variable")
        try:
            return self._passes(self.scope.as_lambda(function).run(value))
        except Failure:
            return False

    def _passes(self, test: Any) -> bool:
        if isinstance(test, Symbolic):
            self.trace.take(Risk(test, False, is_intended=True))
        return isinstance(test, Symbolic) or bool(expect(test, bool))

    def _user_function(self, name: str, args: list[Any], caller: Scope) -> Any:
        parameters, result, body = self._blueprint.functions[name]
        if len(args) != len(parameters):
            raise Malformed(f"{name}() takes {len(parameters)} argument(s)")
        arguments = {}
        for (key, declared), arg in zip(parameters.items(), args, strict=True):
            declared.check(arg, f"the argument '{key}' of {name}()", self)
            arguments[key] = declared.marked(arg)
        scope = caller._replace(indexes={}, lambdas={}, arguments=arguments)
        return self.checked(scope.value(body), result, f"the result of {name}()")

    @cached_property
    def _deployment(self) -> dict[str, Any]:
        invocation = self._invocation
        about: dict[str, Any] = {
            key: self._template[key] for key in ("contentVersion", "metadata") if key in self._template
        }
        properties: dict[str, Any] = {"templateLink": {"uri": invocation.link}} if invocation.link else {}
        if self._blueprint.version in (None, "1.9-experimental"):
            properties["template"] = {key: Symbolic("template", invocation.record.id, key) for key in self._template}
            properties["template"] |= about
            if invocation.shows_arguments:
                properties["parameters"] = {name: self._as_given(name, e) for name, e in invocation.arguments.items()}
            properties |= {"mode": "Incremental", "provisioningState": "Accepted"}
        else:
            properties["template"] = about
        location = {"location": invocation.record.location} if invocation.place.group == "" else {}
        return {"name": invocation.record.name, **location, "properties": properties}

    def _as_given(self, name: str, entry: Any) -> Any:
        value = self._blueprint.parameters[name.lower()].type.marked(self._supplied(name, entry))
        if isinstance(entry, dict) and lookup(entry, "expression") is not MISSING:
            return {"expression": Symbolic("expression", name)}
        return {} if value is None else {"value": value}
