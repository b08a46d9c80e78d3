"""What can be told from their wording about the resources that no parameter set has deployed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from armnorm.diagnostics import Path, jmespath_of
from armnorm.evaluation.bodies import written_body
from armnorm.evaluation.coverage import Reach
from armnorm.evaluation.differences import Difference, doubt
from armnorm.evaluation.values import canonical
from armnorm.expressions.syntax import is_expression
from armnorm.template.structure import DEPLOYMENT_TYPE, Resource, deployment_properties, is_deployment, without


def unexplained(before: Reach, after: Reach) -> Iterator[Difference]:
    """What the result declares, no set has reached, and the original has nothing like."""
    kinds = {_kind(resource) for _, resource, _ in before.declared()} | {(DEPLOYMENT_TYPE.lower(), "incremental")}
    for source, resource, is_reached in after.declared():
        if not is_reached and _kind(resource) not in kinds:
            yield doubt(f"no parameter set reaches {jmespath_of(source)}, and the original has nothing like it")


def contradicted(before: Reach, after: Reach) -> Iterator[Difference]:
    """What some input could deploy, no set has, and the result has left out or spells out otherwise.

    Conversion rewrites expressions, so only what is literal on both sides is compared.
    """
    unreached = set(before.unreached())
    candidates: dict[object, list[Any]] = defaultdict(list)
    for _, resource, is_reached in after.declared():
        candidates[_kind(resource)] += [] if is_reached else [written_body(resource)]
    copies: Counter[object] = Counter()  # A module may be used many times.
    for source, resource, _ in before.declared():
        if source in unreached:
            body = written_body(resource)
            copies[key := (_kind(resource), canonical(body))] += 1
            if sum(_may_be_equal(body, other) for other in candidates[_kind(resource)]) < copies[key]:
                yield doubt(f"no parameter set reaches {jmespath_of(source)}, and the result has nothing like it")


def _may_be_equal(old: Any, new: Any) -> bool:
    if is_expression(old) or is_expression(new):
        return True
    if isinstance(old, dict) and isinstance(new, dict):
        if any(key.lower() == "copy" or is_expression(key) for key in (*old, *new)):
            return all(_may_be_equal(old[key], new[key]) for key in old if key in new and key.lower() != "copy")
        return old.keys() == new.keys() and all(_may_be_equal(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_may_be_equal, old, new))
    return bool(canonical(old) == canonical(new))


def changed_where_unreached(before: Reach, after: Reach) -> list[Path]:
    """What no set has deployed, though some input could, and the other template does not declare in the same words."""
    changed: dict[Path, None] = {}
    for one, other in ((after, before), (before, after)):
        if unreached := set(one.unreached()):
            known = {_wording(resource) for _, resource, _ in other.declared()}
            changed |= {at: None for at, each, _ in one.declared() if at in unreached and _wording(each) not in known}
    return list(changed)


def _wording(resource: Resource) -> object:
    return canonical(without(resource, "comments", "metadata", "resources"))


def _kind(resource: Resource) -> tuple[str, Any]:
    """The type, and the API version or a deployment's mode. Folding may change those that are expressions."""
    detail = deployment_properties(resource).get("mode") if is_deployment(resource) else resource.get("apiVersion")
    return resource.get("type", "").lower(), str(detail).lower()
