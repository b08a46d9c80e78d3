"""The caller's half of `box_module_interface`: boxes arguments, and unboxes outputs where they are read.

"p": {"value": V}                    ->   "p": {"value": {"value": V}}
[reference('m').outputs.o.value]     ->   [reference('m').outputs.o.value.value]
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

from armnorm.analysis.id_matching import IdMatcher, closest
from armnorm.analysis.level import Level
from armnorm.analysis.strings import Hole, pieces_of
from armnorm.analysis.types import Schema
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Step, Use, join_steps, split_steps, uses_in
from armnorm.expressions.names import READS, SECURE_OUTPUTS
from armnorm.expressions.nodes import NULL, Call, Expr, call, get, is_call, is_null, map_branches, map_children, try_get
from armnorm.expressions.syntax import is_expression
from armnorm.expressions.values import is_computed, to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.template.structure import (
    DEPLOYMENT_TYPE,
    deployment_properties,
    is_deployment,
    resources_in,
    with_value,
)
from armnorm.template.walk import READING_SECTIONS

Boxes = Mapping[str, Schema]


@Transform
def adapt_module_calls(level: Level, context: Context) -> Level:
    if not context.modules:
        return level
    template = level.template
    for path, resource in resources_in(level.template):
        boxed = context.modules[path].parameters if path in context.modules else None
        if boxed and (arguments := deployment_properties(resource).get("parameters")):
            path = (*path, "properties", "parameters")
            template = with_value(template, path, _boxed_arguments(arguments, boxed, path, context))
    level = level.with_template(template)
    if not any(interface.outputs for interface in context.modules.values()):
        return level
    return context.rewrite(level, READS, _Unboxing(level, context).rewrite_expression, READING_SECTIONS)


def _boxed_arguments(arguments: Any, boxed: Boxes, path: Path, context: Context) -> Any:
    if type(arguments) is not dict or any(map(is_expression, arguments)):
        context.report("ARM111", f"the arguments are computed, and '{next(iter(boxed))}' has to be boxed", path)
        return arguments
    result = dict(arguments)
    for name, argument in arguments.items():
        if name.lower() in boxed:
            try:
                result[name] = _boxed(argument, has_default="defaultValue" in boxed[name.lower()])
            except Problem as problem:
                context.diagnostics.append(problem.at((*path, name)))
    return result


def _boxed(argument: Any, *, has_default: bool) -> Any:
    """Null selects a default, so where there is one, null must stay outside the box."""
    key_vault = Problem(
        "ARM111", "a Key Vault reference cannot be passed to a parameter of type `any`", "make it a string"
    )

    def box(value: Expr) -> Expr:
        in_box = call("createObject", "value", value)
        return call("if", is_null(value), NULL, in_box) if has_default else in_box

    def box_computed(node: Expr) -> Expr:
        if is_call(node, "createObject", 2) and node.args[0] == "reference":
            raise key_vault
        value = node.args[1] if is_call(node, "createObject", 2) and node.args[0] == "value" else try_get(node, "value")
        return call("createObject", "value", box(value))

    if is_computed(argument):
        return map_branches(to_expression(argument), box_computed)
    if type(argument) is dict and "reference" in argument:
        raise key_vault
    if type(argument) is not dict or ("copy" not in argument and argument.get("value") is None):
        return argument
    return {
        "value": box(to_expression(argument["value"]))
        if has_default and is_computed(argument.get("value"))
        else argument
    }


class _Unboxing:
    def __init__(self, level: Level, context: Context) -> None:
        self._modules = context.modules
        self._boxed_names = {name for interface in context.modules.values() for name in interface.outputs}
        self._symbols = level.symbols if level.is_symbolic else None
        self._deployments = {
            path: resource
            for path, resource in resources_in(level.template)
            if is_deployment(resource) and "name" in resource
        }
        self._matcher = IdMatcher(level.template, level.facts, self._deployments.items())

    def rewrite_expression(self, expression: Expr, path: Path) -> Expr:
        def may_meet_a_box(use: Use) -> bool:
            keys = {key.lower() for key in use.keys}
            return keys <= {"properties", "outputs"} or not keys.isdisjoint(self._boxed_names)

        return self.rewrite(expression, path) if any(map(may_meet_a_box, uses_in(expression, READS))) else expression

    def rewrite(self, node: Expr, path: Path) -> Expr:
        root, steps = split_steps(node)
        steps = [Step(self.rewrite(key, path), form) for key, form in steps]
        if is_call(root, "reference") and root.args and is_call(root.args[0], "if", 3):
            options = root.args[1:]
            return map_branches(
                root.args[0], lambda each: self.rewrite(join_steps(call("reference", each, *options), steps), path)
            )
        if read := _only_read(root):
            root, steps = self._unboxed(root, read, steps)
            if is_call(root, "if", 3):
                root = call("if", self.rewrite(root.args[0], path), *root.args[1:])
        else:
            root = map_children(root, lambda child: self.rewrite(child, path))
        return node if (result := join_steps(root, steps)) == node else result

    def _unboxed(self, root: Expr, read: Call, steps: list[Step]) -> tuple[Expr, list[Step]]:
        secure = read.name == SECURE_OUTPUTS
        to_outputs = [] if secure else ["properties", "outputs"] if read.args[2:] else ["outputs"]
        keys = [str(step.key).lower() for step in takewhile(lambda step: type(step.key) is str, steps)]
        if any(key != wanted for key, wanted in zip(keys, to_outputs, strict=False)):
            return root, steps
        name, rest = next(iter(keys[len(to_outputs) :]), None), keys[len(to_outputs) + 1 :]
        boxes = self._boxes(
            read.args[0], name, reaches_outputs=len(keys) >= len(to_outputs), has_version=len(read.args) > 1
        )
        if not boxes:
            return root, steps
        if name and (secure or rest[:1] == ["value"]):
            at = len(to_outputs) + (1 if secure else 2)
            form = steps[at - 1].form
            return root, [*steps[:at], Step("value", "dot" if form == "index" else form), *steps[at:]]
        outputs = _unboxed_outputs(get(read, *to_outputs), boxes, have_entries=not secure)
        if root is read and len(keys) >= len(to_outputs) and all(form != "after try" for _, form in steps):
            return outputs, steps[len(to_outputs) :]
        whole = outputs
        for depth in reversed(range(len(to_outputs))):
            whole = _merged(get(read, *to_outputs[:depth]), call("createObject", to_outputs[depth], whole))
        return map_branches(root, lambda branch: whole if branch == read else branch), steps

    def _boxes(self, module: Expr, name: str | None, *, reaches_outputs: bool, has_version: bool) -> Boxes:
        """The module's boxed outputs, or only the one called `name`."""

        def boxes_of(path: Path) -> Boxes:
            outputs = self._modules[path].outputs if path in self._modules else {}
            return {key: declared for key, declared in outputs.items() if name in (key, None)}

        if self._symbols:
            with suppress(Problem):  # spell_out_targets reports these.
                if target := self._symbols.find(module):
                    return boxes_of(("resources", target.symbol))
        elif self._matcher.kind_of(module) is None:  # 1.0 takes a bare name too.
            is_name = type(module) is str or (not has_version and pieces_of(module) != [Hole(module)])
            as_id = call("resourceId", DEPLOYMENT_TYPE, module)
            if is_name or any(match.same_name for match in self._matcher.matches(as_id)):
                module = as_id
        matches = self._matcher.matches(module)
        # Failing an equal name, a deployment that fits in the same place is taken for one of this template's own.
        meant = closest(matches)
        if meant and all(boxes_of(path).keys() == boxes_of(meant[0]).keys() for path in meant):
            return boxes_of(meant[0])
        is_opaque = reaches_outputs and self._matcher.kind_of(module) is None
        if any(map(boxes_of, meant or (self._deployments if is_opaque else [match.key for match in matches]))):
            raise Problem("ARM110", "cannot tell which module this reads, and one that fits has its outputs boxed")
        return {}


