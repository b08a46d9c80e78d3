"""The built-in functions give the engine's answer on generated arguments. `--generated N` makes 8 N calls of each."""

import json

import pytest

from armnorm.functions import FUNCTIONS
from tests.function_samples import calls_of, written_call
from tests.plain_evaluation import FAILS, UNDECIDED, outcome

pytestmark = pytest.mark.engine

BASE = {
    "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    "contentVersion": "1.0.0.0",
    "resources": [],
}
BATCH = 64  # as many outputs as a template may have
NEWER_THAN_THE_ENGINE = {
    *("builduri", "distinct", "getroleassignmentname", "indexfromend", "like", "parseuri", "tryindexfromend")
}


def has_changed_since(name, args):
    """Where tests/data/expressions.jsonl shows that today's engine answers otherwise."""
    kinds = [type(arg) for arg in args]
    return {
        "bool": args == [2**63],
        "coalesce": not args,
        "concat": not args,
        "equals": set(kinds) == {int, float},
        "float": kinds == [bool],
        "int": args == [2**63],
        "tryget": any(type(arg) is int and not -(2**31) <= arg < 2**31 for arg in args),
    }.get(name, False)


def comparable(name, answer):
    """The engine's `union` still moves a key that it replaces."""
    return json.dumps(json.loads(answer), sort_keys=True) if name == "union" and answer != FAILS else answer


def engine_answers(engine, expressions):
    """Each output fails by itself, unless the template is rejected as a whole."""
    outputs = {f"o{at}": {"type": "array", "value": [text]} for at, text in enumerate(expressions)}
    trace = engine.deploy(BASE | {"outputs": outputs}, {})
    if "error" not in trace or "DeploymentOutputEvaluationFailed" in trace["error"]:
        values = [trace["outputs"][name]["value"] for name in outputs]
        return [json.dumps(value[0]) if value else FAILS for value in values]
    if len(expressions) == 1:
        return [FAILS]
    return [answer for text in expressions for answer in engine_answers(engine, [text])]


def disagreements(engine, name, ours):
    texts = list(ours)
    batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]
    theirs = [answer for batch in batches for answer in engine_answers(engine, batch)]
    return [
        (text, ours[text], answer)
        for text, answer in zip(texts, theirs, strict=True)
        if comparable(name, ours[text]) != comparable(name, answer)
    ]


def decided_calls(name, count, seed=0):
    texts = [
        f"[{written_call(name, args)}]" for args in calls_of(name, count, seed) if not has_changed_since(name, args)
    ]
    return {text: answer for text in texts if (answer := outcome(text)) != UNDECIDED}


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - NEWER_THAN_THE_ENGINE))
def test_a_function_agrees_with_the_engine(engine, name, request):
    ours = decided_calls(name, 8 * request.config.getoption("generated"))
    assert name == "fail" or set(ours.values()) > {FAILS} or name in ("createarray", "coalesce")
    assert disagreements(engine, name, ours) == []


def test_a_wrong_value_and_a_wrong_verdict_are_seen(engine):
    wrong = {"[add(1, 2)]": "3.0", "[div(1, 0)]": "0", "[null()]": FAILS}
    assert [text for text, *_ in disagreements(engine, "", wrong | {"[add(1, 1)]": "2"})] == list(wrong)
