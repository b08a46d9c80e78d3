"""Where things are deployed, and the ids that follow from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.terms import is_op, member, parts_of, text
from armnorm.evaluation.values import Symbolic, carrying_secrets_of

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


def id_key(value: Any) -> str:
    """Equal for two ids or names that ARM takes for equal."""
    return "".join(part.lower() if isinstance(part, str) else repr(part) for part in parts_of(value)).strip("/")


def name_segments(name: Any, count: int) -> list[Any]:
    """A name cut at its slashes. If its literal slashes are too few, the rest are in a symbolic part."""
    segments: list[list[Any]] = [[]]
    for part in parts_of(name):
        first, *rest = part.split("/") if isinstance(part, str) else [part]
        segments[-1].append(first)
        segments += ([word] for word in rest)
    if len(segments) < count and isinstance(name, Symbolic):
        return _split_name(name, count)
    names = [text(segment) for segment in segments]
    if len(names) != count or "" in names:
        raise Failure(f"the name needs {count} segment(s), none of them empty, to match the type")
    return list(carrying_secrets_of(name, names))


def _split_name(name: Any, count: int) -> list[Any]:
    return [member(Symbolic("split", name, "/"), position) for position in range(count)]


def resource_id(parent: Any, kind: str, names: Sequence[Any], *, is_plain: bool = True) -> Any:
    """A resource group has a short id of its own, except as an extension, which is not `is_plain`."""
    namespace, *types = kind.strip("/").split("/")
    if len(types) != len(names):
        raise Failure(f"the type '{kind}' needs {len(types)} name(s), not {len(names)}")
    whole: Any = names[0].args[0] if is_op(names[0], "get") else None
    if is_op(whole, "split") and names[1:] and list(names) == _split_name(whole.args[0], len(names)):
        names = name_segments(whole.args[0], len(names))
    if is_plain and kind.lower() == "microsoft.resources/resourcegroups" and id_key(parent).count("/") == 1:
        return text([parent, "/resourceGroups/", names[0]])
    if any(isinstance(name, str) and "/" in name for name in names):
        raise Failure("a name holds a slash, where the type has no level for it")
    # ARM drops an empty name, and the last level with it.
    pairs = zip(types, (name for name in names if name != ""), strict=False)
    return text(
        [
            parent,
            "/providers/",
            namespace,
            *([piece for pair in pairs for piece in ("/", pair[0], "/", pair[1])] or ["/"]),
        ]
    )
