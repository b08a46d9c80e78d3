"""Files as people save them, and files that are broken."""

import json
import re

import pytest

from armnorm.diagnostics import limits
from tests.builders import LOGIN, function, functions, linking, loop, module, nullable, output, reader, site, template

INNER = template(
    {"r": reader(v="[parameters('p')]")}, parameters={"p": nullable("securestring", minLength=1, maxLength=64)}
)
CLEAN = template(
    {
        "sites": site("[format('s{0}', copyIndex())]", copy=loop("sites", 2), properties={"note": "né 日本 // /* ,}"}),
        "m": module("m", INNER, {"p": {"value": "[fn.f(parameters('login').user, 'x')]"}}, dependsOn=["sites"]),
    },
    definitions={"login": LOGIN},
    functions=functions(f=function("[concat(parameters('a'), parameters('b'))]", "a", "b")),
    parameters={"login": {"$ref": "#/definitions/login"}},
    outputs={"o": output("[concat('a', 'b')]")},
)
TEXT = json.dumps(CLEAN, indent=2, ensure_ascii=False)
STRUCTURAL = (
    r"\$schema|\$ref|languageVersion|contentVersion|definitions|functions|namespace|members|output|parameters|resources"
    "|outputs|type|apiVersion|name|copy|count|dependsOn|properties|template|expressionEvaluationOptions|scope|value"
    "|nullable|mode"
)
SAVED = {
    "utf-8-bom": TEXT.encode("utf-8-sig"),
    "utf-16-powershell": ("\ufeff" + TEXT.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "escaped": json.dumps(CLEAN).replace("'", "\\u0027"),
    "comments": '// it\'s "generated"\n' + TEXT.replace('"resources"', '/* a\n" */ "resources"') + " // end",
    "trailing-commas": re.sub(r'(["\]}])(\n *[\]}])', r"\1, // last\2", TEXT),
    "expressions-over-lines": TEXT.replace("', '", "',\r\n\t'").replace("), ", "),\n  "),
    "upper-case-keys": re.sub(f'"({STRUCTURAL})":', lambda key: key[0].upper(), TEXT),
    "type-names": re.sub('"(string|securestring|object)"', lambda name: name[0].title(), TEXT),
    "null-sections": TEXT.replace('"contentVersion"', '"variables": null, "metadata": null, "contentVersion"').replace(
        '"apiVersion"', '"condition": null, "apiVersion"'
    ),
    "numbers-and-booleans-as-text": TEXT.replace(": 1,", ': "1",').replace(": 64", ": 64.0").replace("true", '"true"'),
    "repeated-key": TEXT.replace('"contentVersion"', '"contentVersion": "0", "contentVersion"'),
}
DEEP = "[" * (limits.MAX_JSON_DEPTH + 1) + "]" * (limits.MAX_JSON_DEPTH + 1)


def nested(depth):
    return template({"r": reader(v="[" + "trim(" * depth + "reference('a').x" + ")" * depth + "]"), "a": site("a")})


BAD = {
    "empty": (b"", 2),
    "white-space": (b"\xef\xbb\xbf \r\n", 2),
    "cut-off": (TEXT[:300], 2),
    "cut-off-in-a-string": (TEXT[:40], 2),
    "not-json": ("param name string\n", 2),
    "missing-comma": ('{\n  "resources": {}\n  "outputs": {}\n}', 2),
    "windows-1252": ('{\n  "resources": [],\n  "é": 1}'.encode("cp1252"), 2),
    "not-a-number": ('{"resources": [], "variables": {"NaN": NaN}}', 2),
    "half-a-surrogate": ('{"resources": {}, "variables": {"v": "\\ud800"}}', 2),
    "an-array": ("[]", 2),
    "other-json": ({"name": "package"}, 2),
    "parameters-file": ({"$schema": "https://x/deploymentParameters.json#", "parameters": {}}, 2),
    "ui-definition": ({"handler": "Microsoft.Azure.CreateUIDef", "parameters": {}}, 2),
    "wrong-section-type": (template(parameters=[]), 2),
    "wrong-type-in-a-module": (template({"m": module("m", template({"r": site("r", dependsOn="a")}))}), 2),
    "key-in-two-cases": ('{"resources": {}, "Resources": {}}', 2),
    "repeated-symbol": (json.dumps(template({"a": site("a"), "b": site("b")}), indent=2).replace('"b":', '"a":'), 1),
    "malformed-expression": (template({"r": reader(v="[concat('s3cr3t' 'b')]")}), 1),
    "unclosed-quote": (template({"r": site("r", properties="[createObject('note', 'it's')]")}), 1),
    "read-of-nothing": (template({"r": reader(v="[reference().x]")}), 1),
    "nullable-is-text": (template(parameters={"p": {"type": "string", "nullable": "yes"}}), 2),
    "output-is-text": (template(outputs={"o": "[parameters('login')]"}), 2),
    "condition-is-a-number": (template({"r": site("r", condition=1)}), 2),
    "too-many-values": ("[" + "{}," * (limits.MAX_JSON_MARKS // 2) + "1]", 2),
    "too-deep": (DEEP, 2),
    "too-deep-and-indented": ({"resources": json.loads(DEEP[1:-1])}, 2),
    "far-too-deep": ("[" * 100_000, 2),
    "far-too-deep-after-a-comment": ("// x\n" + "[" * 100_000, 2),
    "expression-too-deep": (nested(limits.MAX_EXPRESSION_DEPTH), 2),
    "expression-too-long": (template({"r": reader(v=f"[trim('{'x' * limits.MAX_EXPRESSION_LENGTH}')]")}), 2),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_form_gives_the_clean_result(armnorm_command, save, name):
    done = armnorm_command(save(SAVED[name]))
    assert (done.returncode, done.stdout) == (0, armnorm_command(save(TEXT)).stdout)


@pytest.mark.parametrize(
    "locale", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp1252"}]
)
def test_non_ascii_text_and_paths_under_any_locale(armnorm_command, save, locale):
    done = armnorm_command(save(TEXT, "modèle 日本.json"), env=locale)
    assert (done.returncode, done.stdout) == (0, armnorm_command(save(TEXT)).stdout)
    assert armnorm_command(save(linking(), "lié 日本.json"), env=locale).stderr.startswith("lié 日本.json:")


@pytest.mark.parametrize("indent", [None, 2])
def test_each_number_keeps_its_value(armnorm_command, save, indent):
    text = json.dumps(template({"r": reader(v="NUMBER")}), indent=indent)
    for number in ("1" * 30, "-9223372036854775809", "0.12345678901234567890123", "1e400", "1.50", "9007199254740993"):
        assert f":{number}}}".encode() in armnorm_command(save(text.replace('"NUMBER"', number)), "--compact").stdout


@pytest.mark.parametrize("name", BAD)
def test_bad_input(armnorm_command, save, folder, snapshot, name):
    content, code = BAD[name]
    done = armnorm_command(save(content), "-o", save("old", "out.json"))
    assert (done.returncode, done.stdout, (folder / "out.json").read_text()) == (code, b"", "old")
    assert len(re.findall(r"^main\.json:\d+:\d+: error", done.stderr, re.MULTILINE)) == 1
    assert "s3cr3t" not in done.stderr
    assert done.stderr == snapshot


@pytest.mark.parametrize("path", ["missing.json", "."])
def test_unreadable_file(armnorm_command, path):
    done = armnorm_command(path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert "error ARM001" in done.stderr


def test_too_large(armnorm_command):
    done = armnorm_command(stdin=b" " * (limits.MAX_FILE_BYTES + 1))
    assert (done.returncode, "error ARM005: the file is larger than 64 MB" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", ["convert", "check", "verify"])
def test_input_at_the_depth_limits_is_read(armnorm_command, save, command):
    deepest = nested(limits.MAX_EXPRESSION_DEPTH - 3)
    deepest["resources"]["r"]["properties"]["deep"] = json.loads(DEEP[5:-5])
    assert armnorm_command(command, save(deepest)).returncode == (command == "check")
