"""One level as one call sees it: what its parameters, its variables and its deployment are known to hold."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

from armnorm.analysis.facts import ID_FUNCTIONS
from armnorm.analysis.level import Level
from armnorm.analysis.partial.fitting import as_declared, fits
from armnorm.analysis.partial.outcomes import ASKS, RISKY, SAFE, Outcome
from armnorm.analysis.partial.values import (
    ANYTHING,
    OBJECT,
    ONLY,
    REPORTED,
    STRING,
    Open,
    carried,
    either,
    is_among,
    kinds_of,
    of_type,
    unless_null,
)
from armnorm.analysis.resource_ids import scope_of
from armnorm.analysis.symbols import Symbols
from armnorm.analysis.types import Type
from armnorm.expressions.names import READS, SECURE_OUTPUTS, function_bit
from armnorm.expressions.nodes import Call, named_by
from armnorm.functions import Failure, Undecided, apply
from armnorm.rewriting.folding import Folder
from armnorm.rewriting.folding_json import FoldedJson, fold_json, fold_loop, loops_in
from armnorm.template.structure import lower_keys


class Argument(NamedTuple):
    """`is_safe` says that nothing is lost if it is not evaluated."""

    value: Any
    is_safe: bool


# What a parameter gets before its type is checked, whether nothing can fail up to then, and that type.
Given: TypeAlias = tuple[Any, bool, Type]


def _having(**members: Any) -> Open:
    return Open(ONLY[dict], members=lower_keys(members))


_IN_SUBSCRIPTION = ("resourceGroup", "subscription")
_ANYWHERE = (*_IN_SUBSCRIPTION, "managementGroup", "tenant")
_SUFFIXES = _having(**dict.fromkeys(("storage", "keyvaultDns", "sqlServerHostname"), STRING))
# What each function without arguments gives, and the scopes in which it cannot fail.
_CONTEXT: dict[str, tuple[Any, tuple[str, ...]]] = {
    "resourceGroup": (_having(id=STRING, name=STRING, location=STRING), ("resourceGroup",)),
    "subscription": (_having(id=STRING, subscriptionId=STRING, tenantId=STRING), _IN_SUBSCRIPTION),
    "managementGroup": (_having(id=STRING, name=STRING), ("managementGroup",)),
    "tenant": (_having(tenantId=STRING), _ANYWHERE),
    "deployment": (_having(name=STRING), _ANYWHERE),
    "environment": (_having(name=STRING, resourceManager=STRING, suffixes=_SUFFIXES), _ANYWHERE),
    "newGuid": (STRING, _ANYWHERE),
    "utcNow": (STRING, _ANYWHERE),
}
_LEFT_OUT, _UNKNOWN = Argument(None, True), Argument(ANYTHING, False)


class Specialization:
    """`arguments` is by lower-case name, or None where any may come. `module_at` finds a module by its symbol."""

    def __init__(
        self, level: Level, arguments: Mapping[str, Argument] | None, module_at: Callable[[str], Level | None]
    ) -> None:
        self.arguments = arguments
        self.folder, self.types = Folder(self), level.types
        self._level, self._module_at = level, module_at
        self._scope = scope_of(level.template)
        self._declared = {name.lower(): declared for name, declared in level.types.parameters.items()}
        self._given: dict[str, Given] = {}
        self._parameters: dict[str, Any] = {}
        self._variables: dict[str, FoldedJson] = {}

    @cached_property
    def definitions(self) -> dict[str, tuple[Any, bool]]:
        """Each variable by lower-case name: what defines it, and whether that is a loop."""
        variables = self._level.template.get("variables", {})
        found: dict[str, tuple[Any, bool]] = {}
        for name, written in variables.items():
            loops = loops_in(variables, written) if name.lower() == "copy" and type(written) is list else []
            found |= {loop["name"].lower(): (loop, True) for loop in loops} or {name.lower(): (written, False)}
        return found

    @cached_property
    def _symbols(self) -> Symbols:
        return self._level.symbols

    def given(self, name: str) -> Given:
        if name not in self._given:
            declared = self._declared[name]
            value, is_safe = _UNKNOWN if self.arguments is None else self.arguments.get(name, _LEFT_OUT)
            # Null selects the default, as does an argument that is left out.
            if self.arguments is not None and "defaultValue" in declared.schema and NoneType in kinds_of(value):
                self._given[name] = ANYTHING, False, declared  # as a default that reads itself finds it
                _, default, risk = fold_json(declared.schema["defaultValue"], self.folder)
                is_own = "defaultValue" in declared.written
                default = carried(default) if is_own else ANYTHING
                value = default if value is None else either([*unless_null(value), default])
                is_safe = is_safe and is_own and risk == SAFE
            self._given[name] = value, is_safe, declared
        return self._given[name]

    def is_no_check(self, parameter: str) -> bool:
        """Declaring the parameter and passing it its argument can never fail."""
        value, is_safe, declared = self.given(parameter)
        return is_safe and fits(value, declared)

    def variable(self, name: str) -> FoldedJson:
        if name not in self._variables:
            written, is_loop = self.definitions[name]
            self._variables[name] = FoldedJson(written, _CIRCULAR, RISKY)
            if is_loop:
                folded = fold_loop(written, self.folder)
            elif name == "copy" or name[:1] == "[":
                folded = FoldedJson(written, ANYTHING, RISKY)
            else:
                folded = fold_json(written, self.folder, name, has_loops=type(written) is dict)
            self._variables[name] = FoldedJson(folded.written, carried(folded.value), folded.risk)
        return self._variables[name]

    def answer(self, node: Call, args: list[Any]) -> Outcome:
        """Parameters and variables are evaluated whether they are read or not, so reading one is safe."""
        if (name := named_by(node, "parameters")) in self._declared:
            if name not in self._parameters:
                value, _, declared = self.given(name)
                self._parameters[name] = as_declared(value, declared)
            return self._parameters[name], SAFE
        if (name := named_by(node, "variables")) in self.definitions:
            value = self.variable(name).value
            return (ANYTHING, RISKY) if value is _CIRCULAR else (value, SAFE)
        if node.name in _CONTEXT:
            value, scopes = _CONTEXT[node.name]
            if not args:
                return value, SAFE if self._scope in scopes else RISKY
            return (STRING, SAFE if args in (["u"], ["d"]) else RISKY) if node.name == "utcNow" else (OBJECT, RISKY)
        if node.name.endswith("ResourceId") or node.name == "resourceId":
            return STRING, self._risk_of_id(node.name, args)
        if function_bit(node.name) & READS:
            return self._read(node), ASKS
        return ANYTHING, RISKY

    def _risk_of_id(self, function: str, args: list[Any]) -> int:
        """A name that holds a slash fails, so the id of an unknown name is safe only if a resource has that id."""
        if function not in ID_FUNCTIONS or not all(is_among(arg, ONLY[str]) for arg in args):
            return RISKY
        if function == "extensionResourceId" or not all(type(arg) is str for arg in args):
            return ASKS
        try:
            apply("tenantresourceid", args)
        except (Failure, Undecided):
            return ASKS
        return SAFE if function == "tenantResourceId" or self._scope in _IN_SUBSCRIPTION else ASKS

    def _read(self, node: Call) -> Any:
        """A module's outputs have the types that it declares."""
        is_plain = node.name == SECURE_OUTPUTS or (node.name == "reference" and len(node.args) == 1)
        target = self._symbols.find(node.args[0]) if is_plain and self._level.is_symbolic else None
        if not target or not (module := self._module_at(target.symbol)):
            return REPORTED
        outputs = {}
        for name, declared in module.types.outputs.items():
            if "condition" not in declared.written:
                is_certain = declared.kind and not declared.is_nullable
                is_shown = node.name == SECURE_OUTPUTS or not declared.holds_secret
                value = of_type(declared) if is_certain and is_shown else REPORTED
                outputs[name] = value if node.name == SECURE_OUTPUTS else _having(value=value)
        return _having(**outputs) if node.name == SECURE_OUTPUTS else _having(outputs=_having(**outputs))


_CIRCULAR = object()
