"""What is certain about an expression, whatever the parameters. "No" always means "not proven"."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

from armnorm.analysis.strings import Hole, Piece, between_slashes, joined, merged, pieces_of, split_at_slashes
from armnorm.analysis.types import Schema, Types
from armnorm.expressions.bindings import COPY_INDEX, Loop
from armnorm.expressions.nodes import Access, Call, Expr, call, calls_in, get, is_call, named_by
from armnorm.expressions.values import is_computed, to_expression
from armnorm.template.structure import (
    Resource,
    Template,
    holds_property_loop,
    lower_keys,
    property_loops,
    resources_in,
    unrolled,
    variable_loops,
    variables_of,
)
from armnorm.template.walk import as_map, sites_in

ID_FUNCTIONS = ("resourceId", "subscriptionResourceId", "tenantResourceId", "extensionResourceId")
CURRENT_GROUP = get(call("resourceGroup"), "name")
CURRENT_SUBSCRIPTION = get(call("subscription"), "subscriptionId")
DEPLOYMENT_NAME = get(call("deployment"), "name")
_CONTEXT_STRINGS = {
    CURRENT_GROUP,
    CURRENT_SUBSCRIPTION,
    DEPLOYMENT_NAME,
    get(call("deployment"), "location"),
    get(call("resourceGroup"), "location"),
    get(call("managementGroup"), "name"),
    *(get(call(scope), "id") for scope in ("resourceGroup", "subscription", "managementGroup")),
    *(get(call(scope), "tenantId") for scope in ("subscription", "tenant")),
}
_HASHES = ("uniqueString", "guid")
_RECASINGS = ("toLower", "toUpper")
_STRING_FUNCTIONS = (
    *_HASHES,
    *_RECASINGS,
    *ID_FUNCTIONS,
    "format",
    "string",
    "replace",
    "trim",
    "join",
    "base64",
    "substring",
)
INT_FUNCTIONS = ("add", "copyIndex", "div", "indexOf", "int", "lastIndexOf", "length", "mod", "mul", "sub")
_TOTAL = ("copyIndex", "string", "not", "and", "or", "equals", "empty", "true", "false", "null")
_MAX_HOPS = 16


def condition_of(holder: dict[str, Any]) -> Expr:
    return to_expression(holder.get("condition", True))


def is_hash(node: Expr) -> bool:
    return type(node) is Call and node.name in _HASHES


def levels_of(resource: Resource) -> int:
    """How many names the resource's id has."""
    return max(1, str(resource.get("type")).strip("/").count("/"))


