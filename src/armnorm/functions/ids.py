"""Resource ids, where the arguments name the whole scope. One that takes it from the deployment is undecided."""

import re
from collections.abc import Sequence
from typing import Any

from armnorm.functions.characters import MAX_TEXT, as_text
from armnorm.functions.values import Failure, Undecided, expect

_GUID = "(?ai)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}"


def _texts(args: Sequence[Any]) -> list[str]:
    if sum(len(expect(arg, str)) for arg in args) > MAX_TEXT // 2:
        raise Undecided
    return [as_text(arg) for arg in args]


def _parted(args: Sequence[Any], scopes: int) -> tuple[list[str], str]:
    """The arguments before the type, which is the one with a slash, and the id's part from `/providers` on."""
    texts = _texts(args)
    positions = [at for at, text in enumerate(texts) if "/" in text]
    if len(positions) != 1 or positions[0] > scopes:
        raise Failure(
            f"one argument, after at most {scopes} other(s), must be a resource type, and no other hold a '/'"
        )
    given, (kind, *names) = texts[: positions[0]], texts[positions[0] :]
    if (count := kind.rstrip("/").count("/")) != len(names):
        raise Failure(f"the type needs {count} name(s), not {len(names)}")
    if len(given) < scopes or not names or not (kind.isascii() and kind.isprintable()):
        raise Undecided
    # An empty level or name is dropped, and what is then left over with it.
    namespace, *types = filter(None, kind.split("/"))
    levels = zip(types, filter(None, names), strict=False)
    return given, f"/providers/{namespace}/" + "/".join(f"{level}/{name}" for level, name in levels)


def _subscription(text: str) -> str:
    if not re.fullmatch(_GUID, text):
        is_odd_form = len(text) >= 32 and re.search("[^0-9A-WYZa-wyz-]", text)  # .NET reads several more forms.
        raise Undecided if is_odd_form else Failure("the subscription id is not a GUID")
    return f"/subscriptions/{text}"


def resource_id(*args: Any) -> str:
    (subscription, group), rest = _parted(args, 2)
    return f"{_subscription(subscription)}/resourceGroups/{group}{rest}"


def subscription_resource_id(*args: Any) -> str:
    (subscription,), rest = _parted(args, 1)
    if args[1].lower().rstrip("/") == "microsoft.resources/resourcegroups":
        rest = f"/resourceGroups/{args[2]}"
    return _subscription(subscription) + rest


def management_group_resource_id(*args: Any) -> str:
    (group,), rest = _parted(args, 1)
    return f"/providers/Microsoft.Management/managementGroups/{group}{rest}"


def tenant_resource_id(*args: Any) -> str:
    return _parted(args, 0)[1]


def extension_resource_id(scope: Any, *args: Any) -> str:
    if len(segments := [segment for segment in _texts([scope])[0].split("/") if segment]) < 2:
        raise Failure("the first argument is not the id of a resource")
    return "/" + "/".join(segments) + _parted(args, 0)[1]
