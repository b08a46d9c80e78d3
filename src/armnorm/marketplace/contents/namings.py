"""The places where a template names a file of the package, in its modules and linked templates too."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import quote

from armnorm.diagnostics import Path, Problem, Refusal
from armnorm.marketplace.contents.scope import Scope, Steps
from armnorm.marketplace.contents.values import (
    OWN_NAME,
    ROOT,
    UNKNOWN,
    Text,
    Value,
    either,
    guarded,
    is_located,
    member,
    resolved,
    text,
    texts_of,
    texts_within,
    without_null,
)
from armnorm.reading.source import dump
from armnorm.template.modules import BODY
from armnorm.template.normalizing import normalized
from armnorm.template.structure import (
    Resource,
    Template,
    deployment_properties,
    has_inner_scope,
    lower_keys,
    resources_in,
    variables_of,
    without,
)

# "passing" is a parameter or a variable, which may hold only the start of a name.
Role: TypeAlias = Literal["template", "parameters", "artifact", "passing"]

_MAX_LINK_DEPTH = 50
_NOT_SENT = ("resources", "metadata", "comments", "dependsOn", "condition", "copy")


class Naming(NamedTuple):
    """`file` is the template's name in the package. `texts` are all that the place may hold, URLs or not."""

    file: str
    keys: Path
    role: Role
    texts: tuple[Text, ...]
    resource: Resource | None = None


# Takes in what is named, and returns the documents of the templates that a link leads to, by name.
Follow: TypeAlias = Callable[[Naming], dict[str, Any]]


def follow_namings(name: str, document: Any, follow: Follow) -> None:
    """Raises `Problem` past a limit."""
    try:
        if level := _level(document):
            _Call(Scope(level, "", None, Steps()), (name,), (), follow).visit()
    except RecursionError:
        raise Problem("ARM005", "variables or functions build on each other too deeply to follow") from None


class _Call:
    """One call of one level. `files` are the templates that link to each other on the way here, and then its own."""

    def __init__(self, scope: Scope, files: tuple[str, ...], keys: Path, follow: Follow) -> None:
        self._scope, self._files, self._keys, self._follow = scope, files, keys, follow
        self._found: list[tuple[Path, _Call]] | None = None
        scope.called = lambda: (callee._scope for _, callee in self._callees())

    def visit(self) -> None:
        scope, level = self._scope, self._scope.level
        scope.steps.take(len(dump(level)) // 100)  # Plain JSON is work too, once for each call.
        followed = {keys for keys, _ in self._callees()}
        for keys, resource in self._resources(level, self._keys):
            sent = without(resource, *_NOT_SENT)
            if properties := deployment_properties(resource):
                sent = {} if keys in followed else without(properties, "templateLink", "parametersLink")
                sent = without(sent, "template") if type(sent.get("template")) is dict else sent
            self._name(keys, "artifact", scope.value(sent), resource)
        for _, callee in self._callees():
            callee.visit()
        for name in level.get("outputs", ()):
            role: Role = "passing" if self._keys or self._files[1:] else "artifact"
            self._name((*self._keys, "outputs", name), role, scope.output(name.lower()))
        for name in level.get("parameters", ()):
            self._name((*self._keys, "parameters", name), "passing", scope.parameter(name.lower()))
        for name in variables_of(level):
            self._name((*self._keys, "variables", name), "passing", scope.variable(name))

    def _name(self, keys: Path, role: Role, value: Value, resource: Resource | None = None) -> None:
        if is_located(value):
            texts = tuple(texts_within(value))
            self._follow(Naming(self._files[-1], keys, role, _under_condition(texts, resource)))

    def _resources(self, level: Template, keys: Path) -> Iterator[tuple[Path, Resource]]:
        """With those of outer-scope templates, which this level evaluates."""
        for path, resource in resources_in(level, keys):
            yield path, resource
            properties = deployment_properties(resource)
            if not has_inner_scope(properties, level) and (body := _level(properties.get("template"))):
                yield from self._resources(body, (*path, *BODY))

    def _callees(self) -> list[tuple[Path, "_Call"]]:
        """With the path of the deployment that makes each call."""
        if self._found is None:
            self._found = []  # A link may read an output, and so ask again.
            for keys, resource in self._resources(self._scope.level, self._keys):
                self._found += ((keys, callee) for callee in self._called_by(resource, keys))
        return self._found

    def _called_by(self, resource: Resource, keys: Path) -> Iterator["_Call"]:
        properties = deployment_properties(resource)

        def call(document: Any, folder: str, files: tuple[str, ...], path: Path) -> Iterator[_Call]:
            if level := _level(document):
                scope = Scope(level, folder, partial(self._argument, properties), self._scope.steps)
                yield _Call(scope, files, path, self._follow)

        self._linked(resource, keys, "parameters")
        for name, document in self._linked(resource, keys, "template").items():
            if len(self._files) > _MAX_LINK_DEPTH:
                raise Problem("ARM005", f"templates link to each other more than {_MAX_LINK_DEPTH} deep")
            if name not in self._files:
                yield from call(
                    document, quote(name[: name.rfind("/") + 1], errors="replace"), (*self._files, name), ()
                )
        if has_inner_scope(properties, self._scope.level):
            path = (*keys, *BODY)
            yield from call(properties.get("template"), self._scope.folder, self._files, path)

    def _linked(self, resource: Resource, keys: Path, role: Role) -> dict[str, Any]:
        if (link := deployment_properties(resource).get(key := f"{role}Link")) is None:
            return {}
        urls = either(self._urls_of(each) for each in without_null(self._scope.value(link))) or UNKNOWN
        texts = _under_condition(tuple(texts_of(urls)), resource)
        return self._follow(Naming(self._files[-1], (*keys, "properties", key), role, texts, resource))

    def _urls_of(self, link: object) -> Value:
        if type(link) is not dict or "id" in link:
            return UNKNOWN
        if "relativepath" in link and "uri" not in link:
            return resolved(text(f"{ROOT}/{self._scope.folder}{OWN_NAME}"), link["relativepath"])
        return tuple(link.get("uri", UNKNOWN))

    def _argument(self, properties: dict[str, Any], name: str) -> Value:
        """Nothing, if the call leaves it out."""
        arguments = properties.get("parameters")
        if "parametersLink" in properties:
            return UNKNOWN
        if type(arguments) is not dict:
            given = member(self._scope.value(arguments), text(name)) if arguments else ()
        else:
            given = self._scope.value(lower_keys(arguments).get(name))
        return either(each.get("value", UNKNOWN) if type(each) is dict else UNKNOWN for each in without_null(given))


def _under_condition(texts: tuple[Text, ...], resource: Resource | None) -> tuple[Text, ...]:
    return tuple(texts_of(guarded(texts))) if resource and "condition" in resource else texts


def _level(document: Any) -> Template | None:
    """Conversion reports one that is malformed."""
    try:
        return normalized(document) if type(document) is dict else None
    except Refusal:
        return None
