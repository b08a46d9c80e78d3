"""What deployment history shows after a change, and did not show before it."""

from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.differences import Difference, about_deployment
from armnorm.evaluation.display import spelled
from armnorm.evaluation.places import id_key
from armnorm.evaluation.trace import Record, Trace
from armnorm.evaluation.values import (
    FIXED_LENGTHS,
    LISTED,
    TESTS,
    Origins,
    Symbolic,
    leaves,
    origins_in,
    root_of,
    terms_in,
)

_SHOWING_ALL_PARTS = ("text", "concat", "string", "if", "coalesce")


def in_history(before: Trace, after: Trace) -> Iterator[Difference]:
    """Neither a secret nor a value that was read from Azure shows in it, unless the original showed it there."""
    hidden = {(record.key, name) for record in before.deployments for name in record.hidden}
    public = _Public(before)
    for record, name, value in _visible(after):
        was_hidden = (record.key, name) in hidden and name not in record.defaulted and value is not None
        keys, secrets = tuple(filter(None, name)), public.new_secrets_in(value)
        if was_hidden or secrets - public.in_part:
            yield about_deployment(record, "shows a secret in deployment history", keys=keys)
        elif shown := sorted(map(spelled, public.new_reads_in(value))):
            yield about_deployment(record, f"shows {shown[0]} in deployment history", keys=keys, change="added")
        elif secrets:
            message = "may show more of a secret in deployment history"
            yield about_deployment(record, message, keys=keys, is_certain=False)


def _visible(trace: Trace) -> Iterator[tuple[Record, tuple[str, str], Any]]:
    return ((r, name, value) for r in trace.deployments for name, value in r.history.items() if name not in r.hidden)


class _Public:
    """What a trace shows in history. `in_part` has the secrets that something there is made from."""

    def __init__(self, trace: Trace) -> None:
        values = [value for _, _, value in _visible(trace)]
        everything = [[*record.history.values()] for record in trace.deployments] + [r.body for r in trace.requests]
        self._secrets = origins_in(everything)
        self._modules = {record.key for record in trace.deployments}  # What they return is in history already.
        self._reads = _reads_in(values)
        self._whole: set[str] = set()  # A secret's origin is the `repr` of the value that was made secure.
        self._add_whole(values)
        self.in_part = _spelled_out(values, set())

    def _add_whole(self, value: Any) -> None:
        for leaf in leaves(value):
            if (form := repr(leaf)) not in self._whole:
                self._whole.add(form)
                if isinstance(leaf, Symbolic) and leaf.op in _SHOWING_ALL_PARTS:
                    self._add_whole(list(leaf.args))
            if isinstance(leaf, str):
                self._whole.update(origin for origin in origins_in(leaf) if origin[1:-1] in form)

    def new_secrets_in(self, value: Any) -> Origins:
        return frozenset(o for o in _spelled_out(value, self._whole) if o in self._secrets or o.startswith(LISTED))

    def new_reads_in(self, value: Any) -> list[Symbolic]:
        reads = (read for read in _reads_in(value) if not self._has_read(read))
        return [read for read in reads if id_key(root_of(read).args[0]) not in self._modules]

    def _has_read(self, read: Symbolic) -> bool:
        return read in self._reads or (read.op == "get" and self._has_read(read.args[0]))


def _spelled_out(value: Any, public: set[str]) -> Origins:
    """The secrets that can be read from `value`, but for those parts of it whose `repr` is in `public`."""

    def is_harmless(leaf: Any) -> bool:
        return not origins_in(leaf) or repr(leaf) in public or (isinstance(leaf, Symbolic) and _is_opaque(leaf))

    terms = [term for term in terms_in(value, is_harmless) if not is_harmless(term)]
    found: set[str] = set()
    for leaf in leaves([value, *(list(term.args) for term in terms)]):
        if not is_harmless(leaf):
            found |= leaf.origins - origins_in(list(leaf.args) if isinstance(leaf, Symbolic) else None)
    return frozenset(found - public)


def _is_opaque(term: Symbolic) -> bool:
    """A test, a length or a hash does not spell out what it is made from."""
    return term.op in TESTS or term.op in ("length", *FIXED_LENGTHS)


def _is_read(term: Symbolic) -> bool:
    return term.sources == (term,) and root_of(term).op != "parameter"


def _reads_in(value: Any) -> set[Symbolic]:
    return set(filter(_is_read, terms_in(value, lambda term: _is_opaque(term) or _is_read(term))))
