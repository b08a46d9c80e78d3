"""Where things are deployed, and the ids that follow from it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from armnorm.evaluation.errors import Failure, Inconclusive
from armnorm.evaluation.terms import member, parts_of, text
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, is_op, origins_in

_CACHED_IDS = 10_000
MANAGEMENT_GROUPS = "/providers/Microsoft.Management/managementGroups/"


class Place(NamedTuple):
    """A resource group, a subscription, a management group or, with nothing set, the tenant."""

    subscription: Any = ""
    group: Any = ""
    management_group: Any = ""

    @property
    def id(self) -> Any:
        if self.subscription == "":
            return text([MANAGEMENT_GROUPS, self.management_group]) if self.management_group != "" else ""
        return text(
            ["/subscriptions/", self.subscription, *(["/resourceGroups/", self.group] if self.group != "" else [])]
        )


def placed(place: Place, given: dict[str, Any], *, is_module: bool) -> tuple[Place, Any]:
    """The place that a nested deployment would run in, and the id that a resource with these keys hangs below."""
    subscription, group, parent = (given.get(key, "") for key in ("subscriptionId", "resourceGroup", "scope"))
    if subscription != "" or (group != "" and place.subscription != ""):
        place = Place(place.subscription if subscription == "" else subscription, group)
    elif "subscriptionId" in given and place.subscription == "" and is_module:
        place = Place()
    if parent == "":
        return place, place.id
    if parent == "/":
        return Place(), ""
    if is_module:
        start, *rest = parts_of(parent)
        if not isinstance(start, str):
            raise Inconclusive("the scope of a nested deployment is known only at run time")
        place = Place(management_group=carrying_secrets_of(parent, text([start.rpartition("/")[2], *rest])))
        return place, place.id
    return place, _qualified(parent, place)


def _qualified(scope: Any, place: Place) -> Any:
    """The id of a `scope`. Of a full id, ARM keeps only what follows its group or subscription."""
    start, *rest = parts_of(scope)
    if not isinstance(start, str):
        return scope
    base, relative = place.id, start.lstrip("/")
    if start.lower().startswith(("/subscriptions/", "/providers/")):
        _, has_provider, relative = start.partition("/providers/")
        if not has_provider:
            return scope
        base = place.id if place.subscription != "" else ""
    return text([base, "/providers/", relative if rest else relative.rstrip("/"), *rest])


def id_key(value: Any) -> str:
    """Equal for two ids or names that ARM takes for equal."""
    return _without_case(value).strip("/")


def _without_case(value: Any) -> str:
    if isinstance(value, str):
        return value.lower()
    return _term_without_case(value) if isinstance(value, Symbolic) else repr(value)


@lru_cache(_CACHED_IDS)
def _term_without_case(term: Symbolic) -> str:
    if term.op in ("tolower", "toupper"):
        return _without_case(term.args[0])
    return repr(term) if (parts := parts_of(term)) == [term] else "".join(map(_without_case, parts))


def segments_of(value: Any) -> list[Any]:
    """The pieces between its literal slashes. They keep no marks of secrecy."""
    segments: list[list[Any]] = [[]]
    for part in parts_of(value):
        first, *rest = part.split("/") if isinstance(part, str) else [part]
        segments[-1].append(first)
        segments += ([word] for word in rest)
    return [text(segment) for segment in segments]


def name_segments(name: Any, count: int) -> list[Any]:
    """A name cut at its slashes. If its literal slashes are too few, the rest are in a symbolic part."""
    if len(names := segments_of(name)) < count and isinstance(name, Symbolic):
        return _split_name(name, count)
    if len(names) != count or "" in names:
        raise Failure(f"the name needs {count} segment(s), none of them empty, to match the type")
    return list(carrying_secrets_of(name, names))


def _split_name(name: Any, count: int) -> list[Any]:
    return [member(Symbolic("split", name, "/"), position) for position in range(count)]


def regrouped(names: Sequence[Any]) -> Sequence[Any]:
    """The pieces of `split(name, '/')`, spelled as the segments of that name are."""
    whole: Any = names[0].args[0] if is_op(names[0], "get") else None
    if is_op(whole, "split") and names[1:] and list(names) == _split_name(whole.args[0], len(names)):
        return name_segments(whole.args[0], len(names))
    return names


def resource_id(parent: Any, kind: str, names: Sequence[Any]) -> Any:
    """That of a declared resource. A resource group has a short id of its own."""
    namespace, *types = kind.strip("/").split("/")
    if len(types) != len(names) or not types:
        named = "" if origins_in(kind) else f" '{kind}'"
        raise Failure(f"the type{named} needs {len(types)} name(s), not {len(names)}")
    names = regrouped(names)
    if kind.lower().rstrip("/") == "microsoft.resources/resourcegroups" and id_key(parent).count("/") == 1:
        return text([parent, "/resourceGroups/", names[0]])
    if any(isinstance(name, str) and "/" in name for name in names):
        raise Failure("a name holds a slash, where the type has no level for it")
    # ARM drops an empty name, and the last level with it.
    pairs = zip(types, (name for name in names if name != ""), strict=False)
    levels = [piece for pair in pairs for piece in ("/", pair[0], "/", pair[1])]
    return text([parent, "/providers/", carrying_secrets_of(kind, namespace), *(levels or ["/"])])
