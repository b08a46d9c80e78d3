"""`verify`."""

import io
import json

import pytest

import armnorm
from armnorm.cli.progress import progress
from armnorm.reading.source import dump
from tests.builders import (
    BOOL,
    INT,
    LOGIN,
    STRING,
    VERSION,
    as_arguments,
    existing,
    loop,
    module,
    nullable,
    output,
    reader,
    site,
    template,
)
from tests.cases import deployable_cases
from tests.folders import ROOT, TRAPS, cases_below, must_be_refused, parameter_sets_in, read, template_in
from tests.mutations import mutated, mutations

CASES = deployable_cases()
FAULTS = ROOT / "tests/faults"
STORE_READ = f"reference(resourceId('Microsoft.Storage/storageAccounts', 'store'), '{VERSION}')"
BREAKABLE = {
    "dependsOn": template({"a": site("a"), "b": reader(depends_on=["a"])}),
    "gate": template({"store": existing("store"), "b": reader(depends_on=["store"])}),
    "null": template({"b": reader(v="[parameters('p')]")}, parameters={"p": nullable("string")}),
    "secureObject": template({"b": reader(v="[parameters('login')]")}, parameters={"login": LOGIN}),
}


@pytest.mark.parametrize("name", CASES)
def test_snapshot_cases_are_equivalent(name):
    case = CASES[name]
    result = armnorm.verify(case.template, parameters=list(map(as_arguments, case.parameter_sets)), **case.options)
    assert result.verdict == ("inconclusive" if "null-outputs" in case.options.get("allow", ()) else "equivalent")


