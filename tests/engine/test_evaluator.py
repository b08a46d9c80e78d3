"""armnorm's own evaluator against Microsoft's."""

import pytest
from hypothesis import Phase, given, settings

import armnorm
from tests.builders import as_arguments
from tests.cases import deployable_cases
from tests.engine.agreement import disagreement, disagreements
from tests.engine.compare import behaviour_faults, first_error
from tests.expression_samples import EXPRESSIONS, evaluated, evaluating
from tests.folders import ROOT, parameter_sets_in, template_in
from tests.generator import deployments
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


def test_built_in_functions(engine):
    def seen(expression):
        trace = engine.deploy(evaluating(expression), {})
        return "(fails)" if "error" in trace else trace["outputs"]["o"]["value"][0]

    assert [text for text in EXPRESSIONS if disagreement(evaluated(text), seen(text), at="o")] == []


@pytest.mark.parametrize("name", CASES)
def test_snapshot_case(engine, name):
    case = CASES[name]
    for template in (case.template, armnorm.convert(case.template, **case.options)):
        for values in case.parameter_sets:
            assert_agreement(engine, template, as_arguments(values), like=case.template)


def test_folder(engine, case_folder, record_property):
    original = template_in(case_folder)
    for parameters in parameter_sets_in(case_folder):
        try:
            assert_agreement(engine, original, parameters)
        except armnorm.Refusal as refusal:  # Inconclusive is not wrong, but the project's own cases must do better.
            assert refusal.diagnostics[0].code == "ARM603"
            assert not case_folder.is_relative_to(ROOT)
            record_property("tally", "expand is inconclusive")
        else:
            record_property("tally", "expand agrees")
        record_property(
            "tally", f"verify says {armnorm.verify(original, parameters={'parameters': parameters}).verdict}"
        )


def test_no_broken_conversion_is_equivalent(engine, case_folder, record_property):
    """Each kind of mutation once, at the middle one of its places."""
    original, parameter_sets = template_in(case_folder), parameter_sets_in(case_folder)
    converted, by_kind = parameter_sets and armnorm.convert(original), {}
    for kind, *change in mutations(converted):
        by_kind.setdefault(kind, []).append(change)
    for changes in by_kind.values():
        broken = mutated(converted, *changes[len(changes) // 2])
        parameters = parameter_sets[len(changes) % len(parameter_sets)]
        if behaviour_faults(engine.deploy(original, parameters), engine.deploy(broken, parameters, like=original)):
            verdict = armnorm.verify(original, broken, {"parameters": parameters}).verdict
            assert verdict != "equivalent"
            record_property("tally", f"on a mutant that differs, verify says {verdict}")


def test_generated(engine, pytestconfig):
    @settings(max_examples=pytestconfig.getoption("generated"), phases=[Phase.generate])
    @given(deployments())
    def agrees(deployment):
        original, (parameters, *_) = deployment
        if not first_error(trace := engine.deploy(original, parameters)):
            assert disagreements(armnorm.expand(original, {"parameters": parameters}), trace) == []
            assert armnorm.verify(original, parameters={"parameters": parameters}).verdict != "different"

    agrees()
