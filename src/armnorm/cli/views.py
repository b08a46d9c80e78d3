"""The result of `expand` for people: a tree, and a Mermaid graph."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any


def as_tree(expansion: dict[str, Any]) -> Iterator[str]:
    parents = {deployment["id"]: deployment["parent"] for deployment in expansion["deployments"]}
    # What each deployment holds, in the order of deployment: a resource, or the id of a nested deployment.
    held: dict[str, list[Any]] = defaultdict(list)

    def enter(deployment: str) -> None:
        if parent := parents.pop(deployment, None):
            enter(parent)
            held[parent].append(deployment)

    for resource in expansion["resources"]:
        enter(resource["deployment"])
        held[resource["deployment"]].append(resource)
    for deployment in list(parents):
        enter(deployment)
    place = _place_of(root := expansion["deployments"][0]["id"])

    def short(resource_id: str) -> str:
        return resource_id.removeprefix(f"{place}/providers/")

    def below(deployment: str, indent: str) -> Iterator[str]:
        for item in held.pop(deployment, ()):
            if isinstance(item, str):
                yield f"{indent}{short(item)}"
                yield from below(item, indent + "  ")
            else:
                yield f"{indent}{short(item['id'])} @ {_inline(item['apiVersion'], quoted=False)}"
                yield from (f"{indent}  (after {short(other)})" for other in item["after"])
                yield from _members(item["body"], indent + "  ")

    yield f"deploys to {place or 'the tenant'}"
    yield from below(root, "  ")
    for title, lines in (
        ("must exist", [f"  {short(resource_id)}" for resource_id in expansion["required"]]),
        ("outputs", list(_members({name: output["value"] for name, output in expansion["outputs"].items()}, "  "))),
        ("assuming that", [f"  {assumption}" for assumption in expansion["assumptions"]]),
    ):
        yield from [title, *lines] if lines else ()


def _place_of(deployment_id: str) -> str:
    return deployment_id.rpartition("/providers/")[0]


def _members(holder: Any, indent: str) -> Iterator[str]:
    for key, value in holder.items() if isinstance(holder, dict) else ((f"[{at}]", v) for at, v in enumerate(holder)):
        if value and isinstance(value, dict | list) and not _is_symbolic(value):
            yield f"{indent}{key}:"
            yield from _members(value, indent + "  ")
        else:
            yield f"{indent}{key}: {_inline(value)}"


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, dict) and "$symbolic" in value


def _inline(value: Any, *, quoted: bool = True) -> str:
    if _is_symbolic(value):
        return f"<{value['$symbolic']}>"
    return json.dumps(value, ensure_ascii=False) if quoted and value != "***" else str(value)


def as_mermaid(expansion: dict[str, Any]) -> Iterator[str]:
    """An arrow leads from what comes first to what waits for it. What must exist has a dashed border."""
    nodes = {resource_id: f"e{number}" for number, resource_id in enumerate(expansion["required"])}
    yield "flowchart LR"
    yield from (f'  {node}["{_label(resource_id)}"]:::existing' for resource_id, node in nodes.items())
    for number, resource in enumerate(expansion["resources"]):
        yield f'  r{number}["{_label(resource["id"])}"]'
        yield from (f"  {nodes[other]} --> r{number}" for other in resource["after"])
        nodes[resource["id"]] = f"r{number}"
    yield "  classDef existing stroke-dasharray: 4"


def _label(resource_id: str) -> str:
    short = re.sub(r"^[^<]*/providers/", "", resource_id)
    return re.sub(r"[^\w ./-]", lambda match: f"#{ord(match[0])};", short)
