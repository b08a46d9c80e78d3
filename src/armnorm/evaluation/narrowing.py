"""What an update narrows in a converted template, whose declarations no longer say what their members must be."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from armnorm.evaluation.errors import Failure
from armnorm.evaluation.instances import Values, instantiated
from armnorm.evaluation.risks import LONG_TEXT, is_ruled_out
from armnorm.evaluation.trace import Risk, Trace
from armnorm.evaluation.values import (
    Symbolic,
    is_concrete,
    is_op,
    leaves,
    terms_in,
)
from armnorm.functions import Undecided

_OF_EACH_KIND: tuple[Any, ...] = ("other", 1, True, [], {}, None)


def stricter_checks(before: Trace, after: Trace) -> Iterator[tuple[str, Symbolic]]:
    """Each parameter, and the part of it, for which `after` rejects a value that passes the checks of `before`."""
    old = defaultdict(list)
    for risk in _intended(before):
        old[_subject_of(risk)].append(risk)
    for risk in (risk for risk in _intended(after) if (risk.term, risk.truth) not in before.risks):
        inputs, _ = subject = _subject_of(risk)
        made_from = list(terms_in([risk.term, [guard.value for guard in risk.guards]]))
        samples = [term for term in made_from if term.op == "sample"]
        is_of_input = len(inputs) == 1 and samples and not any(term.sources for term in made_from)
        if is_of_input and not is_ruled_out(risk, before, {}):
            terms = terms_in([each.term for each in (risk, *old[subject])], _is_input)
            constants = [leaf for t in terms if not _is_input(t) for leaf in leaves(list(t.args)) if is_concrete(leaf)]
            numbers = [n + step for n in constants if type(n) is int for step in (-1, 1)]
            texts = ["x" * n for n in numbers if 0 <= n <= len(LONG_TEXT)]
            for value in (*constants, *numbers, *texts, *_OF_EACH_KIND):
                values = dict.fromkeys(inputs, value)
                if _comes_true(risk, values) and all(_comes_true(each, values) is False for each in old[subject]):
                    yield (
                        re.split(r"[.\[]", samples[0].args[0])[0],
                        samples[0] if is_op(next(iter(inputs)), "variable") else next(iter(inputs)),
                    )
                    break


def _intended(trace: Trace) -> Iterator[Risk]:
    return (risk for risks in trace.risks.values() for risk in risks if risk.is_intended)


def _is_input(term: Symbolic) -> bool:
    return term.op in ("sample", "variable", "get")


def _subject_of(risk: Risk) -> tuple[frozenset[Symbolic], str]:
    """The values that it tests, and the arrays that those are items of."""
    arrays = [guard.value for guard in risk.guards if guard.term.op == "variable"]
    return frozenset(filter(_is_input, terms_in(risk.term, _is_input))), repr(arrays)


def _comes_true(risk: Risk, values: Values) -> bool | None:
    try:
        return None if isinstance(answer := instantiated(risk.term, values), Symbolic) else answer == risk.truth
    except (Failure, Undecided):
        return None