class Facts:
    def __init__(self, template: Template, types: Callable[[], Types] | None = None) -> None:
        self._template = template
        self._types = types or cache(partial(Types, template))
        self._known: dict[tuple[str, Expr], bool] = {}
        self._hops = 0

    def hold_for(self, template: Template) -> bool:
        """What a resource's name proves outlasts the resource."""
        own = self._template
        return template.get("parameters") is own.get("parameters") and template.get("variables") is own.get("variables")

    @cached_property
    def variables(self) -> dict[str, Any]:
        return variables_of(self._template)

    @cached_property
    def unrolled_variables(self) -> dict[str, Any]:
        return lower_keys(unrolled(self._template.get("variables")))

    @cached_property
    def parameters(self) -> dict[str, Schema]:
        """By lower-case name, each with its `$ref` merged in."""
        return {name.lower(): declared.schema for name, declared in self._types().parameters.items()}

    @cached_property
    def secret_parameters(self) -> set[str]:
        """The lower-case names of those that are secure, or have a secure member."""
        types = self._types()
        return {name.lower() for name, declared in types.parameters.items() if declared.holds_secret}

    def definition(self, node: Expr) -> Expr:
        """`node`, or what it stands for if it reads a variable or a member of one."""
        if type(node) is Call and node.name != "variables":
            return node
        for _ in range(_MAX_HOPS):
            value = self._written(node)
            if type(value) not in (str, int, Call, Access):
                break
            node = to_expression(value)
        return node

    def spelled_out(self, node: Expr) -> Expr:
        """Like `definition`, but an object, an array or a loop that a variable holds becomes the call that makes it."""
        written = self._written(node := self.definition(node))
        if type(written) is list and (loop := variable_loops(self._template).get(named_by(node, "variables") or "")):
            return as_map(loop)
        is_plain = type(written) in (dict, list) and not holds_property_loop({"copy": written})
        return to_expression(written) if is_plain else node

    def _written(self, node: Expr) -> Any:
        if type(node) is not Access:
            return self.variables.get(named_by(node, "variables") or "")
        holder = self._written(node.base)
        if type(holder) is list and type(node.key) is int and not property_loops({"copy": holder}):
            return holder[node.key] if 0 <= node.key < len(holder) else None
        return holder.get(node.key) if type(holder) is dict and type(node.key) is str else None

    def constant(self, node: Expr) -> int | None:
        """The value of a loop count that no parameter affects."""
        node = self.definition(node)
        if is_call(node, "length", 1):
            items = self.definition(node.args[0])
            if is_call(items, "range", 2):
                return self.constant(items.args[1])
            if is_call(items, "createArray"):
                return len(items.args)
            name = named_by(items, "variables") or ""
            if type(written := self.variables.get(name)) is list and written is self._plain_variable(name):
                return len(written)
        return node if type(node) is int else None

    def _plain_variable(self, name: str) -> Any:
        return next((value for key, value in self._template["variables"].items() if key.lower() == name), None)

    def pieces(self, node: Expr, hops: int = 4) -> list[Piece]:
        """Like `pieces_of`, but through variables and nested calls."""
        found = pieces_of(node := self.definition(node))
        if not hops or found == [Hole(node)]:
            return found
        inner: list[Piece] = []
        for piece in found:
            inner += self.pieces(piece.node, hops - 1) if type(piece) is Hole and not piece.style else (piece,)
        return merged(inner)

    def segments(self, name: Expr, count: int) -> list[Expr]:
        """One expression for each of the `count` levels of a resource name."""
        if count == 1:
            return [name]
        if is_call(name, "if", 3):
            test, then, otherwise = name.args
            branches = zip(self.segments(then, count), self.segments(otherwise, count), strict=True)
            return [call("if", test, *pair) for pair in branches]
        # If the literal slashes give the count, no valid name has another one in a computed piece.
        parts = between_slashes(pieces_of(name))
        return [self.as_string(part) for part in parts] if len(parts) == count else split_at_slashes(name, count)

    def as_string(self, pieces: list[Piece]) -> Expr:
        """`format` takes a number where `resourceId` does not, and a fraction where `string` does not."""
        if len(pieces) == 1 and type(hole := pieces[0]) is Hole and not hole.style:
            if self.is_string(hole.node):
                return hole.node
            if self.is_int(hole.node):
                return call("string", hole.node)
        return joined(pieces)

    @cached_property
    def _valid_names(self) -> set[Expr]:
        """ARM accepts the original only if these yield valid names, because their resources are never off."""
        resources = (
            resource for _, resource in resources_in(self._template) if resource.get("condition", True) is True
        )
        names = (
            each.get("name")
            for each in resources
            if levels_of(each) == 1 and not ("copy" in each or each.get("existing"))
        )
        return {to_expression(name) for name in names if is_computed(name)}

    def is_valid_name(self, node: Expr) -> bool:
        return node in self._valid_names

    def is_string(self, node: Expr) -> bool:
        """If `node` yields anything, it is a string."""
        if type(node) is str or node in _CONTEXT_STRINGS:
            return True
        if name := named_by(node, "parameters"):
            declared = self.parameters.get(name, {})
            is_string = declared.get("type", "").lower().endswith("string") and not declared.get("nullable")
            return is_string or self.is_valid_name(node)
        if type(node) is Call:
            if node.name in _STRING_FUNCTIONS:
                return True
            if node.name in ("concat", "take") and node.args:
                return self.is_string(node.args[0])
            if is_call(node, "if", 3):
                return all(map(self.is_string, node.args[1:]))
            if node.name.lower() in ("first", "last") and node.args:
                return is_call(node.args[0], "split")
        if type(node) is Access and is_call(node.base, "split"):
            return True
        return self._of_definition(node, self.is_string) or self.is_valid_name(node)

    def is_int(self, node: Expr) -> bool:
        """If `node` yields anything, it is an integer."""
        if name := named_by(node, "parameters"):
            return bool(self.parameters.get(name, {}).get("type", "").lower() == "int")
        if is_call(node, "if", 3):
            return all(map(self.is_int, node.args[1:]))
        if type(node) is Access and is_call(self.definition(node.base), "range"):
            return True
        is_made = type(node) is int or (type(node) is Call and node.name in INT_FUNCTIONS)
        return is_made or self._of_definition(node, self.is_int)

    def is_never_empty(self, node: Expr) -> bool:
        if type(node) is not Call and type(node) is not Access:
            return node != ""
        if node in _CONTEXT_STRINGS:
            return True
        if name := named_by(node, "parameters"):
            declared = self.parameters.get(name, {})
            excludes_empty = declared.get("minLength", 0) > 0 or "" not in declared.get("allowedValues", [""])
            return (
                not declared.get("nullable") and (excludes_empty or declared.get("type") == "int")
            ) or self.is_valid_name(node)
        if type(node) is Call:
            if node.name in (*_HASHES, *ID_FUNCTIONS, "copyIndex") or _is_start_of_hash(node):
                return True
            if node.name in (*_RECASINGS, "string") or (node.name == "take" and _is_positive(node.args[-1:])):
                return bool(node.args) and self.is_never_empty(node.args[0])
            if is_call(node, "if", 3):
                return all(map(self.is_never_empty, node.args[1:]))
            if (pieces := pieces_of(node)) != [Hole(node)]:
                return any(self.is_never_empty(p.node) if isinstance(p, Hole) else p != "" for p in pieces)
        return self._of_definition(node, self.is_never_empty) or self.is_valid_name(node)

    def cannot_fail(self, node: Expr, loop: Loop | None = None) -> bool:
        """Evaluating `node` raises no error, for any item of `loop`."""
        if type(node) is Access:
            if loop and self.is_own_index(node.key, loop):
                return loop.size == call("length", node.base) or self.is_own_index(node, loop)
            return node in _CONTEXT_STRINGS or self._written(node) is not None or self.is_valid_name(node)
        # Variables are evaluated whether they are used or not.
        if type(node) is not Call or (node.name in ("parameters", "variables") and named_by(node, node.name)):
            return True
        for arg in node.args:
            if type(arg) is not str and not self.cannot_fail(arg, loop):
                return self.is_valid_name(node)
        if node.name in _TOTAL:
            return True
        if node.name == "format":
            return not any(type(piece) is Hole and (piece.style or piece.node == node) for piece in pieces_of(node))
        if node.name == "substring":
            return _is_start_of_hash(node)
        if node.name == "take":
            return _is_positive(node.args[-1:]) and self.is_string(node.args[0])
        if node.name == "replace":
            return len(node.args) == 3 and self.is_never_empty(node.args[1]) and all(map(self.is_string, node.args))
        if node.name == "resourceId" and node.args and type(kind := node.args[0]) is str:
            return kind.count("/") == len(node.args) - 1 and all(map(self.is_string, node.args))
        return node.name in (*_HASHES, *_RECASINGS, "trim", "concat") and all(map(self.is_string, node.args))

    @staticmethod
    def is_own_index(node: Expr, loop: Loop) -> bool:
        """`copyIndex()`, or Bicep's `range(0, n)[copyIndex()]`."""
        if type(node) is Access and node.key == COPY_INDEX and is_call(node.base, "range", 2):
            return node.base.args[0] == 0 and loop.size in (node.base.args[1], call("length", node.base))
        return node == COPY_INDEX

    def _of_definition(self, node: Expr, fact: Callable[[Expr], bool]) -> bool:
        definition = self.definition(node)
        if definition is node or self._hops > _MAX_HOPS:
            return False
        if (key := (fact.__name__, node)) not in self._known:
            self._hops += 1
            self._known[key] = False  # Variables that refer to each other prove nothing.
            self._known[key] = fact(definition)
            self._hops -= 1
        return self._known[key]

    def may_be_secret(self, node: Expr) -> bool:
        """For what is known up front. All else in that is the template's own text, or in its history already."""
        read = {named_by(each, "parameters") for each in self.calls_behind(node) if each.name == "parameters"}
        return bool(self.secret_parameters) and (None in read or not self.secret_parameters.isdisjoint(read))

    def calls_behind(self, value: Any) -> set[Call]:
        """The calls in a JSON value, and in every variable that it draws on."""
        calls: set[Call] = set()
        seen: set[str] = set()
        pending = [value]
        while pending:
            for written, _, _ in sites_in(pending.pop()):
                for node in calls_in(to_expression(written)):
                    calls.add(node)
                    if node.name == "variables":
                        name = named_by(node, "variables")
                        names = ({name} if name else self.variables.keys()) - seen
                        seen |= names
                        pending += map(self.variables.get, names)
        return calls


def _is_start_of_hash(node: Call) -> bool:
    """`substring(uniqueString(..), 0, 4)`, within the 13 characters that the shorter hash has."""
    return (
        is_call(node, "substring", 3) and is_hash(node.args[0]) and node.args[1] == 0 and node.args[2] in range(1, 14)
    )


def _is_positive(args: tuple[Expr, ...]) -> bool:
    return any(type(arg) is int and arg > 0 for arg in args)
