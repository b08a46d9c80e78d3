"""Whether a value may hold a secret, through variables, defaults and the arguments of modules and links."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, TypeAlias

from armnorm.analysis.types import SECURE_TYPES, TYPE_NAMES, Type
from armnorm.diagnostics import Path, Refusal
from armnorm.expressions.access import split_steps
from armnorm.expressions.names import LIST, SECURE_OUTPUTS, function_bit
from armnorm.expressions.nodes import Call, Expr, is_call, named_by
from armnorm.expressions.values import to_expression
from armnorm.template.modules import BODY
from armnorm.template.normalizing import normalized
from armnorm.template.structure import (
    Resource,
    Template,
    deployment_properties,
    has_inner_scope,
    lower_keys,
    resources_in,
    unrolled,
)

# The members that are taken from a value, in lower case. None is an item, or a member with a computed name.
Steps: TypeAlias = tuple[str | None, ...]
_NAMES = "<names>"  # As a step: the names of an object's members, without their values.
# For each lambda variable, what it ranges over, and the variables that are in force there.
_Bindings: TypeAlias = Mapping[str | None, tuple[Expr, "_Bindings"]]

# These answer a question about their arguments, or hash them, or ask Azure.
_OPAQUE = frozenset(
    {
        *("and", "contains", "empty", "endsWith", "equals", "greater", "greaterOrEquals", "guid", "length", "less"),
        *("lessOrEquals", "not", "or", "reference", "startsWith", "uniqueString"),
    }
)
_SECRET_WORDS = ("connection", "credential", "key", "pass", "protected", "pwd", "sas", "secret", "token", "value")
_LABELS = ("id", "name", "type", "version")
_MOST_STEPS = 16  # A variable that reads itself would add steps for ever.


# Given the path of a secure parameter or output, from the root, whether the member at the steps is meant as no secret.
IsPublic: TypeAlias = Callable[[Path, Steps], bool]
# Given a level's path and a deployment of it that has a link: the normalized templates it may lead to, and their paths.
Links: TypeAlias = Callable[[Path, Resource], Iterable[tuple[Path, Template]]]


class SecretFlow:
    """One normalized level, at the path `at`. `arguments` and `caller` are those of a module or a link."""

    def __init__(
        self,
        template: Template,
        is_public: IsPublic,
        at: Path = (),
        arguments: Any = None,
        caller: "SecretFlow | None" = None,
        links: Links = lambda at, deployment: (),
    ) -> None:
        self.template, self.at = template, at
        self.parameters = lower_keys(template.get("parameters"))
        self._variables = lower_keys(unrolled(template.get("variables")))
        self._arguments, self._caller, self._is_public, self._links = arguments, caller, is_public, links
        self._on_the_way: tuple[Path, ...] = (*caller._on_the_way, at) if caller else (at,)
        self._trusts_names = False
        self._known: dict[tuple[str, str, Steps], str | None] = {}

    def secret_in(self, value: Any, steps: Steps = ()) -> str | None:
        """Names the first secret that the member at `steps` may hold."""
        return next(self._secrets(to_expression(unrolled(value)), steps, {}), None)

    def shown_by(self, output: Mapping[str, Any]) -> str | None:
        return None if is_secure(output) else self.secret_in([output.get("value"), output.get("copy")])

    @cached_property
    def _as_caller(self) -> "SecretFlow":
        """Who passes one member of a secure object to a plain parameter means it as no secret, if its name agrees."""
        lenient = copy(self)
        lenient._trusts_names, lenient._known = True, {}
        return lenient

    @cached_property
    def callees(self) -> "list[SecretFlow]":
        """The modules and linked templates that this level calls. A link back to a caller adds nothing."""
        return [
            SecretFlow(body, self._is_public, at, deployment["properties"].get("parameters"), self, self._links)
            for deployment, at, body in self._calls(self.template, self.at)
            if at not in self._on_the_way
        ]

    def _calls(self, holder: Template, at: Path) -> Iterator[tuple[Resource, Path, Template]]:
        """With those in templates of outer scope, whose arguments this level evaluates."""
        for path, resource in resources_in(holder, at):
            properties = deployment_properties(resource)
            if "templateLink" in properties:
                yield from ((resource, *target) for target in self._links(self.at, resource))
            elif type(properties.get("template")) is dict:
                with suppress(Refusal):  # In outer scope, this level may compute a whole section.
                    body, path = normalized(properties["template"]), (*path, *BODY)
                    is_module = has_inner_scope(properties, holder)
                    yield from [(resource, path, body)] if is_module else self._calls(body, path)

    def _secrets(self, node: Expr, steps: Steps, items: _Bindings) -> Iterator[str]:
        node, taken = split_steps(node)
        steps = (*(key.lower() if type(key) is str else None for key, _ in taken), *steps)
        if type(node) is not Call or node.name in _OPAQUE:
            return
        if node.name == SECURE_OUTPUTS and steps and steps[0]:
            yield from filter(None, [self._named("outputs", steps[0], steps[1:])])
        elif function_bit(node.name) == LIST:
            yield f"the result of `{node.name}`"
        elif node.name in ("parameters", "variables"):
            declared = self.parameters if node.name == "parameters" else self._variables
            for name in [own] if (own := named_by(node, node.name)) else declared:
                if name in declared and (secret := self._named(node.name, name, steps)):
                    yield secret
        elif node.name == "deployment":
            yield from filter(None, self._in_deployment(steps))
        elif (variable := named_by(node, "lambdaVariables")) in items:
            collection, outer = items[variable]
            yield from self._secrets(collection, (None, *steps), outer)
        else:
            for part, rest in _parts(node, steps):
                if is_call(part, "lambda") and part.args[1:]:
                    bound = {**items, str(part.args[0]).lower(): (node.args[0], items)}
                    yield from self._secrets(part.args[-1], rest, bound)
                else:
                    yield from self._secrets(part, rest, items)

    def _in_deployment(self, steps: Steps) -> Iterator[str | None]:
        """In 1.0, `deployment()` holds what each parameter was given, the secure ones too."""
        for name in self.parameters:
            if all(step in (key, None) for step, key in zip(steps, ("properties", "parameters", name), strict=False)):
                yield self._named("parameters", name, steps[4:])

    def _named(self, section: str, name: str, steps: Steps) -> str | None:
        if (key := (section, name, steps := steps[:_MOST_STEPS])) not in self._known:
            self._known[key] = None
            if section == "variables":
                self._known[key] = self.secret_in(self._variables[name], steps)
            else:
                self._known[key] = (self._given if section == "parameters" else self._returned)(name, steps)
        return self._known[key]

    def _given(self, name: str, steps: Steps) -> str | None:
        declared = self.parameters[name]
        is_trusted = self._trusts_names and is_harmless_member(steps)
        if is_secure(declared) and not is_trusted and not self._is_public((*self.at, "parameters", name), steps):
            return f"the secure parameter '{self._spelled(name)}'"
        if "reference" in lower_keys(lower_keys(self._arguments).get(name)):
            return "a secret from a key vault"
        if self._caller and (passed := self._caller._as_caller.secret_in(self._arguments, (name, "value", *steps))):
            return f"{passed}, passed on as '{self._spelled(name)}'"
        return self.secret_in(declared.get("defaultValue"), steps)

    def _spelled(self, name: str) -> str:
        return str(next(key for key in self.template["parameters"] if key.lower() == name))

    def _returned(self, name: str, steps: Steps) -> str | None:
        """Any module that has an output of this name may be the one that is read."""
        outputs = [(each, lower_keys(each.template.get("outputs")).get(name, {})) for each in self.callees]
        for module, output in (found := [each for each in outputs if each[1]]):
            if is_secure(output) and not self._is_public((*module.at, "outputs", name), steps):
                return "a module's secure output"
            if secret := module.secret_in(output.get("value"), steps) or module.secret_in(output.get("copy")):
                return secret
        return None if found else "a module's secure output"


def is_secure(declared: Mapping[str, Any]) -> bool:
    return TYPE_NAMES.get(declared.get("type", "").lower()) in SECURE_TYPES


def is_harmless_member(steps: Steps) -> bool:
    name = steps[-1] if steps else None
    return name is not None and (name.endswith(_LABELS) or not any(word in name for word in _SECRET_WORDS))


def _parts(node: Call, steps: Steps) -> list[tuple[Expr, Steps]]:
    """The arguments that the result at `steps` is made of, each with the steps into it."""
    name, args = node.name, node.args
    if name in ("coalesce", "concat", "intersection", "union"):
        return [(arg, steps) for arg in args]
    if name in ("if", "filter", "skip", "sort", "take"):
        return [(arg, steps) for arg in (args[1:] if name == "if" else args[:1])]
    if name == "shallowMerge" and args and is_call(merged := args[0], "createArray", 2):
        first, last = merged.args  # Conversion takes the parameters out of `deployment()` in this way.
        if is_call(first, "deployment") and is_call(last, "createObject") and "properties" in last.args[::2]:
            return [(last, steps)]
    if name in ("first", "flatten", "last", "shallowMerge"):
        return [(arg, (None, *steps)) for arg in args]
    if name == "createArray":
        return [(arg, steps[1:]) for arg in args]
    if name == "map":
        return [(arg, steps[1:]) for arg in args[1:]]
    if name == "objectKeys" or (name == "items" and steps[1:2] == ("key",)):
        return [(arg, (_NAMES,)) for arg in args]
    if name == "items" and steps[1:2] == ("value",):
        return [(arg, (None, *steps[2:])) for arg in args]
    if name in ("mapValues", "toObject") and args[1:]:
        names = (args[0], (_NAMES,)) if name == "mapValues" else (args[1], ())
        values = (args[0], (None, *steps[1:])) if name == "toObject" and not args[2:] else (args[-1], steps[1:])
        return [names] if steps[:1] == (_NAMES,) else [values] if steps else [names, values]
    keys = [key.lower() for key in args[::2] if type(key) is str]
    if name == "createObject" and steps and len(keys) * 2 == len(args):
        return [(arg, steps[1:]) for key, arg in zip(keys, args[1::2], strict=True) if steps[0] in (key, None)]
    return [(arg, ()) for arg in args]


def is_plain_member(declared: Type, steps: Steps) -> bool:
    """Whether `steps` lead past the secrets in a value that was `declared` so."""
    if declared.kind == "array" and steps[:1] == ("value",):  # Conversion has boxed it.
        steps = steps[1:]
    if not declared.holds_secret:  # It was made secure for its name, which speaks for `passwords.admin` too.
        return bool(steps) and (steps[-1] == _NAMES or str(steps[-1]).endswith(_LABELS))
    reached = [declared]
    for step in steps:
        if any(each.kind in SECURE_TYPES for each in reached):
            return False
        shapes = [shape for each in reached for shape in (each, *each.variants.values())]
        reached = [part for shape in shapes for part in _members(shape, step)]
    return not any(each.holds_secret for each in reached)


def _members(holder: Type, step: str | None) -> list[Type]:
    named = [part for name, part in holder.properties.items() if step in (name.lower(), None)]
    others = () if named and step else (holder.additional, holder.items, *holder.prefix_items)
    return [*named, *filter(None, others), *(each for each in holder.variants.values() if each.kind in SECURE_TYPES)]
