"""The id of a resource, in every deployment scope, written as Bicep writes it."""

from typing import Literal, TypeAlias

from armnorm.analysis.facts import CURRENT_GROUP, CURRENT_SUBSCRIPTION, ID_FUNCTIONS, Facts, is_hash, levels_of
from armnorm.analysis.strings import Hole, between_slashes, joined, pieces_of
from armnorm.expressions.nodes import Call, Expr, call, get, is_call
from armnorm.expressions.values import to_expression
from armnorm.template.structure import Resource, Template, is_deployment, lower_keys

Scope: TypeAlias = Literal["resourceGroup", "subscription", "managementGroup", "tenant"]

GROUP_PATTERN = "/subscriptions/{0}/resourceGroups/{1}"
SUBSCRIPTION_PATTERN = "/subscriptions/{0}"
MANAGEMENT_GROUPS = "Microsoft.Management/managementGroups"
THIS_GROUP, THIS_SUBSCRIPTION = get(call("resourceGroup"), "id"), get(call("subscription"), "id")
TENANT = ""
SCHEMAS: dict[Scope, str] = {
    "resourceGroup": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    "subscription": "https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#",
    "managementGroup": "https://schema.management.azure.com/schemas/2019-08-01/managementGroupDeploymentTemplate.json#",
    "tenant": "https://schema.management.azure.com/schemas/2019-08-01/tenantDeploymentTemplate.json#",
}
_SCOPE_IDS: dict[Scope, Expr] = {
    "resourceGroup": THIS_GROUP,
    "subscription": THIS_SUBSCRIPTION,
    "managementGroup": get(call("managementGroup"), "id"),
    "tenant": TENANT,
}


def scope_of(template: Template) -> Scope:
    schema = str(template.get("$schema") or lower_keys(template).get("$schema")).lower()
    return next((scope for scope in _SCOPE_IDS if f"{scope.lower()}deploymenttemplate" in schema), "resourceGroup")


