"""Pairs of templates that look alike and deploy differently. `verify` must call none of them equivalent."""

import pytest

import armnorm
from tests.builders import STORE, STRING, VERSION, as_arguments, loop, module, output, reader, site, template

SECURE, TEXT, OBJECT = {"type": "securestring"}, STRING | {"minLength": 1}, {"type": "object"}
READ = f"reference(resourceId('{STORE}', 'store'), '{VERSION}').a"
# No typical value makes these true, and neither do the likely answers or their opposites.
OPEN = "[and(equals(length(split(parameters('p'), ';')), 4), not(empty(replace(parameters('p'), ';', ''))))]"
HASHED = "[equals(uniqueString(string(parameters('n'))), 'a')]"


def holding(name, *resources, mode="Incremental", after=()):
    deployment = module(name, template(list(resources)), dependsOn=list(after))
    return deployment | {"properties": deployment["properties"] | {"mode": mode}}


def taking(value, declared=STRING, *resources, **sections):
    body = template(list(resources), parameters={"p": declared}, **sections)
    return module("m", body, as_arguments({"p": value}))


def showing(part, *added):
    outputs = {"o": output(part)}
    return template([reader(v="[parameters('pw')]"), *added], parameters={"pw": SECURE}, outputs=outputs)


def rarely(*resources, **sections):
    return template([site("a"), site("b"), *resources], parameters={"p": STRING, "n": {"type": "bool"}}, **sections)


def for_each_item(resource):
    return template([resource], parameters={"o": OBJECT})


def sites(**copy):
    return for_each_item(site("[format('s{0}', copyIndex())]", copy=loop("l", "[length(parameters('o').a)]", **copy)))


def items(index):
    item = f"[parameters('o').a[{index}]]"
    return for_each_item(reader(copy=[loop("l", "[length(parameters('o').a)]", input=item)]))


def offer(path):
    parameters = {"_artifactsLocation": STRING, "_artifactsLocationSasToken": SECURE | {"defaultValue": ""}}
    return template([reader(v=f"[uri(parameters('_artifactsLocation'), {path})]")], parameters=parameters)


EARLY = [reader("early", v=f"[{READ}]"), holding("makes", {"type": STORE, "apiVersion": VERSION, "name": "store"})]
PAIRS = {
    "two writes to one id swap": (
        template([holding("a", reader(v=1)), holding("b", reader(v=2), after=["a"])]),
        template([holding("a", reader(v=1), after=["b"]), holding("b", reader(v=2))]),
        "different",
    ),
    "one of two writes to one id waits for less": (
        template([site("p"), holding("a", reader(), after=["p"]), holding("b", reader(), after=["p"])]),
        template([site("p"), holding("a", reader(), after=["p"]), holding("b", reader())]),
        "different",
    ),
    "a resource leaves a Complete module": (
        template([holding("a", site("p"), site("q"), mode="Complete")]),
        template([holding("a", site("p"), mode="Complete"), site("q")]),
        "different",
    ),
    "an early read replaces a late one": (
        template([*EARLY, holding("m", reader("late", v=f"[{READ}]"), after=["makes"])]),
        template(
            [*EARLY, taking(f"[{READ}]", SECURE, reader("late", v="[parameters('p')]")) | {"dependsOn": ["makes"]}]
        ),
        "different",
    ),
    "a secret shows where only its hash did": (
        showing("[uniqueString(parameters('pw'))]"),
        showing("[uniqueString(parameters('pw'))]", taking("[parameters('pw')]")),
        "different",
    ),
    "a secret shows where only its start did": (
        showing("[take(parameters('pw'), 2)]"),
        showing("[take(parameters('pw'), 2)]", taking("[parameters('pw')]")),
        "inconclusive",
    ),
    "a module's unused variable fails": (
        template([taking("[parameters('p')]")], parameters={"p": TEXT}),
        template([taking("[parameters('p')]", variables={"v": "[int(parameters('p'))]"})], parameters={"p": TEXT}),
        "different",
    ),
    "a SAS token is lost": (
        offer("concat('a.sh', parameters('_artifactsLocationSasToken'))"),
        offer("'a.sh'"),
        "different",
    ),
    "two inputs are alike": (
        template([site("x")], parameters={"a": TEXT, "b": TEXT}),
        template(
            [site("x", condition="[not(equals(parameters('a'), parameters('b')))]")], parameters={"a": TEXT, "b": TEXT}
        ),
        "different",
    ),
    "keys change places in a text": (
        template([reader(v=f"[string(createObject('a', 1, 'b', {READ}))]")]),
        template([reader(v=f"[string(createObject('b', {READ}, 'a', 1))]")]),
        "different",
    ),
    "an object is formatted in another way": (
        for_each_item(reader(v="[format('x{0}', string(parameters('o')))]")),
        for_each_item(reader(v="[format('x{0}', parameters('o'))]")),
        "different",
    ),
    "a value changes behind an open condition": (
        rarely(reader(v="[parameters('p')]") | {"condition": OPEN}),
        rarely(reader(v="[toLower(parameters('p'))]") | {"condition": OPEN}),
        "inconclusive",
    ),
    "an output changes behind an open condition": (
        rarely(outputs={"o": output("a", condition=OPEN)}),
        rarely(outputs={"o": output("b", condition=OPEN)}),
        "inconclusive",
    ),
    "a literal changes where no set reaches": (
        rarely(reader(https=True) | {"condition": HASHED}),
        rarely(reader(https=False) | {"condition": HASHED}),
        "inconclusive",
    ),
    "a resource is lost where no set reaches": (rarely(reader() | {"condition": HASHED}), rarely(), "inconclusive"),
    "an open loop repeats its first item": (items("copyIndex('l')"), items(0), "inconclusive"),
    "an open loop is no longer serial": (sites(mode="serial", batchSize=1), sites(), "inconclusive"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_it_is_not_equivalent(name):
    before, after, verdict = PAIRS[name]
    assert armnorm.verify(before, after).verdict == verdict
    assert armnorm.verify(before, before | {"metadata": {"edited": True}}).verdict == "equivalent"
