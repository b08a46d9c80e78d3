"""A template, a right conversion that is spelled out here, and a wrong one for each kind of fault.

`python -m tests.engine.mutants` records the engine's traces of them, which the default suite replays.
"""

import copy
import hashlib
import json
from pathlib import Path

from tests.builders import STORE, STRING, VERSION, as_arguments, existing, loop, module, output, reader, site, template
from tests.engine.driver import Engine
from tests.engine.verdicts import faults_of

RECORDING = Path(__file__).with_name("mutants.traces.jsonl")
SECRET = {"type": "securestring"}
PARAMETERS = {"pw": SECRET, "tier": STRING | {"allowedValues": ["Hot"]}}
GOOD, BAD = (as_arguments({"pw": "s3cr3t-pw", "tier": tier}) for tier in ("Hot", "Cold"))
INNER = template([], parameters={"pw": SECRET})
ORIGINAL = template(
    {
        "first": site("first"),
        "second": reader("second", ["first"], tier="[parameters('tier')]"),
        "needed": existing("needed"),
        "third": reader("third", ["needed"]),
        "late": existing("late", dependsOn=["first"]),
        "fourth": reader("fourth", ["late"], key="[reference('late').key]"),
        "unneeded": existing("unneeded"),
        "off": site("off", condition=False, dependsOn=["unneeded"]),
        "m": module("m", INNER, {"pw": {"value": "[parameters('pw')]"}}),
    },
    parameters=PARAMETERS,
    outputs={"o": output("x")},
)


def read(name, version=VERSION):
    return f"reference(resourceId('{STORE}', '{name}'), '{version}')"


def gate(name, value, **keys):
    return module(name, template([], outputs={"o": output(f"[string({value})]")}), **keys)


def moved(name, **properties):
    return module("moved", template([reader(name, **properties)]), dependsOn=["first"])


RIGHT = {
    "first": site("first"),
    "second": reader("second", ["first"], tier="[parameters('tier')]"),
    "gate": gate("gate", f"empty({read('needed')})"),
    "third": reader("third", ["gate"]),
    "fourth": moved("fourth", key=f"[{read('late')}.key]"),
    "m": ORIGINAL["resources"]["m"],
}


def conversion(sections=None, **changed):
    """The right conversion, but for these resources and sections. None removes a resource."""
    resources = [resource for resource in (RIGHT | changed).values() if resource]
    return copy.deepcopy(template(resources, parameters=PARAMETERS, outputs={"o": output("x")}) | (sections or {}))


def with_body(body):
    return RIGHT["m"] | {"properties": RIGHT["m"]["properties"] | {"template": body}}


def unused(body, **properties):
    resource = module("unused", body, condition=False)
    return resource | {"properties": resource["properties"] | properties}


# Each with every kind of fault that the comparator must find in it, and no other.
MUTANTS = {
    "body": (conversion(second=reader("second", ["first"], tier="Cool")), {"write differs"}),
    "api-version": (conversion(first=site("first", apiVersion="2020-01-01")), {"write differs"}),
    "write-lost": (conversion(second=None), {"write lost"}),
    "write-added": (conversion(extra=site("extra")), {"write added"}),
    "output-value": (conversion({"outputs": {"o": output("y")}}), {"output differs"}),
    "output-type": (conversion({"outputs": {"o": output("x", "securestring")}}), {"output differs"}),
    "output-name": (conversion({"outputs": {"p": output("x")}}), {"output differs", "root names"}),
    "wait-for-a-write": (conversion(second=reader("second", tier="Hot")), {"wait lost"}),
    "wait-for-a-check": (conversion(third=reader("third")), {"wait lost"}),
    "check-lost": (conversion(gate=None, third=reader("third")), {"check lost", "wait lost"}),
    "read-added": (conversion(extra=gate("extra", f"empty({read('other')})")), {"read added"}),
    "read-early": (conversion(fourth=reader("fourth", ["first"], key=f"[{read('late')}.key]")), {"read early"}),
    "read-version": (conversion(gate=gate("gate", f"empty({read('needed', '2020-01-01')})")), {"read version"}),
    "fails": (conversion(first=site("first", properties={"n": "[div(1, 0)]"})), {"fails"}),
    "accepts-more": (conversion({"parameters": PARAMETERS | {"tier": STRING}}), {"deploys"}),
    "module-renamed": (conversion(m=RIGHT["m"] | {"name": "n"}), {"deployment gone"}),
    "helpers-share-a-name": (
        conversion(
            extra=module("[format('a{0}', copyIndex())]", template([gate("helper", "1")]), copy=loop("extra", 2))
        ),
        {"names collide"},
    ),
    "long-name": (conversion(extra=gate("h" * 65, "1")), {"name too long"}),
    "secret-in-a-parameter": (conversion(m=with_body(template([], parameters={"pw": STRING}))), {"secret shown"}),
    "secret-in-an-output": (
        conversion(m=with_body(INNER | {"outputs": {"o": output("[parameters('pw')]")}})),
        {"secret shown"},
    ),
    "value-in-an-output": (
        conversion(extra=gate("extra", f"{read('late')}.key", dependsOn=["first"])),
        {"value shown"},
    ),
    "2.0-module": (conversion(extra=unused(template())), {"2.0 remains"}),
    "object-resources": (conversion(extra=unused(INNER | {"resources": {}})), {"2.0 remains"}),
    "nullable": (
        conversion(extra=unused(template([], parameters={"p": STRING | {"nullable": True}}))),
        {"2.0 remains"},
    ),
    "existing": (conversion(extra=unused(template([existing("e")]))), {"2.0 remains"}),
    "65-outputs": (
        conversion(extra=unused(template([], outputs={f"o{n}": output("x") for n in range(65)}))),
        {"count"},
    ),
    "complete-mode": (conversion(extra=unused(template([]), mode="Complete")), {"complete mode"}),
    "4-mb": (conversion(extra=unused(template([], variables={"v": "x" * 4 * 2**20}))), {"size"}),
}
# These differ in parts that are not deployed, so no trace is needed.
IN_FORM_ALONE = {"2.0 remains", "count", "complete mode", "size"}


def parameter_sets_for(kinds):
    return [] if kinds <= IN_FORM_ALONE else [BAD] if kinds == {"deploys"} else [GOOD]


class Recording:
    """Answers from the recorded traces, or else from `engine`, and then keeps the answer."""

    def __init__(self, engine=None):
        self.engine = engine
        self.traces = {} if engine else dict(map(json.loads, RECORDING.read_text().splitlines()))

    def deploy(self, template, parameters, like=None):
        key = hashlib.sha256(json.dumps([template, parameters]).encode()).hexdigest()[:12]
        if key not in self.traces:
            assert self.engine, "no such trace: run `python -m tests.engine.mutants`"
            self.traces[key] = self.engine.deploy(template, parameters, like)
        return self.traces[key]


if __name__ == "__main__":
    recording = Recording(Engine())
    faults_of(recording, ORIGINAL, conversion(), [GOOD, BAD])
    for mutant, kinds in MUTANTS.values():
        faults_of(recording, ORIGINAL, mutant, parameter_sets_for(kinds))
    RECORDING.write_text("".join(json.dumps(pair, separators=(",", ":")) + "\n" for pair in recording.traces.items()))
    recording.engine.close()
