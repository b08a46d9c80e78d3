"""What is known about the value of an expression, given that each declaration of its level holds."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

from armnorm.analysis.facts import INT_FUNCTIONS
from armnorm.analysis.known_values import (
    ANYTHING,
    NOTHING,
    PLAIN_TEXT,
    SOME,
    Known,
    ListOf,
    admits_null_item,
    can_be_null,
    evaluated_again,
    item_of,
    kind_of,
    member_of,
    not_null,
    of_item_type,
    of_type,
    one_of,
    options_of,
    other_members_of,
)
from armnorm.analysis.reads import has_read
from armnorm.analysis.types import Type, Types
from armnorm.expressions.names import SECURE_OUTPUTS
from armnorm.expressions.nodes import Access, Call, Expr, is_call, named_by
from armnorm.expressions.values import is_computed, to_expression, unescape
from armnorm.template.structure import Template, functions_in, lower_keys, property_loops, variable_loops, variables_of

# The values of the lambda variables, by lower-case name. Those of a function's parameters start with a space.
Bound: TypeAlias = Mapping[str, Known]

_IDS_AND_ENCODINGS = """
    base64 cidrHost cidrSubnet dataUri dateTimeFromEpoch guid managementGroupResourceId newGuid resourceId
    subscriptionResourceId tenantResourceId uniqueString uriComponent