@pytest.mark.parametrize(
    "case",
    [case for case in cases_below(TRAPS) if not must_be_refused(case) and not (case / "may-refuse.txt").exists()],
    ids=lambda case: case.name,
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
    def gated(**outputs):
        by_hand = template([module("anything", template([], outputs=outputs)), reader(depends_on=["anything"])])
        return armnorm.verify(BREAKABLE["gate"], by_hand)

    assert gated(o=output(f"[empty({STORE_READ})]", "bool")).verdict == "equivalent"
    assert gated(o=output(f"[{STORE_READ}]", "secureObject")).verdict == "equivalent"
    assert gated().reason == "is no longer required to exist"
    assert gated(o=output(f"[{STORE_READ}]", "object")).reason.endswith(" in deployment history")


def test_a_read_that_comes_too_early_is_different():
    before = template(
        {"a": site("a"), "store": existing("store", dependsOn=["a"])},
        outputs={"o": output("[reference('store').tier]")},
    )
    result = armnorm.verify(before, template([site("a")], outputs={"o": output(f"[{STORE_READ}.tier]")}))
    assert (result.verdict, result.reason.partition(" /")[0]) == ("different", "no longer waits for")


@pytest.mark.parametrize("value", ["[novel()]", "[createArray()[0]]"])
@pytest.mark.parametrize("given", [True, False])
def test_an_unknown_function_or_two_failures_are_inconclusive(armnorm_command, save, value, given):
    files = [save(template({"r": reader(v=value)})), save(template([reader(v=value)]), "after.json")]
    parameters = ["-p", save({"parameters": {}}, "p.json")] if given else []
    done = armnorm_command("verify", *files, *parameters, "--query", "verdict")
    assert (done.returncode, json.loads(done.stdout)) == (3, "inconclusive")


def test_it_says_what_the_verdict_rests_on(armnorm_command, save, snapshot):
    parameters = {"on": BOOL, "name": STRING | {"defaultValue": "a"}}
    resources = {
        "a": site("[parameters('name')]", condition="[parameters('on')]"),
        "b": site("b"),
        "rare": site("rare", condition="[equals(uniqueString(string(parameters('on'))), 'a')]"),
        "never": site("never", condition=False),
    }
    file = save(template(resources, parameters=parameters))
    assert armnorm_command("verify", file).stdout.decode() == snapshot
    given = save({"parameters": as_arguments({"on": False})}, "off.json")
    assert armnorm_command("verify", file, "-p", given).stdout.decode() == snapshot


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


@pytest.mark.parametrize("file", sorted(FAULTS.glob("verify/*.json")), ids=lambda file: file.stem)
def test_each_break_of_one_conversion_is_different(file):
    verdict = armnorm.verify(FAULTS / "verify/before.json", file).verdict
    assert verdict == ("equivalent" if file.stem == "before" else "different")


def test_that_conversion_is_equivalent_once_it_is_mended():
    mended = read(FAULTS / "verify/no-schema.json") | {"$schema": template()["$schema"]}
    assert armnorm.verify(FAULTS / "verify/before.json", mended).verdict == "equivalent"


@pytest.mark.parametrize("file", sorted(FAULTS.glob("conversions/*.json")), ids=lambda file: file.stem)
def test_no_wrong_conversion_is_equivalent(file):
    undecidable = ("empty-object-resources-outer", "function-duplicates-newguid", "this-exists")
    verdict = armnorm.verify(template_in(TRAPS / file.stem), file).verdict
    assert verdict == ("inconclusive" if file.stem in undecidable else "different")


@pytest.mark.parametrize(
    "name",
    ["artifacts-location", "outer-scope-symbolic-name", "lower-case", "computed-index", "coalesce-fail", "any-in-1.0"],
)
def test_real_templates_are_decided(name):
    result = armnorm.verify(FAULTS / f"evaluate/{name}.json")
    assert result.verdict == "equivalent"
    assert result.reason == "" or result.fails_with_defaults


def test_it_warns_where_the_defaults_do_not_deploy(armnorm_command, save, snapshot):
    done = armnorm_command("verify", save(read(FAULTS / "evaluate/null-kind.json")))
    assert (done.returncode, done.stdout.decode().splitlines()[1], done.stderr) == snapshot


def test_a_made_up_value_that_fails_is_not_blamed_on_the_defaults():
    picks = reader(v="[createArray('a', 'b')[parameters('n')]]")
    result = armnorm.verify(template({"r": picks}, parameters={"n": INT, "other": nullable("string")}))
    assert (result.verdict, result.trials[0].verdict, result.reason) == ("equivalent", "rejected", "")


def test_an_invalid_original_is_not_different():
    assert armnorm.verify(FAULTS / "evaluate/invalid-original.json").verdict == "inconclusive"


def test_a_broken_printer_is_caught(monkeypatch):
    given = template(
        {"r": reader(v="[toLower(parameters('p'))]", w="[reference('a').x]"), "a": site("a")},
        parameters={"p": nullable("string")},
    )
    assert armnorm.verify(given).verdict == "equivalent"
    monkeypatch.setattr(
        "armnorm.conversion.pipeline.dump", lambda *args, **keys: dump(*args, **keys).replace(b"toLower", b"toUpper")
    )
    assert armnorm.verify(given, parameters={"p": "Mixed"}).reason == '"mixed" became "MIXED"'
    assert armnorm.verify(given).verdict == "different"


SIZE = INT | {"minValue": -9000, "maxValue": 9}
SEALED = {"type": "object", "properties": {"size": SIZE}, "additionalProperties": False}
TYPED = template({"r": reader(v="[parameters('p')]")}, parameters={"p": SEALED})
FITS = (
    "and(equals(objectKeys(parameters('p')), createArray('size')), "
    "contains(range(-9000, 9010), tryGet(parameters('p'), 'size')))"
)


def erased(test="true()"):
    check = {"check": f"[if({test}, true(), fail('p is invalid'))]"}
    return template([reader(v="[parameters('p')]")], parameters={"p": {"type": "object"}}, variables=check)


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        (FITS, ""),
        ("true()", "only the result accepts it"),
        (FITS.replace("9010", "9011"), "only the result accepts it: the parameter 'p'.size is outside its bounds"),
        (FITS.replace("9010", "9009"), "only the result fails"),
    ],
    ids=["exact", "lost", "wider", "narrower"],
)
def test_a_check_must_reject_what_the_type_rejects_and_no_more(test, reason):
    result = armnorm.verify(TYPED, erased(test))
    assert (result.verdict, result.reason[: len(reason)]) == ("different" if reason else "equivalent", reason)


