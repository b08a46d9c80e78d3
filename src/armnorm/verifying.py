"""`verify`: the one place where the converter and the evaluator meet."""

from collections.abc import Callable, Iterable
from typing import Any

from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import lower, render
from armnorm.evaluation.arguments import ParameterFiles, named_sets
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.sources import Given, Source, programs_of
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.verdicts import Verification, compare
from armnorm.reading.compiling import compiling
from armnorm.reading.offers import Offer
from armnorm.reading.source import load

__all__ = ["Verification", "verify"]
_FINDINGS = [f"ARM{number}" for number in range(700, 800)]


def verify(
    before: Given,
    after: Given | None = None,
    parameters: ParameterFiles = None,
    *,
    allow: Iterable[str] = (),
    root_only: bool = False,
    prune: bool = False,
    marketplace: bool = False,
    no_restore: bool = False,
    **target: str,
) -> Verification:
    """Compares what two templates deploy. Without `after`, `before` is converted, which may raise `Refusal`.

    Each is a dict or a path, as `expand` takes it. `parameters` is one parameter set or several. Without any, sets are
    generated.
    """
    options = Options.of(allow, root_only, prune=prune, marketplace=marketplace)
    with compiling(no_restore=no_restore):
        result = None if after is None else Source(after)
        return verification_of(Source(before), result, named_sets(parameters), options, Target(**target))


def verification_of(
    before: Source,
    after: Source | None,
    given: list[tuple[str, dict[str, Any]]],
    options: Options,
    target: Target,
    on_progress: Callable[[int], object] | None = None,
) -> Verification:
    programs = programs_of(before, after) if after else (before.program(), _converted(before, options))
    return compare(
        *programs,
        given,
        target,
        checks_may_be_lost="no-checks" in options.allow,
        is_own_conversion=not after,
        on_progress=on_progress,
    )


def _converted(source: Source, options: Options) -> Program:
    """Read back from the bytes that would be written, so that the printer is judged too."""
    # Whether the result is fit for the Marketplace is for `check` to say.
    options = options._replace(ignore=frozenset(_FINDINGS))
    if source.offer:
        return _converted_offer(source, source.offer, options)
    with source.placing_refusals():
        if options.marketplace:
            from armnorm.marketplace.preparing import prepare

            return Program(load(render(prepare(source.document, options).template, compact=True)))
        return Program(load(render(lower(source.document, options).template, compact=True)))


def _converted_offer(source: Source, offer: Offer, options: Options) -> Program:
    from armnorm.marketplace.linked_templates import converted_templates

    templates = converted_templates(offer, options)

    def read_file(name: str) -> Any:
        found = source.find(name) or ""
        data = templates.get(found if found == source.main else source.packed_name(found))
        return source.read_file(name) if data is None else load(data)

    return Program(load(templates[source.main]), read_file, source.other_json_files)
