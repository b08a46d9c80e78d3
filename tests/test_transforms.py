"""What each transform rewrites, leaves alone and refuses."""

import copy

import pytest

import armnorm
from armnorm import transforms
from tests.cases import all_cases
from tests.folders import TRAPS, cases_below, must_be_refused, template_in

CASES = all_cases()


def outcome(convert, template):
    untouched, notes = copy.deepcopy(template), []
    try:
        result = {"after": convert(template, notes.append)}
    except armnorm.Refusal as refusal:
        result = {"refused": [f"{found}; help: {found.hint}" for found in refusal.diagnostics]}
    assert template == untouched
    return result | ({"warnings": list(map(str, notes))} if notes else {})


@pytest.mark.parametrize("name", CASES)
def test_case(name, json_snapshot):
    step, case = CASES[name]
    if case.whole:
        result = outcome(lambda given, note: armnorm.convert(given, on_warning=note, **case.options), case.template)
    else:
        result = outcome(lambda given, _: getattr(transforms, step)(given), case.template)
    verb = "refuses" if "refused" in result else "leaves" if result["after"] == case.template else "rewrites"
    assert case.name.startswith(verb)
    assert {"before": case.template} | ({"after": "the same"} if verb == "leaves" else result) == json_snapshot


@pytest.mark.parametrize("step", [step.__name__ for step in transforms.CHAIN])
def test_every_transform_has_every_kind_of_case(step):
    verbs = {case.name.partition("-")[0] for name, case in CASES.values() if name == step}
    assert verbs == {"rewrites", "leaves", "refuses"}


@pytest.mark.parametrize("case", cases_below(TRAPS), ids=lambda case: case.name)
def test_trap(case, json_snapshot):
    result = outcome(lambda given, note: armnorm.convert(given, on_warning=note), template_in(case))
    assert ("refused" in result) == must_be_refused(case)
    assert result == json_snapshot
    if "after" in result:
        assert armnorm.convert(result["after"]) == result["after"]
