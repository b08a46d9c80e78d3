"""No command that evaluates prints a secure value, wherever the template puts it."""

import json

import pytest
from click.testing import CliRunner

from armnorm import Refusal, diff, expand, verify
from armnorm.cli.commands import armnorm
from tests.builders import LOGIN, SITE, STRING, VERSION, as_arguments, loop, module, output, reader, site, template
from tests.folders import ROOT

SECURE = {"type": "securestring"}
VARIANT = {"type": "object", "properties": {"kind": STRING, "key": SECURE}}
PARAMETERS = {
    "pw": SECURE,
    "path": SECURE,
    "bag": {"type": "secureObject"},
    "login": LOGIN,
    "auth": {"type": "object", "discriminator": {"propertyName": "kind", "mapping": {"key": VARIANT}}},
}
OBJECTS = {name: {"type": "secureObject"} for name in ("bag", "login", "auth")}
VALUES = {
    "pw": "HUNTER2-x",
    "path": "HUNTER2.a/HUNTER2b",
    "bag": {"HUNTER2key": {"value": "HUNTER2v"}},
    "login": {"user": "admin", "password": "HUNTER2t"},
    "auth": {"kind": "key", "key": "HUNTER2k"},
}
SECRETS = [
    "parameters('pw')",
    "parameters('path')",
    "parameters('bag')",
    "parameters('login')",
    "parameters('auth').key",
    "first(objectKeys(parameters('bag')))",
    "split(toUpper(parameters('pw')), '-')[0]",
    "json(format('{{\"{0}\": 1}}', parameters('pw')))",
    "format('{0}/providers/{1}/{1}', reference('a').host, parameters('pw'))",
    "concat(uniqueString(environment().name), parameters('pw'), 'x')",
    "union(parameters('bag'), createObject('a', environment().name))",
    "if(equals(environment().name, parameters('pw')), parameters('path'), 'x')",
    "resourceId(parameters('path'), parameters('pw'))",
    "resourceId(parameters('path'), 'too', 'many')",
    "extensionResourceId(parameters('path'), 'A.B/c', 'n')",
    "createObject('a', 1)[parameters('pw')]",
    "variables(parameters('pw'))",
    "fail(parameters('pw'))",
    "int(parameters('pw'))",
]


def nested(**properties):
    return module("m", template([])) | {"properties": {"mode": "Incremental", "template": template([])} | properties}


def placements(secret):
    text = f"[{secret}]"
    for key in (
        "name",
        "type",
        "apiVersion",
        "scope",
        "location",
        "tags",
        "sku",
        "identity",
        "properties",
        "condition",
    ):
        yield site("r") | {key: text}
    for key in ("name", "resourceGroup", "subscriptionId", "scope"):
        yield module("m", template([site("s")])) | {key: text}
    for key in ("parameters", "template", "mode"):
        yield nested(**{key: text})
    yield nested(templateLink={"uri": text})
    yield nested(
        template=template([site(text, properties={text: text})], parameters={text: STRING | {"defaultValue": text}})
    )
    yield module("m", template([reader(v="[parameters('p')]")], parameters={"p": {}}), {"p": {"value": text}})
    yield site("r", dependsOn=[text])
    yield site("r", copy=loop("r", text))
    yield site("r", properties={text: 1, "copy": [loop(text, 1, input=text)]})
    yield site("r", condition=f"[equals(environment().name, {secret})]")
    yield reader(v=f"[reference({secret}, '{VERSION}')[{secret}]]")
    yield reader(v=f"[listKeys(resourceId('{SITE}', 'x'), {secret}, createObject('k', {secret}))]")


def printed(*arguments):
    result = CliRunner().invoke(armnorm, [*arguments, "-p", "p.json"], catch_exceptions=False)
    assert result.exit_code in (0, 1, 3)
    return result.output


def returned(verb, *templates, **options):
    """The command prints nothing but what the library returns or raises."""
    try:
        return repr(verb(*templates, VALUES, **options))
    except Refusal as refusal:
        return str(refusal)


@pytest.mark.parametrize("secret", SECRETS)
def test_no_place_shows_it(secret):
    untyped, said = {name: {} for name in PARAMETERS}, []
    other = template([site("a"), site("r"), reader(v=1)], parameters=untyped)
    for number, resource in enumerate(placements(secret), SECRETS.index(secret)):
        typed = template({"a": site("a"), "r": resource}, parameters=PARAMETERS)
        plain = template([site("a"), resource], parameters=untyped)
        said += [returned(expand, typed), returned(expand, typed, flat=True)]
        # Only 1.0 has outer scope. In the comparisons, the value is secure on one side alone.
        said.append(returned(expand, plain | {"parameters": dict.fromkeys(PARAMETERS, SECURE) | OBJECTS}))
        if number % 3 == 0:
            said += [returned(verify, other, typed), returned(diff, plain, typed), returned(diff, typed, other)]
    assert [text for text in said if "hunter2" in text.lower() or "SFVOVEVSM" in text] == []


def test_the_same_text_shows_where_it_is_not_secure(save):
    save({"parameters": as_arguments({"pw": "HUNTER2"})}, "p.json")
    save(template([reader(v="[parameters('pw')]")], parameters={"pw": STRING}))
    assert "HUNTER2" in printed("expand", "main.json")


@pytest.mark.parametrize("name", ["secret-as-arguments", "secret-as-scope"])
@pytest.mark.parametrize("verb", ["expand", "verify"])
def test_arguments_and_scopes_do_not_show_it(save, name, verb):
    folder = ROOT / "tests/faults/evaluate"
    save(json.loads((folder / "secret.parameters.json").read_bytes()), "p.json")
    assert "hunter2" not in printed(verb, str(folder / f"{name}.json")).lower()


def test_secure_defaults_and_outputs_do_not_show(save):
    def with_secret(text):
        declared = SECURE | {"defaultValue": text, "allowedValues": [text]}
        return template(
            [reader(v="[parameters('pw')]")], parameters={"pw": declared}, outputs={"o": output(text, "securestring")}
        )

    save({"parameters": {}}, "p.json")
    said = printed("diff", save(with_secret("HUNTER2a")), save(with_secret("HUNTER2b"), "new.json"))
    assert ("defaultValue: *** became ***" in said, "hunter2" in (said + printed("expand", "new.json")).lower()) == (
        True,
        False,
    )


def test_a_second_spelling_of_a_secure_member_does_not_show():
    login = {"type": "object", "properties": {"password": SECURE}}
    given = {"login": {"password": "HUNTER2a", "PASSWORD": "HUNTER2b"}}
    whole = template({"r": reader(v="[parameters('login')]")}, parameters={"login": login})
    assert "HUNTER2" not in repr(expand(whole, given))


def test_the_known_part_of_a_secure_run_time_value_does_not_show():
    inner = template([reader(v="[parameters('o').password]")], parameters={"o": {"type": "secureObject"}})
    merged = "[shallowMerge(createArray(reference('a'), createObject('password', 'HUNTER2')))]"
    assert "HUNTER2" not in repr(expand(template([site("a"), module("m", inner, as_arguments({"o": merged}))])))
