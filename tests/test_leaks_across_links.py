"""`package` follows a secret into a linked template, and back out of it."""

import pytest

import armnorm
from tests.builders import LOGIN, STRING, as_arguments, output, template
from tests.certification_cases import KEYS, SECURE, VAULT, offer, write
from tests.offers import as_2_0, call, choice, link, linked, main, url
from tests.repair_cases import running

SHOWS = linked(parameters={"p": STRING}, outputs={"o": output("[parameters('p')]")})
TESTS = linked(parameters={"p": STRING}, outputs={"o": output("[empty(parameters('p'))]", "bool")})
PASSED_ON = as_arguments({"p": "[parameters('p')]"})
SECURE_OUTPUT = "listOutputsWithSecureValues(resourceId('Microsoft.Resources/deployments', 'l'), '2025-04-01').o"


def giving(value, target=None, **declared):
    arguments = {"p": value if type(value) is dict else {"value": value}}
    return main(link("l", target or url("'a.json'"), parameters=arguments), parameters={"s": SECURE} | declared)


def in_outer_scope(deployment):
    return call("outer", None) | {"properties": {"mode": "Incremental", "template": template([deployment])}}


def reading(returned):
    """The output of one linked template goes to another, which shows it."""
    showing = link("shows", url("'b.json'"), parameters=as_arguments({"p": f"[{SECURE_OUTPUT}]"}))
    return offer(main(link("l", url("'a.json'")), showing), a=linked(outputs={"o": returned}), b=SHOWS)


SECRET = giving("[parameters('s')]")
BY_VARIABLE = giving("[variables('v')]", {"relativePath": "a.json"})["resources"][-1]
PASSES_ON = linked(link("l", {"relativePath": "b.json"}, parameters=PASSED_ON), parameters={"p": STRING})
IN_OUTPUT = "ARM730 a.json outputs.o"
LEAKS = {
    "secure-parameter": (offer(SECRET, a=SHOWS), IN_OUTPUT),
    "from-2.0": (offer(as_2_0(SECRET), a=SHOWS), IN_OUTPUT),
    "key": (offer(giving(KEYS), a=SHOWS), IN_OUTPUT),
    "vault": (offer(giving({"reference": {"keyVault": {"id": VAULT}, "secretName": "a"}}), a=SHOWS), IN_OUTPUT),
    "secure-member": (
        offer(as_2_0(giving("[parameters('s').password]", s=LOGIN | {"nullable": True})), a=SHOWS),
        IN_OUTPUT,
    ),
    "two-links": (offer(SECRET, a=PASSES_ON, b=SHOWS), "ARM730 b.json outputs.o"),
    "one-of-several": (
        offer(giving("[parameters('s')]", url("parameters('n'), '.json'"), n=choice("a", "b")), a=TESTS, b=SHOWS),
        "ARM730 b.json outputs.o",
    ),
    "link-in-outer-scope": (
        offer(
            main(in_outer_scope(BY_VARIABLE), parameters={"s": SECURE}, variables={"v": "[parameters('s')]"}), a=SHOWS
        ),
        IN_OUTPUT,
    ),
    "link-to-itself": (
        offer(SECRET, a=SHOWS | {"resources": [link("l", {"relativePath": "a.json"}, parameters=PASSED_ON)]}),
        IN_OUTPUT,
    ),
    "command": (
        offer(SECRET, a=linked(running("parameters('p')"), parameters={"p": STRING})),
        "ARM732 a.json resources[0].properties.settings.commandToExecute",
    ),
    "secure-output": (reading(output("a", "securestring")), "ARM730 b.json outputs.o"),
    "seen-by-arm-ttk": (
        offer(SECRET, a=SHOWS | {"parameters": {"p": {"type": "securestring"}}}),
        "ARM705 a.json outputs.o",
    ),
}
HARMLESS = {
    "no-secret": offer(giving("a"), a=SHOWS),
    "only-tested": offer(SECRET, a=TESTS),
    "plain-member": offer(as_2_0(giving("[parameters('s').user]", s=LOGIN | {"nullable": True})), a=SHOWS),
    "plain-output": reading(output("a")),
}


def errors_of(files, folder, **options):
    with pytest.raises(armnorm.Refusal) as refusal:
        armnorm.package(write(files, folder / "offer"), folder / "offer.zip", **options)
    assert not (folder / "offer.zip").exists()
    return [found for found in refusal.value.diagnostics if found.severity == "error"]


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_reported_once_where_it_shows(name, tmp_path):
    files, expected = LEAKS[name]
    (found,) = errors_of(files, tmp_path)
    code, file, path = expected.split()
    assert (found.code, found.file, found.path) == (code, str(tmp_path / "offer" / file), path)
    assert armnorm.package(tmp_path / "offer", tmp_path / "offer.zip", ignore=code)


@pytest.mark.parametrize("name", HARMLESS)
def test_what_shows_no_secret_is_packed(name, tmp_path):
    assert "a.json" in armnorm.package(write(HARMLESS[name], tmp_path / "offer"), tmp_path / "offer.zip")


def test_the_message_names_the_way_and_what_to_do(tmp_path):
    (found,) = errors_of(LEAKS["secure-parameter"][0], tmp_path)
    assert found.message == "the output 'o' may show the secure parameter 's', passed on as 'p'"
    assert "--ignore ARM730" in found.hint


def test_the_service_catalog_skips_arm_ttk_but_not_the_leak(tmp_path):
    assert [found.code for found in errors_of(LEAKS["seen-by-arm-ttk"][0], tmp_path, service_catalog=True)] == [
        "ARM730"
    ]
