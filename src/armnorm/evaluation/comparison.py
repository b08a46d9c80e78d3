"""How two traces differ. It looks only at what they do, so a gate counts by its read, whatever it is called."""

from collections.abc import Iterator

from armnorm.evaluation.differences import Difference, about_request, in_values
from armnorm.evaluation.display import shown_id, spelled
from armnorm.evaluation.history import in_history
from armnorm.evaluation.nested_changes import in_deployments
from armnorm.evaluation.ordering import in_order
from armnorm.evaluation.pairing import Pairs, by_key, paired_writes
from armnorm.evaluation.terms import parts_of, text
from armnorm.evaluation.trace import Trace
from armnorm.evaluation.values import MISSING, Symbolic, canonical


def differences(before: Trace, after: Trace) -> Iterator[Difference]:
    pairs = list(paired_writes(before.writes, after.writes))
    yield from _in_defaults(before, after)
    yield from _in_writes(before, after, pairs)
    yield from _in_outputs(before, after)
    yield from in_history(before, after)
    yield from _in_reads(before, after)
    yield from in_order(before, after, pairs)
    yield from in_deployments(before, after)


def _in_defaults(before: Trace, after: Trace) -> Iterator[Difference]:
    old, new = before.deployments[0], after.deployments[0]
    for key in (key for key in old.history if key in old.defaulted and key in new.defaulted):
        at = Difference("parameters", key[1], "", keys=("defaultValue",))
        yield from in_values(old.history[key], new.history[key], at, is_secret=key in old.hidden | new.hidden)


def _in_writes(before: Trace, after: Trace, pairs: Pairs) -> Iterator[Difference]:
    for old, new in pairs:
        if old and new:
            is_certain = not isinstance(old.id, Symbolic) and not isinstance(new.id, Symbolic)
            if old.key != new.key:
                message = f"{'is' if is_certain else 'may be'} now {shown_id(new.id, new.type)}"
                yield about_request(old, message, "renamed", is_certain=is_certain)
            names = [{"name": text(parts_of(each.name))} if old.key == new.key else {} for each in (old, new)]
            sent = [name | {"apiVersion": r.version} | r.body for name, r in zip(names, (old, new), strict=True)]
            yield from in_values(sent[0], sent[1], about_request(old, ""))
        elif request := old or new:
            others = (other for other in (after if old else before).writes if other.type == request.type)
            is_certain = not any(Symbolic in (type(other.id), type(request.id)) for other in others)
            message = "is no longer deployed" if old else "is deployed only afterwards"
            yield about_request(request, message, "removed" if old else "added", is_certain=is_certain)


def _in_outputs(before: Trace, after: Trace) -> Iterator[Difference]:
    """To a caller, an output that is null and one that is left out are the same."""
    old, new = ({name: o for name, o in trace.outputs.items() if o["value"] is not None} for trace in (before, after))
    for name in old | new:
        is_hidden = [("outputs", name.lower()) in trace.deployments[0].hidden for trace in (before, after)]
        at = Difference("outputs", name, "has another type or secrecy")
        if name in old and name in new:
            # An object with a secure member and a secureObject are the same to a caller.
            kinds = {side[name]["type"].removeprefix("Secure") for side in (old, new)}
            if len(kinds) > 1 or len(set(is_hidden)) > 1:
                yield at._replace(keys=("type",))
        values = [side[name]["value"] if name in side else MISSING for side in (old, new)]
        yield from in_values(values[0], values[1], at, is_secret=any(is_hidden))


def _in_reads(before: Trace, after: Trace) -> Iterator[Difference]:
    nested = {record.key for trace in (before, after) for record in trace.deployments}
    old, new = ([read for read in trace.reads if read.key not in nested] for trace in (before, after))
    old_by_key, new_by_key = by_key(old), by_key(new)
    outside = {request.number for request in after.outside_reads}
    needed = (read for read in before.outside_reads if not read.is_incidental and read.key not in nested)
    lost = [read for read in needed if not new_by_key[read.key]]
    gained = [read for read in new if not old_by_key[read.key]]
    is_certain = not (lost and gained and any(isinstance(read.id, Symbolic) for read in lost + gained))
    for read in lost:
        yield about_request(read, "is no longer required to exist", "removed", is_certain=is_certain)
    for read in (read for read in new if read.method == "POST" or read.number in outside):
        same = (read.action, canonical(read.body))
        if not (twins := [twin for twin in old_by_key[read.key] if (twin.action, canonical(twin.body)) == same]):
            message = f"{read.action or 'a read'} happens only afterwards"
            yield about_request(read, message, "added", is_certain=is_certain)
        elif read.version not in [twin.version for twin in twins]:
            yield about_request(read, f"is read with {spelled(read.version)}", keys=("apiVersion",))
