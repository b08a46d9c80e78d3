"""What each transform rewrites, leaves alone and refuses."""

import copy
import functools
import json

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
def test_every_transform_has_cases_that_it_rewrites_and_leaves(step):
    assert {"rewrites", "leaves"} <= {case.name.partition("-")[0] for name, case in CASES.values() if name == step}


@pytest.mark.parametrize("name", [name for name, (_, case) in CASES.items() if case.name.startswith("refuses")])
def test_a_refusal_is_the_transforms_own_and_not_the_readers(name):
    assert "resources" in transforms.list_resources(CASES[name][1].template)


MODULE_FREE = {
    name: template
    for name, template in (
        {name: case.template for name, (_, case) in CASES.items() if not case.options}
        | {case.name: template_in(case) for case in cases_below(TRAPS)}
    ).items()
    if '"template"' not in json.dumps(template) and name != "gate-past-800-resources"  # The audit is no transform.
}


@pytest.mark.parametrize("name", MODULE_FREE)
def test_the_chain_by_hand_gives_what_convert_gives(name):
    def by_hand(template, _):
        return functools.reduce(lambda level, step: step(level), transforms.CHAIN, template)

    whole, stepwise = (outcome(run, MODULE_FREE[name]) for run in (lambda given, _: armnorm.convert(given), by_hand))
    assert json.dumps(stepwise.get("after")) == json.dumps(whole.get("after"))


@pytest.mark.parametrize("case", cases_below(TRAPS), ids=lambda case: case.name)
def test_trap(case, json_snapshot):
    result = outcome(lambda given, note: armnorm.convert(given, on_warning=note), template_in(case))
    assert ("refused" in result) == must_be_refused(case) or (case / "may-refuse.txt").exists()
    assert result == json_snapshot
    if "after" in result:
        assert armnorm.convert(result["after"]) == result["after"]
