"""Finds the template and the arguments of a nested deployment: written in place, or behind a link into the offer."""

import posixpath
from typing import Any
from urllib.parse import unquote

from armnorm.evaluation.blueprints import Blueprint
from armnorm.evaluation.builtins import apply
from armnorm.evaluation.errors import Failure, Inconclusive, Malformed
from armnorm.evaluation.graph import Node
from armnorm.evaluation.level import Invocation, Run
from armnorm.evaluation.terms import member, parts_of
from armnorm.evaluation.trace import Record
from armnorm.evaluation.values import Symbolic, is_op, key_value, lookup, origins_in
from armnorm.template.structure import deployment_properties, without

_LINKS = ("templateLink", "parametersLink")
_CONTENT = ("template", "parameters", *_LINKS, "expressionEvaluationOptions")


def nested_invocation(
    run: Run, parent: Invocation, node: Node, body: dict[str, Any]
) -> tuple[Invocation, str | None] | None:
    """Also gives the name of the linked file. None for a link that leads to no file of the offer."""
    if not isinstance(properties := body.get("properties"), dict):
        stop = Inconclusive if isinstance(properties, Symbolic) else Malformed
        raise stop("the nested deployment's properties are not a known object")
    if (node.place.group == "") != ("location" in body):
        raise Failure("a nested deployment needs a `location` outside a resource group, and may have none inside one")
    settings = body | {"properties": without(properties, *_CONTENT)}
    record = Record(node.id, node.name, node.place.id, body.get("location"), parent.record, settings)
    record.source = (*parent.blueprint.source, *node.path)
    record.tokens = {key: _token_of(properties[key]) for key in _LINKS if _has_uri(properties.get(key))}
    record.history["name", ""], record.history["settings", ""] = node.id, settings

    arguments = properties.get("parameters")
    if link := properties.get("parametersLink"):
        if (name := _file_name(run, _address(link, parent))) is None or (file := run.program.file(name)) is None:
            return None
        arguments = member(file, "parameters", default=None)
    if arguments is not None and (not isinstance(arguments, dict) or any(map(_is_unknown, arguments))):
        raise Inconclusive("the nested deployment's arguments are known only at run time")
    invocation = Invocation(
        parent.blueprint,
        arguments or {},
        node.place,
        record,
        shows_arguments=arguments is not None and not link,
    )

    if link := properties.get("templateLink"):
        name = _file_name(run, address := _address(link, parent))
        if name is None or (linked := run.program.template(name)) is None:
            return None
        return invocation._replace(blueprint=linked, link=address), name
    if "template" not in properties:
        if not isinstance(written := deployment_properties(node.declared).get("template"), dict):
            raise Malformed("the nested deployment has no template")
        return invocation._replace(blueprint=parent.blueprint.module(node.path, written)), None
    record.history["template", ""] = properties["template"]
    return _evaluated_by_parent(invocation, properties["template"]), None


def _is_unknown(key: str) -> bool:
    return isinstance(key_value(key), Symbolic)


def _has_uri(link: Any) -> bool:
    return isinstance(link, dict) and isinstance(lookup(link, "uri"), str | Symbolic)


def _token_of(link: dict[str, Any]) -> Any:
    """The query of its address. One that is symbolic cannot be told from the rest."""
    address, query = lookup(link, "uri"), member(link, "queryString", default=None)
    token = query or (address if isinstance(address, Symbolic) else address.partition("?")[2])
    return token.removeprefix("?") if isinstance(token, str) else token


def _address(link: Any, parent: Invocation) -> Any:
    if isinstance(link, dict) and isinstance(path := lookup(link, "relativePath"), str | Symbolic) and parent.link:
        return apply("uri", [parent.link, path])
    return member(link, "uri", default=None)


def _file_name(run: Run, address: Any) -> str | None:
    """The path below the root template's folder. What follows the file's name is taken for a SAS token."""
    if address is None or run.program.read_file is None:
        return None
    if is_op(address, "uri") and isinstance(base := address.args[0], str):
        start = parts_of(address.args[1])[0]
        address = apply("uri", [base.partition("?")[0], start]) if _ends_in_file(start) else address
    start = parts_of(address)[0]
    if isinstance(address, Symbolic) and not _ends_in_file(start):
        raise Inconclusive("the link is known only at run time")
    folder = run.target.template_url.partition("?")[0].rpartition("/")[0] + "/"
    if not isinstance(start, str) or not start.lower().startswith(folder.lower()):
        return None
    return posixpath.normpath(unquote(start.partition("?")[0][len(folder) :])).lstrip("/")


def _ends_in_file(start: Any) -> bool:
    return isinstance(start, str) and start.partition("?")[0].lower().endswith(".json")


def _evaluated_by_parent(invocation: Invocation, template: Any) -> Invocation:
    """ARM reads the parent's result as a template again. What is secret or symbolic in it is passed by number."""
    values: list[Any] = []

    def as_written(value: Any) -> Any:
        if isinstance(value, dict):
            return {as_written(key_value(key)): as_written(item) for key, item in value.items()}
        if isinstance(value, list):
            return [as_written(item) for item in value]
        if not isinstance(value, Symbolic) and not origins_in(value):
            return value
        values.append(value)
        return f"[outer.value({len(values) - 1})]"

    source = (*invocation.record.source, "properties", "template")
    try:
        blueprint = Blueprint(as_written(template), source)
    except Malformed:
        if values:
            raise Inconclusive("the nested template is known only at run time") from None
        raise
    return invocation._replace(blueprint=blueprint, outer_values=tuple(values))
