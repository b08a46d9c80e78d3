"""How two traces differ in their nested deployments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.differences import Difference, about_deployment, in_values
from armnorm.evaluation.places import id_key
from armnorm.evaluation.terms import parts_of
from armnorm.evaluation.trace import Record, Trace
from armnorm.evaluation.values import FIXED_LENGTHS, Symbolic
from armnorm.template.structure import lower_keys, without

_MAX_NAME = 64


def _by_id(trace: Trace) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for record in trace.deployments:
        grouped[record.key].append(record)
    return grouped


def in_deployments(before: Trace, after: Trace) -> Iterator[Difference]:
    old, new = _by_id(before), _by_id(after)
    for key, records in old.items():
        for record in (record for record in records if record.parent):
            found = [list(_in_kept(record, twin, before, after)) for twin in new.get(key, ())]
            is_certain = not isinstance(record.id, Symbolic)
            gone = about_deployment(record, "is gone", change="changed" if _acts_by_itself(record) else "removed")
            yield from min(found, key=len, default=[gone._replace(is_certain=is_certain)])
    # A module that runs several times under one name brings its added deployments each time.
    most = max(map(len, old.values()))
    places = {id_key(record.place) for record in before.deployments}
    for key, records in new.items():
        if len(records) > (len(old[key]) if key in old else most):
            yield about_deployment(records[0], f"{len(records)} deployments share this name", change="added")
        for record in (record for record in records if key not in old and record.parent):
            yield from _in_added(record, places)


def _mode_of(record: Record) -> str:
    return str(lower_keys(record.settings["properties"]).get("mode")).lower()


def _acts_by_itself(record: Record) -> bool:
    """Complete mode deletes, and the name of a `pid-` deployment says who is credited with the usage."""
    return _mode_of(record) == "complete" or id_key(record.name).startswith("pid-")


def _in_kept(old: Record, new: Record, before: Trace, after: Trace) -> Iterator[Difference]:
    yield from in_values(old.settings, new.settings, at := about_deployment(old, ""))
    for link in (link for link, token in old.tokens.items() if token != "" and new.tokens.get(link, token) != token):
        yield at._replace(message="no longer has the same SAS token", keys=("properties", link))
    if _mode_of(old) == "complete" and _written_by(old, before) != _written_by(new, after):
        yield at._replace(message="holds other resources, and Complete mode deletes all that it does not hold")


def _written_by(record: Record, trace: Trace) -> set[str]:
    return {write.key for write in trace.writes if write.deployment is record}


def _in_added(record: Record, places: set[str]) -> Iterator[Difference]:
    """An added deployment must do nothing by itself, and must not fail where the original deploys."""
    at = about_deployment(record, "", change="added")
    properties = lower_keys(record.settings["properties"])
    if _mode_of(record) != "incremental":
        message = "is added, and is not in Incremental mode: Complete mode deletes all else in the resource group"
        yield at._replace(message=message, change="changed", keys=("properties", "mode"))
    for key in (*without(record.settings, "properties", "location"), *without(properties, "mode")):
        yield at._replace(message="is added with a setting that the original does not ask for", keys=(key,))
    if id_key(record.place) not in places:
        yield at._replace(message="is added in a scope that the original does not deploy to", change="changed")
    parent = record.parent
    if "location" in record.settings and parent and record.settings["location"] != parent.location:
        yield at._replace(message="is added in another location than its parent", keys=("location",))
    parts = parts_of(record.name)
    if any(isinstance(part, str) and not re.fullmatch(r"[\w().-]*", part) for part in parts):
        yield at._replace(message="is added with a name that has characters which ARM does not allow", keys=("name",))
    if (length := _longest(record.name)) > _MAX_NAME:
        message = f"is added with a name that {'has' if length < float('inf') else 'may have'} over 64 characters"
        yield at._replace(message=message, keys=("name",), is_certain=isinstance(record.name, str))


def _longest(text: Any) -> float:
    if not isinstance(text, Symbolic):
        return len(str(text))
    if text.op == "take" and isinstance(text.args[1], int):
        return min(text.args[1], _longest(text.args[0]))
    if text.op == "if":
        return max(map(_longest, text.args[1:]))
    if text.op in ("text", "concat", "tolower", "toupper"):
        return sum(map(_longest, text.args))
    return FIXED_LENGTHS.get(text.op, float("inf"))