""".split()  # noqa: SIM905
_RESULTS = {
    name: SOME[kind]
    for kind, names in {
        "string": """
            base64ToString dataUriToString dateTimeAdd extensionResourceId format join padLeft replace string substring
            toLower toUpper trim uri uriComponentToString utcNow
        """,
        "bool": "and bool contains empty endsWith equals greater greaterOrEquals less lessOrEquals not or startsWith",
        "object": "groupBy mapValues shallowMerge toObject",
        "array": "array items",
    }.items()
    for name in names.split()
} | {
    **dict.fromkeys(INT_FUNCTIONS, SOME["int"]),
    **dict.fromkeys(_IDS_AND_ENCODINGS, PLAIN_TEXT),
    "true": True,
    "false": False,
    "null": None,
    "fail": NOTHING,
    "split": ListOf(SOME["string"]),
    "objectKeys": ListOf(SOME["string"]),
    "range": ListOf(SOME["int"]),
}
_SURROUNDINGS = {
    "resourceGroup": ("id", "name", "location"),
    "subscription": ("id", "subscriptionId", "tenantId"),
    "tenant": ("tenantId",),
    "deployment": ("name",),
}
_MAX_VARIABLE_HOPS = 30


def parameter_bindings(declared: Mapping[str, Type]) -> Bound:
    return {f" {name.lower()}": of_item_type(each) for name, each in declared.items()}


class Inference:
    """`output_of` gives the type of a module's output, by the module's symbol and the output's name."""

    def __init__(self, template: Template, types: Types, output_of: Callable[[str, str], Type | None]) -> None:
        self._template, self._types, self._output_of = template, types, output_of
        self._variables: dict[str, Known] = {}
        self._found: dict[Expr, Known] = {}
        self._hops = 0

    @cached_property
    def _definitions(self) -> dict[str, Any]:
        return variables_of(self._template)

    @cached_property
    def _parameters(self) -> dict[str, Type]:
        return lower_keys(self._types.parameters)

    @cached_property
    def _results(self) -> dict[str, Type]:
        return {name: self._types.of(function["output"]) for name, _, function in functions_in(self._template)}

    def of_json(self, value: Any, *, has_loops: bool = False) -> Known:
        """A value as a template holds it. `copy` starts a loop only in `properties`, and in a variable's object."""
        if is_computed(value):
            return self.of(to_expression(value), {})
        if type(value) is list:
            return [self.of_json(item, has_loops=has_loops) for item in value]
        if type(value) is not dict:
            return unescape(value) if type(value) is str else value
        members: dict[str, Known] = {}
        for key, member in value.items():
            if key[:1] == "[":
                return SOME["object"]
            if has_loops and key.lower() == "copy":
                loops = [loop for loop in property_loops(value) if loop["name"][:1] != "["]
                if not loops or len(loops) != len(member):
                    return SOME["object"]
                members |= {loop["name"]: self.of_loop(loop) for loop in loops}
            else:
                members[key] = self.of_json(member, has_loops=has_loops)
        return members

    def of_loop(self, loop: dict[str, Any]) -> Known:
        """ARM evaluates the items a second time, but for those that read."""
        written = loop.get("input")
        known = self.of_json(written)
        return ListOf(known if is_computed(written) and has_read(to_expression(written)) else evaluated_again(known))

    def of(self, node: Expr, bound: Bound) -> Known:
        if not isinstance(node, tuple):
            return node
        if bound:
            return self._inferred(node, bound)
        if node not in self._found:  # The arguments of a module are mostly members of one value.
            self._found[node] = self._inferred(node, bound)
        return self._found[node]

    def _inferred(self, node: Call | Access, bound: Bound) -> Known:
        if isinstance(node, Access):
            return self._selected(node.base, node.key, bound, forgiving=False)
        name, args = node.name, node.args
        if name in _RESULTS:
            return _RESULTS[name]
        if name in ("parameters", "variables", "lambdaVariables"):
            return self._named(name, named_by(node, name) or "", bound)
        if name == "tryGet" and len(args) > 1:
            found = self._selected(args[0], args[1], bound, forgiving=True)
            for key in args[2:]:
                found = _selected(found, key, forgiving=True)
            return found
        if "." in name:
            result = self._results.get(name.lower())
            return of_item_type(result) if result else ANYTHING
        return self._combined(name, args, bound) if args or name.startswith("create") else ANYTHING

    def _combined(self, name: str, args: tuple[Expr, ...], bound: Bound) -> Known:
        if name == "if":
            return one_of([self.of(branch, bound) for branch in args[1:]])
        if name == "coalesce":
            found = []
            for arg in args:
                found.append(not_null(known := self.of(arg, bound)))
                if not can_be_null(known):
                    return one_of(found)
            return one_of([*found, None])
        if name == "createArray":
            return [self.of(arg, bound) for arg in args]
        if name == "createObject":
            if any(type(key) is not str for key in args[::2]):
                return SOME["object"]
            return {key: self.of(value, bound) for key, value in zip(args[::2], args[1::2], strict=False)}
        if name in ("filter", "sort"):
            return ListOf(item_of(self.of(args[0], bound)))
        if name == "flatten":
            return ListOf(item_of(item_of(self.of(args[0], bound))))
        if name == "map" and is_call(function := args[-1], "lambda") and function.args:
            return ListOf(self.of(function.args[-1], self.inside(function, Call(name, args), bound)))
        if name in ("concat", "union", "take", "skip", "first", "last"):
            return _part_or_whole(
                name, [self.of(arg, bound) for arg in (args if name in ("concat", "union") else args[:1])]
            )
        return ANYTHING

    def inside(self, function: Call, holder: Expr, bound: Bound) -> Bound:
        """What the variables are bound to in a lambda that is an argument of `holder`."""
        if any(type(each) is not str for each in function.args[:-1]):  # A computed name may hide any other.
            return {name: known for name, known in bound.items() if name[:1] == " "}
        variables: dict[str, Known] = dict.fromkeys((str(each).lower() for each in function.args[:-1]), ANYTHING)
        if type(holder) is Call and holder.name in ("map", "filter", "toObject", "groupBy"):
            variables |= zip(variables, (item_of(self.of(holder.args[0], bound)), SOME["int"]), strict=False)
        return {**bound, **variables}

    def _named(self, function: str, name: str, bound: Bound) -> Known:
        if function == "lambdaVariables":
            return bound.get(name, ANYTHING)
        if function == "parameters":
            if f" {name}" in bound or not (declared := self._parameters.get(name)):
                return bound.get(f" {name}", ANYTHING)
            return of_item_type(declared)
        if name not in self._variables and name in self._definitions and self._hops < _MAX_VARIABLE_HOPS:
            self._variables[name] = ANYTHING  # Variables that refer to each other prove nothing.
            self._hops += 1
            loop = self._variable_loops.get(name)
            written = self._definitions[name]
            self._variables[name] = (
                self.of_loop(loop) if loop else self.of_json(written, has_loops=type(written) is dict)
            )
            self._hops -= 1
        return self._variables.get(name, ANYTHING)

    @cached_property
    def _variable_loops(self) -> dict[str, dict[str, Any]]:
        return variable_loops(self._template)

    def _selected(self, base: Expr, key: Expr, bound: Bound, *, forgiving: bool) -> Known:
        if type(base) is Call and not base.args and key in _SURROUNDINGS.get(base.name, ()):
            return SOME["string"]
        if has_read(base) and (output := self._module_output(base, key)):
            return of_type(output, forgiving or admits_null_item(output))
        return _selected(self.of(base, bound), key, forgiving)

    def _module_output(self, base: Expr, key: Expr) -> Type | None:
        """`reference('module').outputs.name.value`, or a secure output, which has no step after its name."""
        name: Expr | None
        if is_call(base, SECURE_OUTPUTS) and base.args:
            symbol, name = base.args[0], key
        elif key == "value":
            holder, name = _last_step(base)
            module, outputs = _last_step(holder)
            if outputs != "outputs" or not is_call(module, "reference", 1):
                return None
            symbol = module.args[0]
        else:
            return None
        if is_call(symbol, "format", 2) and type(item := symbol.args[0]) is str and item.endswith("[{0}]"):
            symbol = item.removesuffix("[{0}]")
        return self._output_of(symbol, name) if type(symbol) is str and type(name) is str else None


def _last_step(node: Expr | None) -> tuple[Expr | None, Expr | None]:
    if type(node) is Access:
        return node.base, node.key
    return (node.args[0], node.args[1]) if is_call(node, "tryGet", 2) else (None, None)


def _selected(base: Known, key: Expr, forgiving: bool) -> Known:
    if type(key) is str:
        return member_of(base, key)
    found = [item_of(base, key, only=True) if type(key) is int and key >= 0 else item_of(base)]
    if type(key) is not int:
        found.append(other_members_of(base, ()))
    may_be_null = forgiving or (type(key) is not int and any(kind_of(each) == "object" for each in options_of(base)))
    return one_of([*found, None] if may_be_null else found)


def _part_or_whole(name: str, arguments: list[Known]) -> Known:
    """The functions whose result depends on the kind of their arguments."""
    given = not_null(one_of(arguments))
    kinds = set(map(kind_of, given.options))
    if kinds == {"array"}:
        return one_of([item_of(given), None]) if name in ("first", "last") else ListOf(item_of(given))
    if kinds == {"object"} and name == "union":
        return SOME["object"]
    return SOME["string"] if kinds == {"string"} else ANYTHING
