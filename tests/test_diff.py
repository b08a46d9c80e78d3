"""`diff`."""

import json

import pytest

import armnorm
from tests.builders import (
    BOOL,
    INT,
    STORE,
    STRING,
    as_arguments,
    existing,
    module,
    nullable,
    output,
    reader,
    site,
    template,
)
from tests.folders import EXAMPLES

SKU = STRING | {"defaultValue": "S1", "allowedValues": ["B1", "S1", "P1"]}
PLAN = {"location": "eastus", "properties": {"reserved": True, "workers": 2}}
OLD = template(
    {
        "web": site("[parameters('name')]", properties={"https": False, "sku": "[parameters('sku')]", "ports": [80]}),
        "plan": site("plan", **PLAN),
        "logs": site("logs", condition="[parameters('logging')]", type=STORE),
    },
    parameters={
        "name": STRING,
        "sku": SKU,
        "logging": BOOL | {"defaultValue": False},
        "count": INT | {"defaultValue": 1},
    },
    outputs={"url": output("a")},
)
NEW = template(
    {
        "web": site(
            "[parameters('name')]", properties={"https": True, "sku": "[parameters('sku')]", "ports": [80, 443]}
        ),
        "m": module("m", template([site("hosting", **PLAN)])),
        "vault": site("vault", type="Microsoft.KeyVault/vaults", dependsOn=["store"]),
        "store": existing("store"),
    },
    parameters={
        "name": STRING | {"maxLength": 20},
        "sku": SKU | {"allowedValues": ["S1", "P1", "P2"]},
        "count": INT | {"defaultValue": 2},
        "owner": STRING,
    },
    outputs={"url": output("b")},
)


def changes(old, new, parameters=None):
    return [
        (each.change, each.kind, each.name.rpartition("/")[2]) for each in armnorm.diff(old, new, parameters).changes
    ]


@pytest.mark.parametrize("style", ["text", "json"])
def test_it_lists_every_change(armnorm_command, save, snapshot, style):
    done = armnorm_command(
        "diff",
        save(OLD, "old.json"),
        save(NEW, "new.json"),
        "--format",
        style,
        *["--query", "changes"] * (style == "json"),
    )
    assert (done.returncode, done.stdout.decode()) == (1, snapshot)


def test_a_given_set_serves_both_sides():
    found = changes(OLD, NEW, {"name": "shop", "logging": True})
    assert {("changed", "resource", "shop"), ("removed", "resource", "logs"), ("renamed", "resource", "plan")} <= set(
        found
    )


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
def test_conversion_changes_nothing(armnorm_command, example):
    done = armnorm_command("diff", example / "main.json", example / "mainTemplate.json", "--query", "changes")
    assert (done.returncode, json.loads(done.stdout)) == (0, [])


def test_a_narrowed_member_shows_before_and_after_conversion():
    old, new = (
        template(
            {"r": reader(v="[parameters('p')]")},
            parameters={"p": nullable("object", properties={"n": INT | {"maxValue": most}})},
        )
        for most in (9, 5)
    )
    assert changes(old, new) == [("narrowed", "parameter", "p")]
    assert changes(new, old) == []
    assert changes(armnorm.convert(old), armnorm.convert(new)) == [("narrowed", "parameter", "p")]
    assert changes(armnorm.convert(old), old) == []


def test_an_update_that_fails_is_a_change():
    old, new = (
        template([reader(v=value)], parameters={"on": BOOL}) for value in (1, "[if(parameters('on'), 1, fail('no'))]")
    )
    assert changes(old, new, as_arguments({"on": False})) == [("changed", "template", "resources[0].properties")]


def test_what_cannot_be_evaluated_is_not_called_unchanged(armnorm_command, save):
    done = armnorm_command("diff", save(template([reader(v=1)])), save(template([reader(v="[novel()]")]), "new.json"))
    assert (done.returncode, b"novel() is unknown" in done.stdout) == (3, True)


@pytest.mark.parametrize("narrowed", [STRING | {"allowedValues": ["b"]}, INT])
def test_a_narrowed_parameter_hides_no_other_change(narrowed):
    old = template([reader(v=1)], parameters={"p": STRING | {"allowedValues": ["a", "b"]}})
    new = template([reader(v=2)], parameters={"p": narrowed})
    assert changes(old, new) == [("narrowed", "parameter", "p"), ("changed", "resource", "reader")]


def test_a_lost_tracking_deployment_is_one_change():
    parameters = {"name": STRING}
    old = template([site("[parameters('name')]"), module("pid-1234", template([]))], parameters=parameters)
    changes = armnorm.diff(old, template([site("[parameters('name')]")], parameters=parameters)).changes
    assert [(change.kind, [detail.message for detail in change.details]) for change in changes] == [
        ("deployment", ["is gone"])
    ]
