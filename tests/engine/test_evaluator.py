"""armnorm's own evaluator against Microsoft's."""

from random import Random

import pytest

import armnorm
from tests.builders import as_arguments
from tests.cases import deployable_cases
from tests.engine.agreement import disagreements
from tests.engine.traces import first_error
from tests.engine.verdicts import faults_with, recorded_trace
from tests.folders import ROOT, read, template_in
from tests.generator import deployment
from tests.mutations import mutated, mutations

pytestmark = pytest.mark.engine
CASES = deployable_cases()


@pytest.fixture(autouse=True)
def unmasked(monkeypatch):
    """A masked value would agree with anything."""
    monkeypatch.setattr("armnorm.evaluation.display.origins_in", lambda value: frozenset())


def assert_agreement(engine, template, parameters, like=None):
    trace = engine.deploy(template, parameters, like)
    assert disagreements(armnorm.expand(template, {"parameters": parameters}), trace) == []


@pytest.mark.parametrize("name", CASES)
def test_snapshot_case(engine, name):
    case = CASES[name]
    for template in (case.template, armnorm.convert(case.template, **case.options)):
        for values in case.parameter_sets:
            assert_agreement(engine, template, as_arguments(values), like=case.template)


def converted_or_skipped(convert, original):
    try:
        return convert(original)
    except armnorm.Refusal:
        pytest.skip("it is refused")


def runs_in(engine, case_folder):
    """Each parameter set, with the original's trace."""
    for file in sorted(case_folder.glob("*.parameters.json")):
        parameters = read(file)["parameters"]
        yield parameters, recorded_trace(file) or engine.deploy(template_in(case_folder), parameters)


def test_folder(engine, convert, case_folder, record_property):
    original = template_in(case_folder)
    converted = converted_or_skipped(convert, original)
    for parameters, trace in runs_in(engine, case_folder):
        try:
            expansion = armnorm.expand(original, {"parameters": parameters})
        except armnorm.Refusal as refusal:  # Inconclusive is not wrong, but the project's own cases must do better.
            is_failure = refusal.diagnostics[0].code == "ARM601"
            assert bool(first_error(trace)) if is_failure else not case_folder.is_relative_to(ROOT)
            record_property("tally", "expand agrees" if is_failure else "expand is inconclusive")
        else:
            assert (first_error(trace), disagreements(expansion, trace)) == (None, [])
            record_property("tally", "expand agrees")
        verdict = armnorm.verify(original, converted, {"parameters": parameters}).verdict
        record_property("tally", f"verify -p says {verdict}")


def test_generated_parameter_sets(convert, case_folder, record_property):
    original = template_in(case_folder)
    verdict, reason, *_ = armnorm.verify(original, converted_or_skipped(convert, original))
    assert verdict != "different", reason
    record_property("tally", f"verify with generated sets says {verdict}")


def test_no_broken_conversion_is_equivalent(engine, convert, case_folder, record_property):
    """Each kind of mutation once, at one of its places."""
    original, random = template_in(case_folder), Random(case_folder.name)
    converted, by_kind = converted_or_skipped(convert, original), {}
    runs = list(runs_in(engine, case_folder))
    for kind, *change in mutations(converted) if runs else ():
        if change[0][-1] not in (
            "name",
            "scope",
        ):  # This engine fails on those of a disabled resource. Today's does not.
            by_kind.setdefault(kind, []).append(change)
    for kind, changes in by_kind.items():
        path, value = random.choice(changes)
        broken, (parameters, trace) = mutated(converted, path, value), random.choice(runs)
        if faults := faults_with(engine, original, broken, parameters, trace):
            verdict = armnorm.verify(original, broken, {"parameters": parameters}).verdict
            assert verdict != "equivalent", (kind, path, value, faults[0])
            record_property("tally", f"on a mutant that differs, verify -p says {verdict}")


def test_generated(engine, seed):
    original, (parameters, *_), _ = deployment(seed)
    if not first_error(trace := engine.deploy(original, parameters)):
        assert disagreements(armnorm.expand(original, {"parameters": parameters}), trace) == []
