"""Which write of one deployment corresponds to which of another."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.trace import Record, Request
from armnorm.evaluation.values import canonical

Pairs = list[tuple[Request | None, Request | None]]
_MAX_CANDIDATES = 50


def by_key(requests: list[Request]) -> dict[str, list[Request]]:
    grouped = defaultdict(list)
    for request in requests:
        grouped[request.key].append(request)
    return grouped


def paired_writes(before: list[Request], after: list[Request]) -> Iterator[tuple[Request | None, Request | None]]:
    """By id first. Of the rest, two of one type are one renamed resource if they are more alike than not."""
    unmatched, lost = by_key(after), []
    for old in before:
        if twins := unmatched[old.key]:
            yield old, twins.pop(_likeliest(old, twins) if twins[1:] else 0)
        else:
            lost.append(old)
    gained: dict[str, list[tuple[Request, set[Any]]]] = defaultdict(list)
    for new in (request for twins in unmatched.values() for request in twins):
        gained[new.type.lower()].append((new, _content(new)))
    for old in lost:
        candidates, content = gained[old.type.lower()], _content(old)
        scores = [
            2 * len(content & other) / (len(content) + len(other)) + _has_same_symbol(old, new)
            for new, other in candidates[:_MAX_CANDIDATES]
        ]
        yield old, candidates.pop(scores.index(max(scores)))[0] if scores and max(scores) > 0.5 else None
    yield from ((None, new) for candidates in gained.values() for new, _ in candidates)


def _likeliest(old: Request, twins: list[Request]) -> int:
    """Of several writes to one id, that with the same content, and then that in the same module."""
    content, modules = _content(old), _modules_around(old.deployment)
    scores = [(_content(twin) == content, len(modules & _modules_around(twin.deployment))) for twin in twins]
    return scores.index(max(scores))


def _modules_around(record: Record) -> set[str]:
    return {record.key} | _modules_around(record.parent) if record.parent else set()


def _has_same_symbol(old: Request, new: Request) -> bool:
    return old.source == new.source and isinstance(old.source[-1], str)


def _content(request: Request) -> set[Any]:
    """Each leaf of the request, with its path."""

    def below(value: Any, path: tuple[Any, ...]) -> Iterator[Any]:
        if value and isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from below(item, (*path, key))
        else:
            yield path, canonical(value)

    return set(below([request.version, request.body], ()))