def test_rejecting_a_given_set_is_agreement():
    bad = {"p": {"size": 10}}
    assert armnorm.verify(TYPED, erased(FITS), bad).verdict == "equivalent"
    assert armnorm.verify(TYPED, erased(), bad).verdict == "different"
    assert armnorm.verify(TYPED, erased(FITS), {"misspelled": 1}).verdict == "inconclusive"


def test_lost_checks_can_be_allowed():
    assert armnorm.verify(TYPED, erased(), allow=["no-checks"]).verdict == "equivalent"
    assert armnorm.verify(TYPED, erased("false()"), allow=["no-checks"]).verdict == "different"


def calling(declared, value, **sections):
    body = template([reader(v="[parameters('p')]")], parameters={"p": declared}, **sections)
    return template([site("a"), module("m", body, {"p": {"value": value}})], parameters={"name": STRING})


@pytest.mark.parametrize(
    ("value", "verdict"), [("[parameters('name')]", "different"), ("[reference('a').x]", "inconclusive")]
)
def test_a_narrower_module_is_not_equivalent(value, verdict):
    assert armnorm.verify(calling(STRING, value), calling(STRING | {"maxLength": 90}, value)).verdict == verdict


@pytest.mark.parametrize(("most", "verdict"), [(5, "equivalent"), (4, "inconclusive")])
def test_a_check_of_a_run_time_value_is_held_to_the_type(most, verdict):
    check = {"check": f"[if(greater(length(parameters('p')), {most}), fail('too long'), true())]"}
    before, after = (
        calling(STRING | {"maxLength": 5}, "[reference('a').x]"),
        calling(STRING, "[reference('a').x]", variables=check),
    )
    assert armnorm.verify(before, after).verdict == verdict


def test_a_value_that_the_template_tests_for_is_tried():
    def deploying(value):
        condition = {"condition": "[equals(parameters('env'), 'prod')]"}
        return template([site("a"), reader(v=value) | condition], parameters={"env": STRING})

    assert armnorm.verify(deploying(1), deploying(2)).reason == "1 became 2"


def test_an_id_that_may_be_that_of_an_existing_resource_is_tried():
    keys = f"[listKeys(parameters('id'), '{VERSION}').key]"
    name = "[last(split(parameters('id'), '/'))]"
    resources = {"a": site("a"), "store": existing(name, dependsOn=["a"]), "r": reader(depends_on=["store"], v=keys)}
    read = f"[empty(reference(resourceId('Microsoft.Storage/storageAccounts', parameters('n')), '{VERSION}'))]"
    gate = template([], parameters={"n": STRING}, outputs={"o": output(read, "bool")})
    early = [
        site("a"),
        module("gate", gate, {"n": {"value": name}}, dependsOn=["a"]),
        reader(depends_on=["gate"], v=keys),
    ]
    result = armnorm.verify(template(resources, parameters={"id": STRING}), template(early, parameters={"id": STRING}))
    assert (result.verdict, result.trials[-1].parameters) == ("different", "id as the id of an existing resource")


def test_a_read_that_only_older_engines_make_is_inconclusive():
    off = {"condition": False}
    before = template({"a": site("a"), "r": reader(v=f"[{STORE_READ}]") | off})
    assert armnorm.verify(before).verdict == "equivalent"
    assert armnorm.verify(before, template([site("a"), reader(v=f"[{STORE_READ}]") | off])).verdict == "inconclusive"


def test_a_verdict_that_rests_on_little_is_inconclusive():
    rare = {"condition": "[equals(uniqueString(string(parameters('n'))), 'aaaaaaaaaaaaa')]"}
    resources = {"a": site("a"), "b": site("b") | rare, "c": site("c") | rare}
    result = armnorm.verify(template(resources, parameters={"n": {"type": "bool"}}))
    assert (result.verdict, result.coverage.unreached) == ("inconclusive", ["resources.b", "resources.c"])


