"""The findings that a repair could silence, but must not, because the fault is real."""

from collections.abc import Iterator
from itertools import pairwise

from armnorm.analysis.facts import Facts
from armnorm.diagnostics import Diagnostic, Path
from armnorm.diagnostics.codes import Code
from armnorm.expressions.names import PARAMETERS, READS, function_bit
from armnorm.expressions.syntax import is_expression
from armnorm.marketplace.origin import Origin
from armnorm.marketplace.remedies import REMEDIES
from armnorm.template.modules import BODY
from armnorm.template.normalizing import normalized
from armnorm.template.structure import lower_keys

CODE = "ARM731"
MEANING = Code("warning", "A module is given a fixed VM size", "pass a parameter, so that customers can choose")

_TRIED = {remedy.finding for remedy in REMEDIES}


def repairable(found: list[Diagnostic], origin: Origin) -> list[Diagnostic]:
    with_password = {each.keys[:-1] for each in found if each.code == "ARM832"}
    return [
        each
        for each in found
        if each.code in _TRIED
        and each.keys not in with_password
        and not (each.code == "ARM712" and _is_fixed(each.keys, origin) and not _is_argument(each.keys))
    ]


def fixed_sizes(done: list[Diagnostic], origin: Origin) -> Iterator[Diagnostic]:
    """The module takes the size as a parameter, which is what arm-ttk asks. Its caller could still do better."""
    for note in done:
        if note.code == "ARM747" and _is_fixed(note.keys, origin):
            yield Diagnostic(CODE, "this module is given a fixed VM size", note.keys, MEANING.hint, rule=MEANING)


def _is_argument(keys: Path) -> bool:
    return ("properties", "parameters") in pairwise(keys)


def _is_fixed(keys: Path, origin: Origin) -> bool:
    """Whether the user's own template gives the size as a constant, there or in its variables."""
    size = origin.value(keys)
    size = lower_keys(size).get("value", size)
    if not is_expression(size):
        return type(size) is str
    ends = [end for end, pair in enumerate(pairwise(keys), 2) if pair == BODY]
    level = origin.value(keys[: max(ends, default=0)])
    calls = Facts(normalized(level)).calls_behind(size)
    return not any(function_bit(node.name) & (PARAMETERS | READS) for node in calls)
