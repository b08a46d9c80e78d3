"""The parameters, variables and functions of one deployment."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.declarations import BOUNDS, Declarations, broken_bound
from armnorm.evaluation.errors import Failure, Inconclusive
from armnorm.evaluation.graph import at
from armnorm.evaluation.places import Place
from armnorm.evaluation.planning import is_reading
from armnorm.evaluation.scope import Scope, is_property_loop
from armnorm.evaluation.surroundings import ID_FUNCTIONS, ONLY_AZURE_KNOWS, Target, built_id, describe
from armnorm.evaluation.terms import choice, is_null, is_op, member
from armnorm.evaluation.trace import Record, Trace
from armnorm.evaluation.values import MISSING, Symbolic, as_secret, bounded, expect, lookup, origins_in
from armnorm.template.structure import Template, lower_keys

_STEPS_PER_DEPLOYMENT = 50
_TYPE_KEYS_OF_2_0 = {"nullable", "$ref", "properties", "items", "additionalProperties", "prefixItems", "discriminator"}


class Run:
    """What every level of one evaluation shares."""

    def __init__(self, target: Target, assumptions: Assumptions) -> None:
        self.target, self.assumptions = target, assumptions
        self.trace = Trace()


class Invocation(NamedTuple):
    """`arguments` are as in a parameters file. `location` is that of a deployment outside a resource group."""

    template: Template
    arguments: dict[str, Any]
    place: Place
    record: Record
    location: Any


class Level:
    def __init__(self, run: Run, invocation: Invocation, read: Callable[[str, list[Any]], Any]) -> None:
        self.assumptions, self.trace = run.assumptions, run.trace
        self.scope = Scope(self)
        self.declarations = Declarations(invocation.template)
        self._run, self._invocation, self._read = run, invocation, read
        self._template = template = invocation.template
        self._arguments = lower_keys(invocation.arguments)
        self._values: dict[tuple[str, str], Any] = {}
        self._names = {
            section: {name.lower(): name for name in template.get(section, ())}
            for section in ("parameters", "variables")
        }
        self._variable_loops: dict[str, Any] = {}
        if (key := self._names["variables"].get("copy")) and is_property_loop(key, template["variables"][key]):
            self._variable_loops = {str(lookup(loop, "name")).lower(): loop for loop in template["variables"][key]}
            del self._names["variables"]["copy"]
            self._names["variables"] |= dict.fromkeys(self._variable_loops, key)
        self._functions = {
            f"{namespace['namespace']}.{name}".lower(): function
            for namespace in template.get("functions", ())
            for name, function in namespace["members"].items()
        }

    def start(self) -> None:
        """ARM evaluates every parameter and variable, used or not."""
        self.trace.spend(_STEPS_PER_DEPLOYMENT)
        for section in ("parameters", "variables", "outputs"):
            if len(self._names.get(section) or self._template.get(section) or ()) > ARM_SECTION_ENTRIES[section]:
                raise Failure(f"the template has more than {ARM_SECTION_ENTRIES[section]} {section}")
        for name in self._arguments.keys() - self._names["parameters"]:
            raise Failure(f"a value is given for '{name}', which is not a parameter of the template")
        if "languageVersion" not in self._template:
            for section in ("parameters", "outputs"):
                for name, declared in self._template.get(section, {}).items():
                    if "type" not in declared or declared.keys() & _TYPE_KEYS_OF_2_0:
                        with at(section, name):
                            raise Failure("this declaration needs a `languageVersion`")
        for section, names in self._names.items():
            for name in names:
                self._named(section, name)

    def call(self, name: str, args: list[Any], scope: Scope) -> Any:
        self.trace.spend(1)
        place = self._invocation.place
        if name in ("parameters", "variables") and len(args) == 1:
            if isinstance(args[0], Symbolic):
                raise Inconclusive(f"the name given to {name}() is known only at run time")
            if origins_in(args[0]) and expect(args[0], str).lower() not in self._names[name]:
                raise Failure(f"{name}() is given a secure value that names nothing")
            return self._named(name, expect(args[0], str).lower())
        if name in ID_FUNCTIONS:
            return built_id(name, args, place)
        if name in ("resourcegroup", "subscription", "managementgroup"):
            return describe(name, place, self._run.target)
        if name == "deployment":
            return self._deployment
        if is_reading(name) or name == "resourceinfo":
            return self._read(name, args)
        if name in ("newguid", "utcnow"):
            if scope.default_of is None:
                raise Failure(f"{name}() is allowed only in a parameter's default")
            return Symbolic(name, *args, identity=(self._invocation.record.id, scope.default_of, *args))
        if name in ONLY_AZURE_KNOWS:
            return Symbolic(name, *args)
        if name in self._functions:
            return self._user_function(name, args)
        if "." in name and not name.startswith("this."):
            raise Failure(f"no function is named '{name}'")
        raise Inconclusive(f"the function {name}() is unknown to armnorm")

    def _named(self, section: str, name: str) -> Any:
        value = self._values.get((section, name), MISSING)
        if value is MISSING:
            if name not in self._names[section] or (section, name) in self._values:
                fault = "refers to itself" if name in self._names[section] else "does not exist"
                raise Failure(f"the {section[:-1]} '{name}' {fault}")
            self._values[section, name] = MISSING
            with at(section, spelled := self._names[section][name]):
                value = self._values[section, name] = (
                    self._parameter(spelled) if section == "parameters" else bounded(self._variable(name))
                )
        return value

    def _variable(self, name: str) -> Any:
        if loop := self._variable_loops.get(name):
            return self.scope.items_of(loop)
        return self.scope.value(self._template["variables"][self._names["variables"][name]], loops=True)

    def _supplied(self, name: str) -> Any:
        return self._supplied_by(self._arguments.get(name.lower(), {}))

    def _supplied_by(self, entry: Any) -> Any:
        if is_op(entry, "if"):
            return choice(
                entry.args[0], lambda: self._supplied_by(entry.args[1]), lambda: self._supplied_by(entry.args[2])
            )
        if isinstance(entry, dict) and isinstance(vault := lookup(entry, "reference"), dict):
            return as_secret(Symbolic("keyvault", vault))
        return self.assumptions.settled(member(entry, "value", default=None))

    def _parameter(self, name: str) -> Any:
        schema, record = self._template["parameters"][name], self._invocation.record
        supplied = self._supplied(name)
        value = supplied
        if "defaultValue" in schema:  # Null selects the default.
            default = self.scope._replace(default_of=name.lower())
            value = choice(
                self.assumptions.settled(is_null(supplied)),
                lambda: default.value(schema["defaultValue"]),
                lambda: supplied,
            )
        elif supplied is None and not self.declarations.resolved(schema).get("nullable"):
            if record.parent:
                raise Failure(f"the parameter '{name}' is given no value")
            value = Symbolic("parameter", name, identity=name.lower())
            record.omitted.add(name.lower())
        value = self.declarations.checked(bounded(value), schema, f"the parameter '{name}'")
        declared = self.declarations.resolved(schema)
        if isinstance(value, Symbolic) and (bounds := {key: declared[key] for key in declared.keys() & BOUNDS}):
            self.assumptions.limit(
                value, repr(sorted(bounds.items())), lambda other: other is None or not broken_bound(other, bounds)
            )
        record.history["parameters", name.lower()] = value
        if supplied is None and "defaultValue" in schema:
            record.defaulted.add(("parameters", name.lower()))
        if self.declarations.is_hidden(schema):
            record.hidden.add(("parameters", name.lower()))
        return value

    def _user_function(self, name: str, args: list[Any]) -> Any:
        function = self._functions[name]
        if len(args) != len(function["parameters"]):
            raise Failure(f"{name}() takes {len(function['parameters'])} argument(s)")
        arguments = {parameter["name"]: arg for parameter, arg in zip(function["parameters"], args, strict=True)}
        return Scope(self, arguments=arguments).value(function["output"].get("value"))

    @cached_property
    def _deployment(self) -> dict[str, Any]:
        invocation = self._invocation
        properties: dict[str, Any] = {"template": {"contentVersion": self._template.get("contentVersion")}}
        if self._template.get("languageVersion", "1.9-experimental") == "1.9-experimental":
            secure = {
                name
                for name, spelled in self._names["parameters"].items()
                if self.declarations.is_hidden(self._template["parameters"][spelled])
            }
            given = {name: self._supplied(name) for name in invocation.arguments}
            properties = {
                "template": Symbolic("template", invocation.record.id, known=properties["template"]),
                "parameters": {
                    name: {} if value is None else {"value": as_secret(value) if name.lower() in secure else value}
                    for name, value in given.items()
                },
                "mode": "Incremental",
                "provisioningState": "Accepted",
            }
        location = {"location": invocation.location} if invocation.place.group == "" else {}
        return {"name": invocation.record.name, **location, "properties": properties}