class ResourceIds:
    """With `as_written`, an empty group or subscription gets no care. That form is for comparing, not for output."""

    def __init__(self, template: Template, facts: Facts, *, as_written: bool = False) -> None:
        self._scope = scope_of(template)
        self._here = _SCOPE_IDS[self._scope]
        self._facts = facts
        self._as_written = as_written

    def of(self, resource: Resource) -> Expr:
        names = self._facts.segments(to_expression(resource["name"]), levels_of(resource))
        return self._below(self._parent(resource), to_expression(resource["type"]), names)

    def _below(self, parent: Expr, kind: Expr, names: list[Expr]) -> Expr:
        if parent == THIS_GROUP:
            return call("resourceId", kind, *names)
        if parent == THIS_SUBSCRIPTION:
            return call("subscriptionResourceId", kind, *names)
        if is_call(parent, "format", 2) and parent.args[0] == SUBSCRIPTION_PATTERN:
            return call("subscriptionResourceId", parent.args[1], kind, *names)
        if parent == TENANT:
            return call("tenantResourceId", kind, *names)
        if _may_be_tenant(parent):  # extensionResourceId rejects an empty parent.
            return call("format", "{0}{1}", parent, call("tenantResourceId", kind, *names))
        return call("extensionResourceId", parent, kind, *names)

    def _parent(self, resource: Resource) -> Expr:
        place = self._place(resource)
        return self._qualified(to_expression(resource.get("scope", "")), place, is_deployment(resource))

    def _place(self, resource: Resource) -> Expr:
        """The group or subscription. An empty one means the current one, which `format` does not know."""
        subscription = to_expression(resource.get("subscriptionId", ""))
        group = to_expression(resource.get("resourceGroup", ""))
        if self._scope in ("resourceGroup", "subscription"):
            subscription_id = self._unless_empty(subscription, subscription, CURRENT_SUBSCRIPTION)
            if self._scope == "resourceGroup" and subscription == "" and group != "":
                return call("format", GROUP_PATTERN, subscription_id, self._unless_empty(group, group, CURRENT_GROUP))
            fallback = self._here
        else:
            subscription_id = subscription
            fallback = TENANT if "subscriptionId" in resource and is_deployment(resource) else self._here

        if subscription == "":
            without_group = fallback
        elif self._scope == "subscription":
            without_group = call("format", SUBSCRIPTION_PATTERN, subscription_id)
        else:
            without_group = self._unless_empty(
                subscription, call("format", SUBSCRIPTION_PATTERN, subscription), fallback
            )
        if group == "" or subscription_id == "":
            return without_group
        in_group = call("format", GROUP_PATTERN, subscription_id, group)
        # Outside a group a deployment needs a location. So one that has none, and always runs, is in a group.
        always_runs = is_deployment(resource) and resource.get("condition", True) is True
        if always_runs and "location" not in resource and self._scope != "resourceGroup":
            return in_group
        return self._unless_empty(group, in_group, without_group)

    def _unless_empty(self, tested: Expr, then: Expr, otherwise: Expr) -> Expr:
        if tested == "":
            return otherwise
        if self._as_written or self._facts.is_never_empty(tested):
            return then
        return call("if", call("empty", tested), otherwise, then)

    def _qualified(self, scope: Expr, place: Expr, of_deployment: bool) -> Expr:
        """The full id of a `scope`. New Bicep writes it in full, old Bicep as `Namespace/type/name`."""
        if scope in ("", "/"):
            return TENANT if scope == "/" else place
        if is_call(scope, "if", 3):
            return call("if", scope.args[0], *(self._qualified(arg, place, of_deployment) for arg in scope.args[1:]))
        if is_call(scope, "extensionResourceId") and scope.args:
            return Call(scope.name, (self._qualified(scope.args[0], place, of_deployment), *scope.args[1:]))
        definition = self._facts.definition(scope)
        if definition in _SCOPE_IDS.values() or (type(definition) is Call and definition.name in ID_FUNCTIONS):
            return scope
        pieces = pieces_of(definition)
        start = pieces[0].lower() if pieces and isinstance(pieces[0], str) else ""
        if start.startswith(("/subscriptions/", "/providers/")):
            return scope
        if of_deployment:  # Its scope can only be a management group, and those live in the tenant.
            place = TENANT
        if "." in start.partition("/")[0] and "/" in start:
            namespace, *rest = between_slashes(pieces)
            kinds, names = [namespace, *rest[::2]], rest[1::2]
            kind = "/".join(str(joined(segment)) for segment in kinds)
            is_plain = not any(isinstance(piece, Hole) for segment in kinds for piece in segment)
            # A computed name may hold further levels, unless it is known for the name of one resource.
            holes = [piece.node for name in names for piece in name if isinstance(piece, Hole)]
            is_plain = is_plain and (
                of_deployment or all(is_hash(hole) or self._facts.is_valid_name(hole) for hole in holes)
            )
            if is_plain and len(rest) % 2 == 0 and "/providers/" not in kind.lower():
                return self._below(place, kind, [self._facts.as_string(name) for name in names])
            return call("format", "{0}/providers/{1}", place, scope)
        relative = call("format", "{0}/providers/{1}", place, scope)
        by_form = call(
            "if", call("startsWith", scope, "/"), call("if", call("equals", scope, "/"), TENANT, scope), relative
        )
        return call("if", call("empty", scope), self._here if of_deployment else place, by_form)


def _may_be_tenant(parent: Expr) -> bool:
    return parent == TENANT or (is_call(parent, "if", 3) and any(map(_may_be_tenant, parent.args[1:])))


def with_true_schema(body: Template, deployment: Resource, parent: Template) -> Template:
    """ARM runs a module wherever its deployment says, whatever its `$schema`. Ids are built from that."""
    claimed, has_location = scope_of(body), "location" in deployment
    if has_location == (claimed != "resourceGroup") or (has_location and "resourceGroup" in deployment):
        return body
    scope: Scope = "resourceGroup"  # Only there does a deployment go without a location.
    if has_location:
        scope = "subscription" if "subscriptionId" in deployment else scope_of(parent)
        scope = "tenant" if deployment.get("scope") == "/" else "managementGroup" if deployment.get("scope") else scope
    key = next((key for key in body if key.lower() == "$schema"), "$schema")
    return body | {key: SCHEMAS[scope]} if scope != claimed and "languageversion" in lower_keys(body) else body
