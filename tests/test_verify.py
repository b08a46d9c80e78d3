"""`verify`."""

import json

import pytest

import armnorm
from tests.builders import (
    BOOL,
    LOGIN,
    VERSION,
    as_arguments,
    existing,
    module,
    nullable,
    output,
    reader,
    site,
    template,
)
from tests.cases import deployable_cases
from tests.folders import TRAPS, cases_below, must_be_refused, parameter_sets_in, template_in
from tests.mutations import mutated, mutations

CASES = deployable_cases()
BREAKABLE = {
    "dependsOn": template({"a": site("a"), "b": reader(depends_on=["a"])}),
    "gate": template({"store": existing("store"), "b": reader(depends_on=["store"])}),
    "guard": template(
        {
            "store": existing("store"),
            "b": reader(v=f"[listKeys('store', '{VERSION}').key]") | {"condition": "[parameters('on')]"},
        },
        parameters={"on": BOOL},
    ),
    "null": template({"b": reader(v="[parameters('p')]")}, parameters={"p": nullable("string")}),
    "secureObject": template({"b": reader(v="[parameters('login')]")}, parameters={"login": LOGIN}),
}


@pytest.mark.parametrize("name", CASES)
def test_snapshot_cases_are_equivalent(name):
    case = CASES[name]
    result = armnorm.verify(case.template, parameters=list(map(as_arguments, case.parameter_sets)), **case.options)
    assert result.verdict == ("inconclusive" if "null-outputs" in case.options.get("allow", ()) else "equivalent")


@pytest.mark.parametrize(
    "case", [case for case in cases_below(TRAPS) if not must_be_refused(case)], ids=lambda case: case.name
)
def test_traps_are_equivalent(case):
    assert armnorm.verify(template_in(case), parameters=parameter_sets_in(case)).verdict == "equivalent"
    assert armnorm.verify(template_in(case)).verdict != "different"


@pytest.mark.parametrize("kind", BREAKABLE)
def test_a_broken_conversion_is_different(armnorm_command, save, snapshot, kind):
    converted = armnorm.convert(BREAKABLE[kind])
    path, value = next((path, value) for found, path, value in mutations(converted) if found == kind)
    assert armnorm_command("verify", save(BREAKABLE[kind]), save(converted, "after.json")).returncode == 0
    done = armnorm_command("verify", "main.json", save(mutated(converted, path, value), "after.json"))
    assert (done.returncode, done.stdout.decode()) == (1, snapshot)


def test_a_gate_counts_by_what_it_does():
    read = f"[string(reference(resourceId('Microsoft.Storage/storageAccounts', 'store'), '{VERSION}'))]"
    by_hand = template([module("anything", template([], outputs={"o": output(read)})), reader(depends_on=["anything"])])
    assert armnorm.verify(BREAKABLE["gate"], by_hand).verdict == "equivalent"
    converted = armnorm.convert(BREAKABLE["gate"])
    del converted["resources"][0]["properties"]["template"]["outputs"]
    assert armnorm.verify(BREAKABLE["gate"], converted).verdict == "different"


def test_a_read_that_comes_too_early_is_different():
    before = template(
        {"a": site("a"), "store": existing("store", dependsOn=["a"])},
        outputs={"o": output("[reference('store').tier]")},
    )
    read = f"[reference(resourceId('Microsoft.Storage/storageAccounts', 'store'), '{VERSION}').tier]"
    result = armnorm.verify(before, template([site("a")], outputs={"o": output(read)}))
    assert (result.verdict, result.reason.partition(" /")[0]) == ("different", "no longer waits for")


@pytest.mark.parametrize("value", ["[novel()]", "[createArray()[0]]"])
@pytest.mark.parametrize("given", [True, False])
def test_an_unknown_function_or_two_failures_are_inconclusive(armnorm_command, save, value, given):
    parameters = ["-p", save({"parameters": {}}, "p.json")] if given else []
    done = armnorm_command("verify", save(template({"r": reader(v=value)})), *parameters, "--query", "verdict")
    assert (done.returncode, json.loads(done.stdout)) == (3, "inconclusive")


def test_it_says_which_sets_it_tried(armnorm_command, save):
    file = save(template(parameters={"on": BOOL, "quiet": BOOL | {"defaultValue": False}, "p": nullable("string")}))
    assert json.loads(armnorm_command("verify", file, "--query", "trials[].parameters").stdout) == [
        "optional parameters unset",
        "optional parameters set",
        "optional parameters empty",
        "on = false",
        "quiet = true",
    ]
    given = [save({"parameters": as_arguments({"on": on})}, f"{on}.json") for on in (True, False)]
    assert armnorm_command("verify", file, "-p", given[0], "-p", given[1]).stdout.split()[2::2] == [
        b"True.json",
        b"False.json",
    ]


def test_a_differing_secret_is_not_printed(armnorm_command, save):
    before = template({"r": reader(v="[parameters('pw')]")}, parameters={"pw": {"type": "securestring"}})
    after = template([reader(v="[toUpper(parameters('pw'))]")], parameters={"pw": {"type": "string"}})
    values = save({"parameters": as_arguments({"pw": "s3cr3t"})}, "p.json")
    done = armnorm_command("verify", save(before), save(after, "after.json"), "-p", values, "--format", "json")
    assert (done.returncode, b"s3cr3t" in done.stdout.lower()) == (1, False)


MODE = {"mode": {"type": "string", "allowedValues": ["new", "existing"]}}
IF_EXISTING = {"condition": "[equals(parameters('mode'), 'existing')]"}
OPTIONAL = {"p": {"type": "string", "defaultValue": "a"}}


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (
            template([site("a"), reader(depends_on=["a"]) | IF_EXISTING], parameters=MODE),
            template([site("a"), reader() | IF_EXISTING], parameters=MODE),
            "different",
        ),
        (template(parameters=OPTIONAL), template(parameters={"p": {"type": "string"}}), "different"),
        (template(parameters=OPTIONAL), template(), "different"),
        (template(outputs={"o": output("a")}), template(outputs={"o": output("a", "securestring")}), "different"),
        (template([]), template([], variables={f"v{n}": n for n in range(513)}), "different"),
        (
            template({"a": site("a"), "b": reader(v="[tryGet(reference('a'), 'x')]")}),
            template({"a": site("a"), "b": reader(v="[reference('a').x]")}),
            "inconclusive",
        ),
        (
            template({"a": site("a"), "b": reader(depends_on=["a"], v=1)}),
            template({"a": site("a"), "b": reader(v="[if(empty(reference('a')), json('!'), 1)]")}),
            "inconclusive",
        ),
    ],
    ids=["second-choice", "now-required", "parameter-gone", "output-secrecy", "limit", "strict-read", "failing-branch"],
)
def test_subtle_changes_are_not_equivalent(before, after, verdict):
    assert armnorm.verify(before, after).verdict == verdict


def test_an_empty_file_name_is_not_ignored(armnorm_command, save):
    assert armnorm_command("verify", save(template()), "").returncode == 2
