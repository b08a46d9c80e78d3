"""Finds the input with which two templates part ways, or with which a condition takes its other course.

A term that is made from open input is worked out for many values, which costs far less than a deployment. What comes
of it is only a suggestion: a full trial decides.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, product
from math import prod
from random import Random
from typing import Any

from armnorm.evaluation.errors import Stop
from armnorm.evaluation.instances import instantiated
from armnorm.evaluation.values import TESTS, Symbolic, canonical, constants_in, is_concrete, terms_in
from armnorm.functions import Undecided

Witness = dict[Symbolic, Any]
_MAX_TRIES, _MAX_WORK, _MAX_WITNESSES, _MAX_LENGTH = 300, 60_000, 6, 300


def open_input(*name: str) -> Symbolic:
    """A parameter or, without a name, the region. Unlike a sample, it may be empty."""
    return Symbolic("open", *name)


REGION = open_input()


def witnesses(
    terms: list[Symbolic], typical: dict[Symbolic, list[Any]], admits: Callable[[str, Any], bool]
) -> Iterator[Witness]:
    """One for each way in which the terms that are made from the same inputs come out. `typical` has values of each."""
    groups: dict[frozenset[Symbolic], list[Symbolic]] = defaultdict(list)
    for term in terms:
        groups[frozenset(part for part in terms_in(term) if part in typical)].append(term)
    work = 0
    for inputs, group in groups.items():
        parts, names, seen = list(terms_in(group)), sorted(inputs, key=lambda each: each.args), set[object]()
        constants = list(dict.fromkeys(each for part in parts if part not in typical for each in _suggested_by(part)))
        candidates = [
            [value for value in _candidates(typical[name], constants) if not name.args or admits(name.args[0], value)]
            for name in names
        ]
        for values in chain(_alike(candidates), _combinations(candidates)) if names and all(candidates) else ():
            if (work := work + len(parts)) > _MAX_WORK:
                return
            witness = dict(zip(names, values, strict=True))
            if (course := _course(group, witness)) not in seen and len(seen) < _MAX_WITNESSES:
                seen.add(course)
                yield witness


def _suggested_by(term: Symbolic) -> list[Any]:
    """An id, or its fixed part, is no value for a name in it, unless the template tests for it."""
    constants = constants_in(list(term.args))
    return [each for each in constants if term.op in TESTS or each == "/" or not str(each).startswith("/")]


def _course(terms: list[Symbolic], witness: Witness) -> object:
    """What one term comes to. Of several, which are true and which are alike."""
    results: list[Any] = [None] * len(terms)
    for at, term in enumerate(terms):
        with suppress(Stop, Undecided, RecursionError):
            results[at] = instantiated(term, witness)
    forms = list(map(canonical, results))
    if not terms[1:]:
        return forms[0]
    return tuple(f if isinstance(result, bool) else forms.index(f) for f, result in zip(forms, results, strict=True))


def _candidates(typical: list[Any], constants: list[Any]) -> list[Any]:
    texts = [constant for constant in constants if isinstance(constant, str)]
    numbers = [constant + step for constant in constants if isinstance(constant, int) for step in (0, 1, -1)]
    lengths = [number for number in numbers if 0 < number <= _MAX_LENGTH]
    first, more = typical[0], list[Any]()
    if type(first) is int:
        more = [*numbers, *range(_MAX_LENGTH // 2)]
    elif isinstance(first, str):
        more = [form for text in texts for form in (text, text.swapcase(), f"{text}x", f"x{text}")]
        more += ("x" * length for length in lengths)
    elif isinstance(first, list):
        more = [[text] for text in texts] + [_items_like(first, length) for length in lengths]
    elif isinstance(first, dict):
        more = [first | {text: "x"} for text in texts]
    crossed = (value for other in typical[1:] for value in _crossed(first, other, {text.lower() for text in texts}))
    more += islice(crossed, _MAX_TRIES)
    return list({canonical(value): value for value in (*typical, *more) if is_concrete(value)}.values())


def _crossed(value: Any, other: Any, keys: set[str]) -> Iterator[Any]:
    """`value`, with one member that `keys` names as it is in `other`. Typical values give like members like values."""
    if isinstance(value, list) and isinstance(other, list) and value and other:
        yield from ([item, *value[1:]] for item in _crossed(value[0], other[0], keys))
    elif isinstance(value, dict) and isinstance(other, dict):
        for key in (key for key in value if key.lower() in keys):
            if key in other:
                yield from (value | {key: member} for member in _crossed(value[key], other[key], keys))
            else:
                yield {name: member for name, member in value.items() if name != key}
    elif value != other:
        yield other


def _items_like(items: list[Any], count: int) -> list[Any]:
    return [f"{items[0]}{n}" for n in range(count)] if items and isinstance(items[0], str) else items[:1] * count


def _alike(candidates: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    """Typical texts all differ, so here the inputs get one and the same."""
    firsts = [each[0] for each in candidates]
    if (texts := [value for value in firsts if isinstance(value, str)])[1:]:
        yield tuple(texts[0] if isinstance(value, str) else value for value in firsts)


def _combinations(candidates: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    if prod(map(len, candidates)) <= _MAX_TRIES or not candidates[1:]:
        return islice(product(*candidates), _MAX_TRIES)
    random = Random(0)  # The typical values come first, and are picked most often.
    return (tuple(each[int(len(each) * random.random() ** 3)] for each in candidates) for _ in range(_MAX_TRIES))
