"""Reads the engine's trace of one deployment."""

import hashlib
import json
import re
from dataclasses import dataclass

RESOURCE_FIELDS = (
    "apiVersion",
    "location",
    "properties",
    "resourceId",
    "identity",
    "sku",
    "kind",
    "tags",
    "zones",
    "plan",
)


@dataclass(frozen=True, eq=False)
class Call:
    method: str
    path: str
    version: str
    body: object
    after: frozenset  # every Call that is certain to have ended before this one starts

    @property
    def resource(self) -> str:
        return self.path.rsplit("/", 1)[0] if self.method == "POST" else self.path

    @property
    def writes_before(self) -> set[str]:
        return {c.path for c in self.after if c.method == "PUT"}


def plain(value: object) -> object:
    """Drops the engine's own bookkeeping from what reference(..., 'full') returns."""
    if isinstance(value, dict):
        return {k: plain(v) for k, v in value.items() if "isTemplateResource" not in value or k in RESOURCE_FIELDS}
    return [plain(v) for v in value] if isinstance(value, list) else value


def calls_of(trace: dict, before: frozenset = frozenset()) -> list[Call]:
    """Every request to a resource provider. Nested deployments are opened up and not counted themselves."""
    calls, ended = [], {}
    for name, step in trace["steps"].items():
        after = before.union(*(ended[a.lower()] for a in step["after"] if a.lower() in ended))
        for call in step["calls"]:
            if "nested" in call:
                new = calls_of(call["nested"], after)
            else:
                new = [Call(call["method"], call["path"].lower(), call["apiVersion"], plain(call.get("body")), after)]
            calls += new
            after = after.union(new)
        ended[name.lower()] = after
    return calls


def deployments_of(trace: dict) -> list[dict]:
    nested = (c["nested"] for s in trace["steps"].values() for c in s["calls"] if "nested" in c)
    return [trace, *(d for n in nested for d in deployments_of(n))]


def first_error(trace: dict) -> str | None:
    failed = [d for d in deployments_of(trace) if "error" in d]
    if not failed:
        return None
    innermost = next(d for d in failed if not any("error" in n for n in deployments_of(d)[1:]))
    return f"{short(innermost['id'])}: {' '.join(innermost['error'].split())}"


def short(path: str) -> str:
    return re.sub(r"(?i)^/subscriptions/[^/]+/resourcegroups/rg/providers/", "", path)


def run_time_values_in_history(trace: dict) -> set[str]:
    """What Azure returned for a resource and a deployment then shows. Each such value bears a hash of the id."""
    stamps = {hashlib.md5(call.resource.encode()).hexdigest()[:8] for call in calls_of(trace)}
    shown = json.dumps([[each.get("visibleParameters"), each.get("visibleOutputs")] for each in deployments_of(trace)])
    return {found[0] for found in re.finditer(r"[A-Za-z]\w*-([0-9a-f]{8})", shown) if found[1] in stamps}
