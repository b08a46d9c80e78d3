"""`verify`: the one place where the converter and the evaluator meet."""

from collections.abc import Iterable, Mapping
from typing import Any

from armnorm.converting import convert
from armnorm.evaluation.expansion import arguments_in
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.verdicts import Verification, compare
from armnorm.reading.source import private_copy
from armnorm.template.documents import require_template

__all__ = ["Verification", "verify"]


def verify(
    before: Mapping[str, Any],
    after: Mapping[str, Any] | None = None,
    parameters: Mapping[str, Any] | Iterable[Mapping[str, Any]] | None = None,
    *,
    allow: Iterable[str] = (),
    root_only: bool = False,
    **target: str,
) -> Verification:
    """Compares what two templates deploy. Without `after`, `before` is converted, which may raise `Refusal`.

    `parameters` is one parameter set or several, each as `expand` takes it. Without any, sets are generated.
    """
    sets = [parameters] if isinstance(parameters, Mapping) else parameters or ()
    given = [(f"set {number}", arguments_in(private_copy(each))) for number, each in enumerate(sets, 1)]
    result = convert(before, allow=allow, root_only=root_only) if after is None else private_copy(after)
    return compare(require_template(private_copy(before)), require_template(result), given, Target(**target))