def test_what_a_module_can_never_deploy_does_not_count():
    optional = {name: site(name, condition="[parameters('on')]") for name in "bcd"}
    body = template({"a": site("[parameters('name')]")} | optional, parameters={"on": BOOL, "name": STRING})
    arguments = as_arguments({"on": False, "name": "[parameters('name')]"})
    result = armnorm.verify(template({"m": module("m", body, arguments)}, parameters={"name": STRING}))
    assert (result.verdict, result.coverage.reached, result.coverage.resources) == ("equivalent", 1, 1)


def test_an_unreached_resource_of_the_result_is_inconclusive():
    hidden = {"type": "A.B/c", "condition": "[equals(uniqueString(string(parameters('on'))), 'a')]"}
    before, after = (template([site("a"), *more], parameters={"on": BOOL}) for more in ([], [site("x") | hidden]))
    assert armnorm.verify(before, after).verdict == "inconclusive"


def switches(count, broken="false()"):
    uses = {f"s{n}": f"[parameters('s{n}')]" for n in range(count)}
    parameters = {name: BOOL | {"defaultValue": False} for name in uses}
    return template([reader(**uses, both=f"[{broken}]")], parameters=parameters)


def test_the_number_of_sets_is_capped_and_every_two_switches_meet():
    before = switches(250)
    result = armnorm.verify(before, before | {"contentVersion": "2.0.0.0"})
    assert (result.verdict, len(result.trials) <= 200) == ("equivalent", True)
    after = switches(250, "and(parameters('s201'), not(parameters('s249')))")
    assert armnorm.verify(before, after).verdict == "different"


def test_serial_items_may_name_their_predecessors():
    name = "[format('s{0}', copyIndex())]"
    before = template({"s": site(name, copy=loop("s", 3, mode="serial"))})
    previous = "[if(equals(copyIndex(), 0), 'first', format('s{0}', sub(copyIndex(), 1)))]"
    first = site("first", condition=False)
    assert (
        armnorm.verify(before, template([first, site(name, copy=loop("s", 3), dependsOn=[previous])])).verdict
        == "equivalent"
    )
    assert armnorm.verify(before, template([site(name, copy=loop("s", 3))])).verdict == "different"


def test_progress_shows_on_a_terminal_after_a_second(monkeypatch):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    monkeypatch.setattr("sys.stderr", terminal := Terminal(io.BytesIO()))
    with progress() as show:
        show(1)
        assert terminal.buffer.getvalue() == b""
        now[0] = 2.0
        show(7)
    assert terminal.buffer.getvalue() == b"\r\x1b[Kcomparing: 7 parameter sets in 2 s\r\x1b[K"


@pytest.mark.parametrize(
    "flawed",
    [
        site("[parameters('misspelled')]"),
        reader(v="[concat('a']"),
        module("m", template([], parameters={"untyped": {}})),
        module("m", template([])) | {"apiVersion": "latest"},
    ],
)
def test_a_flaw_where_nothing_deploys_is_inconclusive(flawed):
    before, after = (template([site("a"), each | {"condition": False}]) for each in (site("off"), flawed))
    result = armnorm.verify(before, after)
    assert (result.verdict, result.reason.startswith("in the result, ")) == ("inconclusive", True)


def test_a_module_of_another_level_must_have_ended_before_it_is_read():
    first = module("first", template([], outputs={"o": output("x")}))
    read = "[reference(resourceId('Microsoft.Resources/deployments', 'first'), '2022-09-01').outputs.o.value]"
    before, after = (
        template([first, module("m", template([reader(v=read)]), dependsOn=waits)]) for waits in (["first"], [])
    )
    assert armnorm.verify(before, after).verdict == "inconclusive"


@pytest.mark.parametrize(("changed", "verdict"), [("toLower(X)", "different"), ("take(X, 99)", "inconclusive")])
def test_a_changed_run_time_value(changed, verdict):
    before, after = (
        template([site("a"), reader(v=f"[{text}]".replace("X", "reference('a').x"))]) for text in ("X", changed)
    )
    assert armnorm.verify(before, after).verdict == verdict


