"""A level's outputs. Every module has those that `reads.py` reads."""

from tests import builders as b
from tests.generator.inputs import LOGINS
from tests.generator.reads import read, read_of


def outputs_of(level):
    outputs = {"plain": b.output(f"[string({read(level, None, secret=False)})]")}
    if (other := level.some_loop()) and level.one_in(2):
        item = read_of(level, None, other, "copyIndex()", secret=False)
        outputs["each"] = {"type": "array", "copy": {"count": f"[{other.count}]", "input": f"[{item}]"}}
    if level.depth or level.tries("shared secret"):
        outputs["secret"] = b.output(f"[string({read(level, None, secret=True)})]", "securestring")
    if "optional secrets" in level.shapes:
        outputs |= optional_secrets(level)
    return outputs | (of_a_module(level) if level.depth else of_the_root(level))


def optional_secrets(level):
    """Their types could hold a secret, but 2.0 hides a value only if it does, and never a tagged union."""
    host = {"host": f"[string({read(level, None, secret=False)})]"}
    auth = level.pick({"kind": "identity"}, {"kind": "key", "key": "[parameters('label')]"})
    outputs = {
        "open": {"$ref": "#/definitions/connection", "value": host | level.pick({}, {"password": None})},
        "auth": {"$ref": "#/definitions/auth", "value": auth},
    }
    maybe_open = {"$ref": "#/definitions/connection", "value": {"host": "db", "password": "[parameters('token')]"}}
    return outputs | ({"maybeOpen": maybe_open} if level.depth else {})


def of_a_module(level):
    maybe = level.pick("parameters('text')", f"if(parameters('on'), string({read(level, None, secret=False)}), null())")
    return {"maybe": b.output(f"[{maybe}]", nullable=True), "logins": LOGINS | {"value": "[parameters('logins')]"}}


def of_the_root(level):
    outputs = {"upFront": b.output("[parameters('text')]", nullable=True)}
    for other in level.declared:
        if other.kind == "module" and other.condition and not other.count and level.tries("optional outputs"):
            module = f"if({other.condition}, reference('{other.symbol}'), null())"
            outputs[other.symbol] = b.output(f"[tryGet({module}, 'outputs', 'plain', 'value')]", nullable=True)
    return outputs
