"""`expand` gives the recorded answer of today's engine, or none."""

import json

import pytest

import armnorm
from tests.folders import ROOT
from tests.plain_evaluation import FAILS, UNDECIDED

ROWS = [json.loads(line) for line in (ROOT / "tests/data/expressions.jsonl").read_bytes().splitlines()]
BASE = {
    "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    "contentVersion": "1.0.0.0",
    "resources": [],
}


def expanded(expression):
    try:
        result = armnorm.expand(BASE | {"outputs": {"o": {"type": "array", "value": [expression]}}})
    except armnorm.Refusal as refusal:
        return UNDECIDED if refusal.diagnostics[0].code == "ARM603" else FAILS
    text = json.dumps(result["outputs"]["o"]["value"][0])
    return UNDECIDED if '"$symbolic"' in text else text


@pytest.fixture(scope="module")
def decided():
    """Each expression that gets an answer, with that answer and the engine's."""
    return [
        (row["expression"], ours, json.dumps(row["value"]) if "value" in row else FAILS)
        for row in ROWS
        if (ours := expanded(row["expression"])) != UNDECIDED
    ]


def test_no_value_and_no_verdict_is_wrong(decided):
    assert [(expression, ours, theirs) for expression, ours, theirs in decided if ours != theirs] == []


def test_most_rows_are_decided(decided):
    assert len(decided) >= 0.8 * len(ROWS)
