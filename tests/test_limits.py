"""Each limit from both sides: what is just within it passes, and one more does not."""

import json

import pytest

import armnorm
from armnorm.diagnostics import limits
from tests.builders import STRING, existing, function, functions, loop, module, output, reader, site, template

MB = 2**20


def numbered(count, value):
    return {f"n{number}": value for number in range(count)}


def sites(count):
    return [site(f"s{number}") for number in range(count)]


def size_of(value):
    return len(json.dumps(value, separators=(",", ":")))


def padded(build, size):
    return build("x" * (size - size_of(build(""))))


def expression_of(length):
    return "[trim('" + "x" * (length - len("[trim('')]")) + "')]"


def codes_of(given):
    """What conversion says, with `refused` first if it does that."""
    warnings = []
    try:
        armnorm.convert(given, on_warning=warnings.append)
    except armnorm.Refusal as refusal:
        return ["refused", *(found.code for found in refusal.diagnostics if found.severity == "error")]
    return [found.code for found in warnings]


OF_ARM = {
    "parameters": (256, lambda count: template([], parameters=numbered(count, STRING))),
    "variables": (512, lambda count: template([], variables=numbered(count, "x"))),
    "outputs": (64, lambda count: template([], outputs=numbered(count, output("x")))),
    "resources": (800, lambda count: template(sites(count))),
    "expression": (81_920, lambda size: template([], outputs={"o": output(expression_of(size))})),
    "resource": (MB, lambda size: template([padded(lambda text: reader(v=text), size)])),
    "template": (4 * MB, lambda size: padded(lambda text: template([], variables={"v": text}), size)),
}
# Each original is within the limit, and the number is the greatest with which its result still is.
CROSSED_BY_CONVERSION = {
    "a-gate": (
        799,
        lambda count: template(
            {
                "e": existing("e"),
                "s": site("[format('s{0}', copyIndex())]", copy=loop("s", count), dependsOn=["e"]),
            }
        ),
    ),
    "inlining-into-a-resource": (
        104,
        lambda count: template(
            {"r": reader(**numbered(count, "[fn.f()]"))}, functions=functions(f=function(expression_of(10_000)))
        ),
    ),
    "inlining-into-the-template": (
        417,
        lambda count: template(
            variables=numbered(count, "[fn.f()]"), functions=functions(f=function(expression_of(10_040)))
        ),
    ),
}
OF_INPUT = {
    "json-depth": (
        limits.MAX_JSON_DEPTH,
        lambda depth: '{"resources": [], "metadata": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}",
    ),
    "expression-depth": (
        limits.MAX_EXPRESSION_DEPTH,
        lambda depth: template({"r": reader(v="[" + "trim(" * depth + "'x'" + ")" * depth + "]")}),
    ),
    "expression-length": (limits.MAX_EXPRESSION_LENGTH, lambda size: template({"r": reader(v=expression_of(size))})),
    "commas-and-brackets": (
        limits.MAX_JSON_MARKS,
        lambda count: '{"resources":[],"metadata":[' + "0," * (count - 4) + "0]}",
    ),
    "file-size": (limits.MAX_FILE_BYTES, lambda size: '{"resources": []}'.ljust(size)),
}


@pytest.mark.parametrize("name", OF_ARM)
def test_check_finds_what_is_past_a_limit_of_arm(name):
    limit, build = OF_ARM[name]
    assert armnorm.check(build(limit)) == (True, True, [])
    past = armnorm.check(build(limit + 1))
    assert (past.ok, [found.code for found in past.diagnostics]) == (False, ["ARM206"])


@pytest.mark.parametrize("name", ["parameters", "variables", "outputs", "resources", "expression"])
def test_a_module_has_limits_of_its_own(name):
    limit, build = OF_ARM[name]
    assert armnorm.check(template([module("a", build(limit)), module("b", build(limit))])).ok
    assert not armnorm.check(template([module("a", build(limit + 1))])).ok


@pytest.mark.parametrize("name", CROSSED_BY_CONVERSION)
def test_conversion_does_not_cross_a_limit_of_arm(name):
    most, build = CROSSED_BY_CONVERSION[name]
    assert armnorm.check(armnorm.convert(build(most))).ok
    assert codes_of(build(most + 1)) == ["refused", "ARM206"]


@pytest.mark.parametrize("name", ["resource", "template"])
def test_a_size_that_the_original_was_past_is_only_a_warning(name):
    limit, build = OF_ARM[name]
    assert codes_of(build(limit + 1) | {"languageVersion": "2.0"}) == ["ARM306"]


def test_indentation_gives_way_to_the_4_mb(armnorm_command, save):
    given = template({"r": site("r")}, variables={"v": [[0] * 1000] * 500})
    written = armnorm_command(save(json.dumps(given))).stdout
    assert len(written) < 4 * MB < len(json.dumps(json.loads(written), indent=2))
    assert json.loads(written)["variables"] == given["variables"]


@pytest.mark.parametrize("name", OF_INPUT)
def test_input_past_a_limit_is_refused(armnorm_command, save, name):
    limit, build = OF_INPUT[name]
    assert armnorm_command(save(build(limit)), "-o", "out.json").returncode == 0
    past = armnorm_command(save(build(limit + 1)))
    assert (past.returncode, past.stdout, "error ARM005" in past.stderr) == (2, b"", True)
