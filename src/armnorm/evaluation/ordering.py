"""Whether every write and read still waits for what it waited for. Waiting for more is not a difference."""

from collections.abc import Iterator

from armnorm.evaluation.differences import Difference, about_request
from armnorm.evaluation.display import shown_id
from armnorm.evaluation.pairing import Pairs, by_key
from armnorm.evaluation.trace import Request, Trace


class _Order:
    """For each request, the writes that end before it, and the resources that are reached in any way before it.

    `writes` has a bit for each write by its number, since one resource may be written twice. `resources` has one by id.
    """

    def __init__(self, trace: Trace, writes: dict[int, int], resources: dict[str, int]) -> None:
        self.written: list[int] = []
        self.reached: list[int] = []
        for request in trace.requests:
            written, reached, remaining = 0, 0, request.after
            while remaining:
                latest = trace.requests[remaining.bit_length() - 1]
                remaining &= ~(latest.after | 1 << latest.number)
                written |= self.written[latest.number] | writes.get(latest.number, 0)
                reached |= self.reached[latest.number] | resources.get(latest.key, 0)
            self.written.append(written)
            self.reached.append(written | reached)


def in_order(before: Trace, after: Trace, pairs: Pairs) -> Iterator[Difference]:
    writes = [(old, new) for old, new in pairs if old and new and old.key == new.key]
    kept = {request.key for request in after.requests}
    resources = list({r.key: r for r in (*before.reads, *before.writes) if r.key in kept}.values())
    by_bit = [*resources, *(write for write, _ in writes)]
    bits = {request.key: 1 << at for at, request in enumerate(resources)}
    old, new = (
        _Order(trace, {pair[side].number: 1 << at for at, pair in enumerate(writes, len(resources))}, bits)
        for side, trace in enumerate((before, after))
    )

    def no_longer_waits(request: Request, losses: list[int]) -> Iterator[Difference]:
        if losses and all(losses):
            lost = by_bit[losses[0].bit_length() - 1]
            yield about_request(request, f"no longer waits for {shown_id(lost.id, lost.type)}", keys=("after",))

    for write, twin in writes:
        yield from no_longer_waits(write, [old.reached[write.number] & ~new.reached[twin.number]])
    old_reads, new_reads = (
        [request for request in trace.requests if request.method in ("GET", "POST")] for trace in (before, after)
    )
    earlier, later = by_key(old_reads), by_key(new_reads)
    for read in new_reads:  # None is made sooner than the original made it,
        twins = [twin for twin in earlier[read.key] if twin.action == read.action]
        yield from no_longer_waits(read, [old.written[t.number] & ~new.written[read.number] for t in twins])
    for read in (read for read in old_reads if not read.is_incidental):  # and an early one does not replace a late one.
        twins = [twin for twin in later[read.key] if read.action in ("", twin.action)]
        yield from no_longer_waits(read, [old.written[read.number] & ~new.written[t.number] for t in twins])
