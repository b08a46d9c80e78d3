"""The possible values of one template level's expressions, for one call of that level."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from armnorm.diagnostics import Problem
from armnorm.expressions.nodes import Access, Call, Expr
from armnorm.expressions.syntax import is_expression, parse
from armnorm.marketplace.contents.built_ins import literal, result_of
from armnorm.marketplace.contents.values import (
    HOLE,
    NULL,
    OWN_NAME,
    ROOT,
    UNKNOWN,
    Doubt,
    Value,
    doubted,
    either,
    is_located,
    items_of,
    member,
    text,
    texts_of,
    without_null,
)
from armnorm.template.structure import Template, functions_in, lower_keys, property_loops, variables_of

_MAX_STEPS = 2_000_000

_Names = Mapping[str, Value]
# Stands for the outputs of a level's deployments, which are worked out only when one of them is named.
_OUTPUTS, _SECURE_OUTPUTS = text(HOLE + "\3"), text(HOLE + "\4")
_STATE: Value = ({"outputs": _OUTPUTS, "properties": ({"outputs": _OUTPUTS},)},)
_SAS_TOKEN = re.compile(r"sas_?(token|key)?$", re.IGNORECASE)


class Steps:
    """The work on one package. Calls of templates and of functions can multiply without end."""

    def __init__(self) -> None:
        self._taken = 0

    def take(self, steps: int) -> None:
        self._taken += steps
        if self._taken > _MAX_STEPS:
            raise Problem("ARM005", f"following the package's links takes more than {_MAX_STEPS:,} steps")


class Scope:
    """`folder` is the package folder of the level's file. `arguments` is None for the main template."""

    def __init__(self, level: Template, folder: str, arguments: Callable[[str], Value] | None, steps: Steps) -> None:
        self.level, self.folder, self.steps = level, folder, steps
        self.called: Callable[[], Iterable[Scope]] = tuple
        self._arguments = arguments
        self._parameters = lower_keys(level.get("parameters"))
        self._variables = variables_of(level)
        self._known: dict[tuple[str, str], Value] = {}
        self._functions = {name: function for name, _, function in functions_in(level)}

    def value(self, data: Any, names: _Names | None = None) -> Value:
        """Of JSON that may hold expressions and property loops."""
        if type(data) is list:
            return ([self.value(item, names) for item in data],)
        if type(data) is dict:
            members = {
                HOLE if is_expression(key) else key.lower(): self.value(inner, names) for key, inner in data.items()
            }
            for loop in property_loops(data):
                members.pop("copy", None)
                members[loop["name"].lower()] = ([self.value(loop.get("input"), names)],)
            return (members,)
        if not is_expression(data):
            return literal(data)
        node: Expr = HOLE
        with suppress(Problem):  # Conversion and certification report a malformed expression.
            node = parse(data)
        return self._evaluate(node, names or {})

    def parameter(self, name: str) -> Value:
        return self._once("parameters", name, lambda: self._parameter(name))

    def variable(self, name: str) -> Value:
        definition = self._variables.get(name, HOLE)
        if type(definition) is list and (loops := property_loops({"copy": definition})):
            definition = [loop.get("input") for loop in loops]
        return self._once("variables", name, lambda: self.value(definition))

    def output(self, name: str) -> Value:
        if (declared := lower_keys(self.level.get("outputs")).get(name)) is None:
            return ()
        given = [lower_keys(declared["copy"]).get("input")] if "copy" in declared else declared.get("value")
        return self._once("outputs", name, lambda: self.value(given))

    def _once(self, section: str, name: str, work_out: Callable[[], Value]) -> Value:
        if (section, name) not in self._known:
            self._known[section, name] = UNKNOWN  # For a definition that reads itself.
            self._known[section, name] = work_out()
        return self._known[section, name]

    def _parameter(self, name: str) -> Value:
        declared = self._parameters.get(name, {})
        given = UNKNOWN if self._arguments is None else self._arguments(name)
        is_open = UNKNOWN[0] in given
        default = self.value(declared["defaultValue"]) if "defaultValue" in declared else ()
        if (not_null := without_null(given)) and not is_open:  # Null selects the default.
            return either([not_null, doubted(default, Doubt.GUESS)]) if default and not_null != given else given
        if is_located(default):  # Only the default knows where the package is.
            return either([default, tuple(each for each in given if each != UNKNOWN[0])])
        # `artifactsBaseUrl` is how offers marked that parameter before its name was fixed.
        is_base = name == "_artifactslocation" or "artifactsbaseurl" in lower_keys(declared.get("metadata"))
        if is_base and not is_located(given):
            is_elsewhere = any("://" in each.pattern for each in texts_of(default))
            doubt = Doubt.GUESS if is_elsewhere and self._arguments else Doubt.NONE
            return (*text(f"{ROOT}/{OWN_NAME}", doubt), *default[:is_elsewhere])
        if not is_open:
            return default or given or (NULL if declared.get("nullable") else UNKNOWN)
        if _SAS_TOKEN.search(name) and not is_located(given):
            return text("?")
        if allowed := declared.get("allowedValues"):
            choices = doubted(items_of(literal(allowed)), Doubt.CHOICE if allowed[1:] else Doubt.NONE)
            choices = ([choices],) if declared.get("type", "").lower() == "array" else choices
            return either([choices, NULL]) if declared.get("nullable") else choices
        return either([given, doubted(default, Doubt.CHOICE if default != text("") else Doubt.GUESS)])

    def _evaluate(self, node: Expr, names: _Names) -> Value:
        self.steps.take(1)
        if type(node) is Access:
            return self._member(self._evaluate(node.base, names), self._evaluate(node.key, names))
        if type(node) is not Call:
            return text(str(node))
        name = node.name.lower()
        if name == "lambda":
            return UNKNOWN
        args = [self._evaluate(arg, names) for arg in node.args]
        if name in ("parameters", "variables", "lambdavariables") and args:
            return either(self._read(name, key.pattern.lower(), names) for key in texts_of(args[0]))
        if name == "tryget" and args:
            for key in args[1:]:
                args[0] = self._member(args[0], key) if without_null(args[0]) else NULL
            return either([args[0], NULL])
        if name == "deployment":
            own_url = text(f"{ROOT}/{self.folder}{OWN_NAME}")
            return ({"properties": ({"templatelink": ({"uri": own_url},)},)},)
        if name in ("reference", "listoutputswithsecurevalues"):
            return _STATE if name == "reference" else _SECURE_OUTPUTS
        if name in ("map", "mapvalues", "toobject", "reduce") and args[1:]:
            return self._mapped(node, args[0], names)
        if name in self._functions and f"function:{name}" not in names:
            return self._called(name, args, names)
        return result_of(name, args)

    def _read(self, function: str, name: str, names: _Names) -> Value:
        if (local := f"{function}:{name}") in names or function == "lambdavariables":
            return names.get(local, UNKNOWN)
        read, declared = (
            (self.parameter, self._parameters) if function == "parameters" else (self.variable, self._variables)
        )
        if HOLE not in name:
            return read(name) if name in declared else UNKNOWN
        start, end = name.partition(HOLE)[0], name.rpartition(HOLE)[2]
        fitting = (read(each) for each in declared if each.startswith(start) and each.endswith(end))
        return doubted(either(fitting), Doubt.GUARDED_CHOICE) or UNKNOWN

    def _member(self, base: Value, key: Value) -> Value:
        found = [member(base, key)]
        if _OUTPUTS[0] in base or _SECURE_OUTPUTS[0] in base:
            keys = [each.pattern.lower() for each in texts_of(key)]
            if values := either(scope.output(each) for scope in self.called() for each in keys):
                found = [({"value": values},) if _OUTPUTS[0] in base else values]
        return either(found)

    def _mapped(self, node: Call, collection: Value, names: _Names) -> Value:
        item, body = items_of(collection), node.args[-1]
        if type(body) is Call and body.name.lower() == "lambda" and body.args:
            bound = {f"lambdavariables:{str(name).lower()}": UNKNOWN for name in body.args[:-1]}
            bound |= dict.fromkeys(list(bound)[: 2 if node.name.lower() == "reduce" else 1], item)
            result = self._evaluate(body.args[-1], {**names, **bound})
            item = either([result, item]) if node.name.lower() == "toobject" and not node.args[2:] else result
        return {"map": ([item],), "reduce": item}.get(node.name.lower(), ({HOLE: item},))

    def _called(self, name: str, args: list[Value], names: _Names) -> Value:
        function = self._functions[name]
        callers = {key: UNKNOWN for key in (*names, f"function:{name}") if key.startswith("function:")}
        given = zip(function.get("parameters", ()), args, strict=False)
        bound = {f"parameters:{declared['name'].lower()}": arg for declared, arg in given}
        return self.value(function["output"].get("value"), callers | bound)
