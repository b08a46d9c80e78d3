"""How two traces differ. It looks only at what they do, so a gate counts by its read, whatever it is called."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from armnorm.diagnostics import Path, jmespath_of
from armnorm.evaluation.display import MASK, shown_id, shown_key, spelled
from armnorm.evaluation.places import id_key
from armnorm.evaluation.terms import equals
from armnorm.evaluation.trace import Record, Request, Trace
from armnorm.evaluation.values import LISTED, MISSING, Symbolic, canonical, leaves, origins_in


class Difference(NamedTuple):
    """Not `is_certain` where two symbolic values are spelled differently, and may be equal all the same."""

    path: str
    message: str
    is_certain: bool = True


def differences(before: Trace, after: Trace) -> Iterator[Difference]:
    if found := [*_in_interface(before, after), *_in_writes(before, after), *_in_outputs(before, after)]:
        yield from found
    yield from _in_history(before, after)
    if not found:  # With other writes, order would be compared between things that do not correspond.
        yield from _in_reads(before, after)
        yield from _in_order(before, after)
        yield from _in_deployments(before, after)
        for risk in (risk for risk in after.risks if risk not in before.risks):
            yield Difference(
                "@", f"only the result depends on {spelled(risk[0])}: {after.risks[risk]}", is_certain=False
            )


def _path(section: str, name: Any, *keys: str | int) -> str:
    return jmespath_of((section, shown_id(name), *keys))


def _in_values(old: Any, new: Any, keys: Path, is_secret: bool = False) -> Iterator[Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        for position, key in enumerate(old | new):
            name = shown_key(key, position)
            yield from _in_values(old.get(key, MISSING), new.get(key, MISSING), (*keys, name), is_secret)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from _in_values(*pair, (*keys, position), is_secret)
    elif canonical(old) != canonical(new):
        # A secret of one side may be in the clear on the other.
        is_secret = is_secret or bool(origins_in([old, new]))
        texts = ["absent" if value is MISSING else MASK if is_secret else spelled(value) for value in (old, new)]
        are_sources = all(isinstance(value, Symbolic) and value.sources == (value,) for value in (old, new))
        is_certain = MISSING in (old, new) or are_sources or equals(old, new) is False
        yield Difference(
            jmespath_of(keys), f"{texts[0]} {'became' if is_certain else 'may differ from'} {texts[1]}", is_certain
        )


def _in_interface(before: Trace, after: Trace) -> Iterator[Difference]:
    for key, name in (before.interface | after.interface).items():
        if (key in before.interface) != (key in after.interface):
            yield Difference(jmespath_of((key[0], name)), "is gone" if key in before.interface else "is new")
    for name in sorted(after.deployments[0].omitted - before.deployments[0].omitted):
        yield Difference(jmespath_of(("parameters", after.interface["parameters", name])), "is now required")
    for name in (name for name in before.outputs if name in after.outputs):
        # An object with a secure member and a secureObject are the same to a caller.
        old, new = (
            (t.outputs[name]["type"].removeprefix("Secure"), ("outputs", name.lower()) in t.deployments[0].hidden)
            for t in (before, after)
        )
        if old != new:
            yield Difference(jmespath_of(("outputs", name, "type")), "has another type or secrecy")


def _writes(trace: Trace) -> list[Request]:
    return [request for request in trace.requests if request.method == "PUT"]


def _in_writes(before: Trace, after: Trace) -> Iterator[Difference]:
    unmatched: dict[str, list[Request]] = defaultdict(list)
    for request in _writes(after):
        unmatched[request.key].append(request)
    lost = []
    for old in _writes(before):
        if not (twins := unmatched[old.key]):
            lost.append(old)
            continue
        same = (
            at
            for at, twin in enumerate(twins)
            if canonical([twin.version, twin.body]) == canonical([old.version, old.body])
        )
        new = twins.pop(next(same, 0) if twins[1:] else 0)
        sent = ({"apiVersion": request.version, **request.body} for request in (old, new))
        yield from _in_values(next(sent), next(sent), ("resources", shown_id(old.id)))
    gained = [request for twins in unmatched.values() for request in twins]
    for requests, others, message in (
        (lost, gained, "is no longer deployed"),
        (gained, lost, "is deployed only afterwards"),
    ):
        for request in requests:
            doubtful = (o for o in others if o.type == request.type and Symbolic in (type(o.id), type(request.id)))
            yield Difference(_path("resources", request.id), message, not any(doubtful))


def _in_outputs(before: Trace, after: Trace) -> Iterator[Difference]:
    """To a caller, an output that is null and one that is left out are the same."""
    old, new = ({name: o for name, o in trace.outputs.items() if o["value"] is not None} for trace in (before, after))
    for name in old | new:
        is_secret = any(("outputs", name.lower()) in trace.deployments[0].hidden for trace in (before, after))
        values = [side[name]["value"] if name in side else MISSING for side in (old, new)]
        yield from _in_values(values[0], values[1], ("outputs", name), is_secret)


class _Order:
    """For each request, the resources that are written, or otherwise reached, before it. One bit a resource."""

    def __init__(self, trace: Trace, bits: dict[str, int]) -> None:
        self.written: list[int] = []
        self.reached: list[int] = []
        for request in trace.requests:
            written, reached, remaining = 0, 0, request.after
            while remaining:
                latest = trace.requests[remaining.bit_length() - 1]
                remaining &= ~(latest.after | 1 << latest.number)
                bit = bits.setdefault(latest.key, 1 << len(bits))
                written |= self.written[latest.number] | (bit if latest.method == "PUT" else 0)
                reached |= self.reached[latest.number] | bit
            self.written.append(written)
            self.reached.append(reached)


def _in_order(before: Trace, after: Trace) -> Iterator[Difference]:
    """Every write and read still waits for what it waited for. Waiting for more is not a difference."""
    bits: dict[str, int] = {}
    old, new = _Order(before, bits), _Order(after, bits)
    names = {bits[request.key]: request.id for request in before.requests if request.key in bits}

    def no_longer_waits(section: str, request: Request, losses: list[int]) -> Iterator[Difference]:
        if losses and all(losses):
            lost = shown_id(names[1 << losses[0].bit_length() - 1])
            yield Difference(_path(section, request.id, "after"), f"no longer waits for {lost}")

    writes, reads = _by_key(_writes(after)), _by_key([r for r in before.requests if r.method != "PUT"])
    for write in _writes(before):
        at = write.number
        losses = [
            old.reached[at] & ~new.reached[t.number] | old.written[at] & ~new.written[t.number]
            for t in writes[write.key]
        ]
        yield from no_longer_waits("resources", write, losses)
    for read in (request for request in after.requests if request.method != "PUT"):
        twins = [twin for twin in reads[read.key] if twin.action == read.action]
        yield from no_longer_waits("required", read, [old.written[t.number] & ~new.written[read.number] for t in twins])


def _by_key(requests: list[Request]) -> dict[str, list[Request]]:
    grouped = defaultdict(list)
    for request in requests:
        grouped[request.key].append(request)
    return grouped


def _in_reads(before: Trace, after: Trace) -> Iterator[Difference]:
    nested = {id_key(record.id) for trace in (before, after) for record in trace.deployments}
    old, new = ([r for r in trace.requests if r.method != "PUT" and r.key not in nested] for trace in (before, after))
    old_by_key, new_by_key = _by_key(old), _by_key(new)
    outside = {request.number for request in after.outside_reads}
    lost = [read for read in before.outside_reads if read.key not in nested and not new_by_key[read.key]]
    is_certain = not (
        any(isinstance(read.id, Symbolic) for read in lost) and any(not old_by_key[read.key] for read in new)
    )
    for read in lost:
        yield Difference(_path("required", read.id), "is no longer required to exist", is_certain)
    for read in (read for read in new if read.method == "POST" or read.number in outside):
        twins = [
            t for t in old_by_key[read.key] if (t.action, canonical(t.body)) == (read.action, canonical(read.body))
        ]
        if not twins:
            yield Difference(
                _path("required", read.id), f"{read.action or 'a read'} happens only afterwards", is_certain
            )
        elif read.version not in [twin.version for twin in twins]:
            yield Difference(_path("required", read.id, "apiVersion"), f"is read with {spelled(read.version)}")


def _in_deployments(before: Trace, after: Trace) -> Iterator[Difference]:
    """Nested deployments keep their names and settings. Added ones must not collide."""
    records = {id_key(record.id): record for record in after.deployments}
    old, new = (Counter(id_key(record.id) for record in trace.deployments) for trace in (before, after))
    for record in before.deployments:
        if (twin := records.get(id_key(record.id))) is None:
            yield Difference(_path("deployments", record.id), "is gone", not isinstance(record.id, Symbolic))
        elif old[id_key(record.id)] == 1:
            yield from _in_values(record.settings, twin.settings, ("deployments", shown_id(record.id)))
    for key, times in new.items():
        if key not in old and times > max(old.values()):
            yield Difference(_path("deployments", records[key].id), f"{times} added deployments share this name")


def _visible(trace: Trace) -> Iterator[tuple[Record, tuple[str, str], Any]]:
    return ((r, name, value) for r in trace.deployments for name, value in r.history.items() if name not in r.hidden)


def _in_history(before: Trace, after: Trace) -> Iterator[Difference]:
    """Nothing that was hidden from deployment history shows in it, under its old name or any other."""
    hidden = {(id_key(record.id), name) for record in before.deployments for name in record.hidden}
    secrets = origins_in(
        [[*record.history.values()] for record in before.deployments] + [r.body for r in before.requests]
    )
    public = [value for _, _, value in _visible(before)]
    were_public = origins_in(public) | {repr(leaf) for leaf in leaves(public)}
    for record, name, value in _visible(after):
        was_hidden = (id_key(record.id), name) in hidden and name not in record.defaulted
        newly_shown = origins_in(value) - were_public
        if was_hidden or any(origin in secrets or origin.startswith(LISTED) for origin in newly_shown):
            yield Difference(_path("deployments", record.id, *name), "shows a secret in deployment history")
