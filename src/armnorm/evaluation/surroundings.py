"""The functions that answer from where a deployment runs."""

import re
from typing import Any, NamedTuple

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.places import MANAGEMENT_GROUPS, Place, id_key, resource_id
from armnorm.evaluation.terms import member, text
from armnorm.evaluation.values import Symbolic, carrying_secrets_of, expect

ID_FUNCTIONS = (
    "resourceid",
    "subscriptionresourceid",
    "managementgroupresourceid",
    "tenantresourceid",
    "extensionresourceid",
)
ONLY_AZURE_KNOWS = (
    *("environment", "deployer", "tenant", "providers", "pickzones", "roledefinitions"),
    *("tologicalzone", "tologicalzones", "tophysicalzone", "tophysicalzones"),
)
GUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


class Target(NamedTuple):
    """Where the root template is deployed, under which name, and from which link."""

    subscription: str = "00000000-0000-0000-0000-000000000001"
    resource_group: str = "rg"
    location: str = "eastus"
    management_group: str = "mg"
    deployment_name: str = "main"
    template_url: str = "https://offer.invalid/mainTemplate.json"

    def place_for(self, schema: str) -> Place:
        kind = schema.lower().rpartition("/")[2]
        if kind.startswith(("tenant", "managementgroup")):
            return Place(management_group="" if kind.startswith("tenant") else self.management_group)
        return Place(self.subscription, "" if kind.startswith("subscription") else self.resource_group)


def describe(function: str, place: Place, target: Target) -> Symbolic:
    """`resourceGroup()`, `subscription()` or `managementGroup()`."""
    if function == "resourcegroup" and place.group != "":
        known = {"id": place.id, "name": place.group, "type": "Microsoft.Resources/resourceGroups"}
        if id_key(place.id) == id_key(Place(target.subscription, target.resource_group).id):
            known["location"] = target.location
    elif function == "subscription" and place.subscription != "":
        tenant = member(Symbolic("tenant"), "tenantId")
        known = {"id": Place(place.subscription).id, "subscriptionId": place.subscription, "tenantId": tenant}
    elif function == "managementgroup" and place.management_group != "":
        known = {"id": place.id, "name": place.management_group}
    else:
        raise Failure(f"{function}() is not available at this scope")
    return Symbolic(function, known["id"], known=known, identity=id_key(known["id"]))


def built_id(function: str, args: list[Any], place: Place) -> Any:
    first = 1 if function == "extensionresourceid" else 0
    position = next((at for at, arg in enumerate(args) if at >= first and isinstance(arg, str) and "/" in arg), None)
    if position is None or position == len(args) - 1:
        if any(isinstance(arg, Symbolic) for arg in args):  # The type itself is a run-time value.
            return Symbolic(function, *args, identity=(id_key(place.id), *args))
        raise Failure(f"{function}() needs a resource type and a name")
    for arg in args:
        if not isinstance(arg, Symbolic):
            expect(arg, str)
    if "//" in "/" + args[position] or any(map(_may_be_guid, args[first:position][:1])):
        return Symbolic(function, *args, identity=(id_key(place.id), *args))
    if any(isinstance(arg, str) and "/" in arg for arg in args[position + 1 :]):
        raise Failure(f"{function}() is given a name that holds a slash")
    return resource_id(
        _parent(function, args[:position], place), args[position], args[position + 1 :], is_plain=not first
    )


def _may_be_guid(text: Any) -> bool:
    """.NET also reads one in braces, or with space around it."""
    return (
        isinstance(text, str) and not GUID.fullmatch(text) and bool(re.search(r"^[\s{(]|\s$", text)) and len(text) > 32
    )


def _parent(function: str, given: list[Any], place: Place) -> Any:
    if len(given) > {"resourceid": 2, "tenantresourceid": 0}.get(function, 1):
        raise Failure(f"{function}() has too many arguments before the resource type")
    if function == "extensionresourceid":
        if isinstance(given[0], str) and "/" not in given[0].strip("/"):
            raise Failure("extensionResourceId() needs the id of a resource")
        if isinstance(given[0], Symbolic):
            return given[0]
        whole = "/" + "/".join(filter(None, given[0].split("/")))
        return carrying_secrets_of(given[0], whole)
    if function == "managementgroupresourceid":
        if not given and place.management_group == "":
            raise Failure("managementGroupResourceId() needs a management group at this scope")
        return text([MANAGEMENT_GROUPS, given[0] if given else place.management_group])
    if function == "tenantresourceid":
        return ""
    subscription = place.subscription
    if len(given) == (2 if function == "resourceid" else 1):
        subscription, *given = given
        if isinstance(subscription, str) and not GUID.fullmatch(subscription):
            raise Failure(f"{function}() is given a subscription id that is not a GUID")
    if subscription == "" and function == "subscriptionresourceid":
        raise Failure("subscriptionResourceId() needs a subscription id at this scope")
    if function == "resourceid" and given:
        return text(["/subscriptions/", subscription, "/resourceGroups/", given[0]])
    return Place(subscription, "" if function == "subscriptionresourceid" else place.group).id