def _only_read(node: Expr) -> Call | None:
    """Bicep reads a conditional module as `if(condition, reference(..), null())`."""
    if is_call(node, "if", 3) and NULL in node.args[1:]:
        node = node.args[1] if node.args[2] == NULL else node.args[2]
    return node if type(node) is Call and node.name in ("reference", SECURE_OUTPUTS) and node.args else None


def _unboxed_outputs(outputs: Expr, boxes: Boxes, *, have_entries: bool) -> Expr:
    """For a reader that takes the outputs as a whole: what they were in 2.0."""
    overrides: list[Expr] = []
    for declared in boxes.values():
        name, kind = declared["name"], declared["type"] or "object"
        entry = value = try_get(outputs, name, "value", *(["value"] if have_entries else []))
        if have_entries:  # A null output has an entry, but no value in it.
            typed = ("type", kind[0].upper() + kind[1:].replace("string", "String"))
            entry = call(
                "if", is_null(value), call("createObject", *typed), call("createObject", *typed, "value", value)
            )
        override = call("createObject", name, entry)
        overrides.append(
            call("if", call("contains", outputs, name), override, call("createObject"))
            if "condition" in declared
            else override
        )
    return _merged(outputs, *overrides)


def _merged(*objects: Expr) -> Expr:
    return call("shallowMerge", call("createArray", *objects))
