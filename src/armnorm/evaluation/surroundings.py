"""The functions that answer from where a deployment runs."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from armnorm import functions
from armnorm.evaluation.errors import Failure
from armnorm.evaluation.places import Place, id_key, regrouped
from armnorm.evaluation.terms import member, text
from armnorm.evaluation.values import Symbolic, as_secret, origins_in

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
_CACHED_IDS = 10_000
_STAND_IN = "5ca1ab1e-0000-4000-8000-"  # the start of a GUID, which passes for any part of an id


class Target(NamedTuple):
    """Where the root template is deployed, under which name, and from which link."""

    subscription: str = "00000000-0000-0000-0000-000000000001"
    resource_group: str = "rg"
    location: str = "eastus"
    management_group: str = "mg"
    deployment_name: str = "main"
    template_url: str = "https://offer.invalid/mainTemplate.json"

    def with_defaults_as(self, **others: Any) -> "Target":
        """What the user has chosen stays."""
        return self._replace(**{k: v for k, v in others.items() if getattr(self, k) == self._field_defaults[k]})

    def elsewhere(self) -> "Target":
        """As unlike the defaults as a customer's may be."""
        return self.with_defaults_as(
            subscription="00000000-0000-0000-0000-00000000000a",
            resource_group="Another_Group-With.A-Long-Name-0123456789",
            location="germanywestcentral",
            management_group="Another_Management-Group",
            deployment_name="Publisher.Offer_With-A-Long-Name-20240102030405".ljust(64, "x"),
        )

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
    """`armnorm.functions` builds it, once the deployment's scope is spelled out and each unknown has a stand-in."""
    first = 1 if function == "extensionresourceid" else 0
    position = next((at for at, arg in enumerate(args) if at >= first and isinstance(arg, str) and "/" in arg), None)
    is_open = any(isinstance(arg, Symbolic) for arg in args)
    if position is None or position == len(args) - 1:
        if is_open:  # The type itself is a run-time value.
            return Symbolic(function, *args, identity=(id_key(place.id), *args))
        raise Failure(f"{function}() needs a resource type and a name")
    scope, typed = args[:position], [args[position], *regrouped(args[position + 1 :])]
    if first and isinstance(scope[0], Symbolic) and not scope[1:]:
        return text([scope[0], built_id("tenantresourceid", typed, place)])
    name, implied = _implied_scope(function, len(scope), place)
    hidden: dict[str, Any] = {}

    def stand_in(value: Any) -> str:
        hidden[guid := f"{_STAND_IN}{len(hidden):012}"] = value
        return guid

    spelled = (stand_in(arg) if isinstance(arg, Symbolic) else arg for arg in (*scope, *typed))
    given = [*map(stand_in, implied), *spelled]
    if not all(isinstance(arg, str) for arg in given):
        raise Failure(f"{function}() takes only strings")
    try:
        pieces = _pieces_of_id(name, *given)
    except functions.Undecided:
        return Symbolic(function, *args, identity=(id_key(place.id), *args))
    except functions.Failure as failure:
        raise Failure(f"{function}(): {failure}") from None
    origins = origins_in([arg for arg in args if not isinstance(arg, Symbolic)])
    return text([hidden[p] if p in hidden else as_secret(p, origins) if origins else p for p in pieces])


@lru_cache(_CACHED_IDS, typed=True)
def _pieces_of_id(function: str, *args: str) -> list[str]:
    return re.split(f"({_STAND_IN}[0-9]{{12}})", functions.apply(function, args))


def _implied_scope(function: str, given: int, place: Place) -> tuple[str, list[Any]]:
    """The function that builds the id here, and the first arguments that the call leaves to the deployment."""
    if function == "resourceid" and given:
        return function, [place.subscription] * (given == 1)
    if function == "resourceid":
        if place.subscription == "":
            return "tenantresourceid", []
        if place.group == "":
            return "subscriptionresourceid", [place.subscription]
        return function, [place.subscription, place.group]
    own = {"subscriptionresourceid": place.subscription, "managementgroupresourceid": place.management_group}
    if given or function not in own:
        return function, []
    if own[function] == "":
        raise Failure(f"{function}() needs its scope as the first argument here")
    return function, [own[function]]
