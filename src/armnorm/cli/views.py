"""The results of `expand`, `verify` and `diff` for people."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from armnorm.diagnostics.wording import counted

if TYPE_CHECKING:
    from armnorm.evaluation.changes import Diff
    from armnorm.evaluation.coverage import Coverage
    from armnorm.evaluation.verdicts import Verification

_MAX_LISTED = 10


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
        ("links that lead to no file here", [f"  {short(resource_id)}" for resource_id in expansion["unfollowed"]]),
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


def _basis(coverage: "Coverage") -> str:
    share = f" ({100 * coverage.reached // coverage.resources}%)" if coverage.resources else ""
    reached = f"{coverage.reached:,} of {counted(coverage.resources, 'resource')}{share}"
    return f"{counted(coverage.compared, 'parameter set')} compared, reaching {reached}"


def _gaps(coverage: "Coverage") -> Iterator[str]:
    for title, names in (("not reached", coverage.unreached), ("links that lead to no file here", coverage.unfollowed)):
        yield from [title, *(f"  {name}" for name in names[:_MAX_LISTED])] if names else ()
        yield from [f"  and {len(names) - _MAX_LISTED:,} more"] if names[_MAX_LISTED:] else ()


def explained(reason: str, path: str | None) -> str:
    return (f"at {path}: " if path and path != "@" else "") + reason


def verification_lines(verification: "Verification") -> Iterator[str]:
    """Of the sets that agree, only the first few are named. The JSON form has them all."""
    verdict, reason, path, trials, coverage = verification
    agreed = [(coverage.rejected, "set", "rejected by both"), (coverage.edge_values, "edge value", "treated alike")]
    more = [f"{counted(number, noun)} {what}" for number, noun, what in agreed if number]
    yield "; ".join([f"{verdict}: {_basis(coverage)}", *more])
    yield from [explained(reason, path)] if reason else ()
    listed: Counter[str] = Counter()
    for trial in trials:
        listed[trial.verdict] += 1
        if listed[trial.verdict] <= _MAX_LISTED:
            why = f": {explained(trial.reason, trial.path)}" * (trial.reason != "" and trial.reason not in reason)
            yield f"  {trial.verdict:<12} {trial.parameters}{why}"
    yield from (f"  {kind:<12} and {n - _MAX_LISTED:,} more" for kind, n in listed.items() if n > _MAX_LISTED)
    yield from _gaps(coverage) if verdict != "different" else ()


def diff_lines(diff: "Diff") -> Iterator[str]:
    yield f"{counted(len(diff.changes), 'change') if diff.changes else 'no change'}: {_basis(diff.coverage)}"
    for change in diff.changes:
        yield f"{change.change} {change.kind} {change.name}" + f" (with {change.parameters})" * bool(change.parameters)
        yield from ("  " + f"{path}: " * bool(path) + message for path, message in change.details)
    yield from ["there may be more, since", *(f"  {reason}" for reason in diff.undecided)] if diff.undecided else ()
    yield from _gaps(diff.coverage)
