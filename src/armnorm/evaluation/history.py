"""How two traces differ in their nested deployments, and in what deployment history shows of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.differences import Difference, in_values
from armnorm.evaluation.display import shown_id, spelled
from armnorm.evaluation.places import id_key
from armnorm.evaluation.terms import parts_of
from armnorm.evaluation.trace import Record, Trace
from armnorm.evaluation.values import LISTED, TESTS, Symbolic, as_secret, is_op, leaves, origins_in, terms_in
from armnorm.template.structure import DEPLOYMENT_TYPE, lower_keys, without

_MAX_NAME = 64
_LENGTHS = {"uniquestring": 13, "guid": 36, "newguid": 36}


def _about(record: Record, message: str, **fields: Any) -> Difference:
    return Difference("deployments", shown_id(record.id, DEPLOYMENT_TYPE), message, **fields)


def _by_id(trace: Trace) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for record in trace.deployments:
        grouped[id_key(record.id)].append(record)
    return grouped


def in_deployments(before: Trace, after: Trace) -> Iterator[Difference]:
    old, new = _by_id(before), _by_id(after)
    for key, records in old.items():
        for record in (record for record in records if record.parent):
            found = [list(in_values(record.settings, twin.settings, _about(record, ""))) for twin in new.get(key, ())]
            is_certain = not isinstance(record.id, Symbolic)
            gone = _about(record, "is gone", change="changed" if _acts_by_itself(record) else "removed")
            yield from min(found, key=len, default=[gone._replace(is_certain=is_certain)])
    # A module that runs several times under one name brings its added deployments each time.
    most = max(map(len, old.values()))
    places = {id_key(record.place) for record in before.deployments}
    for key, records in new.items():
        if len(records) > (len(old[key]) if key in old else most):
            yield _about(records[0], f"{len(records)} deployments share this name", change="added")
        for record in (record for record in records if key not in old and record.parent):
            yield from _in_added(record, places)


def _acts_by_itself(record: Record) -> bool:
    """Complete mode deletes, and the name of a `pid-` deployment says who is credited with the usage."""
    is_complete = str(lower_keys(record.settings["properties"]).get("mode")).lower() == "complete"
    return is_complete or id_key(record.name).startswith("pid-")


def _in_added(record: Record, places: set[str]) -> Iterator[Difference]:
    """An added deployment must do nothing by itself, and must not fail where the original deploys."""
    at = _about(record, "", change="added")
    properties = lower_keys(record.settings["properties"])
    if str(properties.get("mode")).lower() != "incremental":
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
    return _LENGTHS.get(text.op, float("inf"))


def _visible(trace: Trace) -> Iterator[tuple[Record, tuple[str, str], Any]]:
    return ((r, name, value) for r in trace.deployments for name, value in r.history.items() if name not in r.hidden)


def _is_opaque(term: Symbolic) -> bool:
    """A test, a length or a hash does not spell out what it is made from."""
    return term.op in TESTS or term.op in ("length", *_LENGTHS)


def _is_read(term: Symbolic) -> bool:
    return term.sources == (term,) and not is_op(_root_of(term), "parameter")


def _root_of(term: Symbolic) -> Symbolic:
    return _root_of(term.args[0]) if term.op == "get" else term


def _reads_in(value: Any) -> set[Symbolic]:
    return set(filter(_is_read, terms_in(value, lambda term: _is_opaque(term) or _is_read(term))))


def _is_within(read: Symbolic, public: set[Symbolic]) -> bool:
    return read in public or (read.op == "get" and _is_within(read.args[0], public))


def in_history(before: Trace, after: Trace) -> Iterator[Difference]:
    """Neither a secret nor a value that was read from Azure shows in it, unless the original showed it there."""
    hidden = {(id_key(record.id), name) for record in before.deployments for name in record.hidden}
    secrets = origins_in([[*r.history.values()] for r in before.deployments] + [r.body for r in before.requests])
    public = [value for _, _, value in _visible(before)]
    were_public, public_reads = origins_in(public) | origins_in(as_secret(public)), _reads_in(public)
    modules = {id_key(record.id) for record in before.deployments}  # What they return is in history already.
    for record, name, value in _visible(after):
        at = _about(record, "shows a secret in deployment history", keys=tuple(filter(None, name)))
        spelled_out = [leaf for leaf in leaves(value) if not (isinstance(leaf, Symbolic) and _is_opaque(leaf))]
        was_hidden = (id_key(record.id), name) in hidden and name not in record.defaulted and value is not None
        if was_hidden or any(o in secrets or o.startswith(LISTED) for o in origins_in(spelled_out) - were_public):
            yield at
        else:
            reads = (read for read in _reads_in(value) if id_key(_root_of(read).args[0]) not in modules)
            if shown := sorted(spelled(read) for read in reads if not _is_within(read, public_reads)):
                yield at._replace(message=f"shows {shown[0]} in deployment history", change="added")