def test_an_output_that_may_be_null_at_run_time_must_not_become_plain():
    value, read = "[tryGet(reference('a'), 'x')]", reader(v="[tryGet(reference('m').outputs.o, 'value')]")
    before = template(
        {"m": module("m", template({"a": site("a")}, outputs={"o": output(value, nullable=True)})), "r": read}
    )
    after = template([module("m", template([site("a")], outputs={"o": output(value)})), read])
    assert (armnorm.verify(before).verdict, armnorm.verify(before, after).verdict) == ("equivalent", "inconclusive")


@pytest.mark.parametrize("declared", [{"type": "text"}, {"$ref": "#/nowhere"}])
def test_an_invalid_declaration_ends_in_a_verdict(declared):
    valid, invalid = (template({"a": site("a")}, parameters={"p": each}) for each in (STRING, declared))
    assert (armnorm.verify(valid, invalid).verdict, armnorm.verify(invalid, valid).verdict) == (
        "different",
        "inconclusive",
    )
    assert armnorm.diff(valid, invalid).undecided


@pytest.mark.parametrize("option", ["--prune", "--marketplace"])
def test_it_judges_the_pruned_result(armnorm_command, save, option):
    graph = {"import": "graph", "type": "Microsoft.Graph/groups@v1.0", "properties": {}}
    dead = module("dead", template({"g": graph}, imports={"graph": {"provider": "MicrosoftGraph", "version": "1.0.0"}}))
    body = template(
        {"a": site("a"), "m": dead | {"condition": "[parameters('on')]"}},
        parameters={"on": BOOL},
        outputs={"unread": output("x")},
    )
    file = save(template({"m": module("m", body, as_arguments({"on": False}))}))
    assert (armnorm_command("verify", file).returncode, armnorm_command("verify", file, option).returncode) == (1, 0)


def test_an_external_value_for_a_nullable_switch_is_in_doubt():
    """The result cannot tell an external false from no value, and fails."""
    given = template({"r": reader(v="[parameters('on')]")}, parameters={"on": nullable("bool")})
    assert armnorm.verify(given, parameters={"on": {"expression": "[externalInputs('0')]"}}).verdict == "inconclusive"


def test_the_same_json_is_equivalent_even_if_it_never_deploys():
    broken = template([site("too/many/segments")])
    result = armnorm.verify(broken)
    assert (result.verdict, result.path, result.coverage.compared) == ("equivalent", "resources[0]", 0)
    assert result.reason.startswith("the two are the same JSON, but no parameter set deploys: the name needs")
    assert armnorm.verify(broken, broken | {"contentVersion": "2.0.0.0"}).verdict == "inconclusive"


def test_a_recursive_type_is_tried_as_deep_as_it_is_checked():
    node = {"type": "object", "properties": {"name": STRING, "child": {"$ref": "#/definitions/node", "nullable": True}}}
    parameters = {"p": {"$ref": "#/definitions/node"}}
    given = template({"r": reader(v="[parameters('p')]")}, definitions={"node": node}, parameters=parameters)
    assert armnorm.verify(given).verdict == "equivalent"


@pytest.mark.parametrize(
    "test",
    [
        "startsWith({x}, 'a')",
        "and(not(contains({x}, '-')), less(length({x}), 20))",
        "if(empty({x}), true(), endsWith({x}, 'a'))",
    ],
)
def test_a_validator_is_kept_or_missed(test):
    def validated(test):
        predicate = "[lambda('x', " + test.format(x="lambdaVariables('x')") + ")]"
        parameters = {"p": STRING | {"validate": [predicate, "bad"], "defaultValue": "a"}}
        return template({"r": reader(v="[parameters('p')]")}, parameters=parameters) | {
            "languageVersion": "2.1-experimental"
        }

    assert armnorm.verify(validated(test)).verdict == "equivalent"
    assert armnorm.verify(validated(test), armnorm.convert(validated("not(empty({x}))"))).verdict != "equivalent"
