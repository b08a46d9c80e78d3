"""Where a module is deployed, what it is given, and what it knows of its parent."""

from tests import builders as b
from tests.generator.inputs import NO_VALUE, PARAMETERS
from tests.generator.level import Level
from tests.generator.reads import read


def destination(level):
    """The module's scope, and the keys that send it there."""
    here = {} if level.scope == "resourceGroup" else {"location": "eastus"}
    places = [
        (level.scope, here),
        ("resourceGroup", {"subscriptionId": b.OTHER_SUBSCRIPTION, "resourceGroup": "far"}),
        ("subscription", {"subscriptionId": b.OTHER_SUBSCRIPTION, "location": "eastus"}),
    ]
    if level.scope == "resourceGroup":
        places += [(level.scope, {})] * 3 + [(level.scope, {"resourceGroup": "[parameters('group')]"})]
    return level.pick(*places)


def module(level, this, name, scope, keys, template_of):
    is_home = level.is_home and not keys
    # Items in different groups may share their name, and then only an argument tells them apart.
    has_arguments = "copyIndex" in keys.get("resourceGroup", "") or not level.tries("modules without arguments", 3)
    inner = Level(
        level.random, level.shapes, scope, is_home, level.depth + 1, level.prefix + this.symbol, has_arguments
    )
    is_deployed_once = not this.count and not this.condition
    inner.may_write_secret = level.may_write_secret and level.after_secret is None and is_deployed_once
    if is_home and level.after_secret is not None:
        this.waits, inner.after_secret = level.after_secret, []
    given = arguments(level, this) if has_arguments else None
    resource = b.module(f"[take({name}, 64)]", template_of(inner), given, **keys)
    if inner.after_secret and level.after_secret is None:
        level.after_secret = [this.symbol]
    if level.one_in(2):
        del resource["properties"]["expressionEvaluationOptions"]
    return resource


def arguments(level, this):
    given = {name: {"value": f"[parameters('{name}')]"} for name in PARAMETERS}
    instance = "parameters('instance')" if level.depth else "''"
    given["instance"] = {"value": f"[concat({instance}, '-', {'copyIndex()' if this.count else 0})]"}
    given["text"] = level.pick(
        given["text"],
        {"value": f"[string({read(level, this, secret=False)})]"},
        f"[if(parameters('on'), createObject('value', 'given'), {NO_VALUE})]",
    )
    given["pw"] = level.pick(given["pw"], {"value": f"[string({read(level, this, secret=True)})]"})
    given["logins"] = level.pick(
        {"value": None},
        {"value": ["[parameters('login')]"]},
        {"copy": [b.loop("value", "[parameters('n')]", input="[parameters('login')]")]},
        f"[if(parameters('on'), createObject('value', createArray(parameters('login'))), {NO_VALUE})]",
    )
    if level.tries("computed bools"):
        is_long = f"greater(length(string({read(level, this, secret=False)})), 9)"
        given["flag"] = level.pick(
            None,
            {"value": level.pick(True, False, None)},
            {"value": f"[{is_long}]"},
            {"value": f"[if({is_long}, parameters('on'), null())]"},
            f"[if(parameters('on'), createObject('value', {is_long}), {NO_VALUE})]",
        )
    return {name: argument for name, argument in given.items() if argument is not None}
