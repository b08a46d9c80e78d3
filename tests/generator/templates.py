"""Puts one level together, resource by resource. Each may read, and wait for, those before it."""

from dataclasses import replace

from tests import builders as b
from tests.generator import inputs
from tests.generator.level import Declared
from tests.generator.modules import destination, module
from tests.generator.outputs import outputs_of
from tests.generator.resources import dependency, name_of, plain_resource, singular_resource

PLACING = {"scope", "subscriptionId", "resourceGroup"}


def template_of(level):
    resources = {}
    for number in range(level.random.randint(1, 3 if level.depth else 6)):
        singular = singular_resource(level, f"r{number}")
        added = [singular] if singular else ordinary_resources(level, f"r{number}")
        resources |= {this.symbol: resource | controls(level, this) for this, resource in added}
        level.declared += [this for this, _ in added]
    return b.template(
        resources,
        level.scope,
        definitions=inputs.TYPES,
        functions=inputs.FUNCTIONS,
        parameters=parameters_of(level),
        variables={"suffix": "[toLower(parameters('label'))]"},
        outputs=outputs_of(level),
    )


def parameters_of(level):
    if not level.depth:
        return inputs.PARAMETERS
    declared = inputs.PARAMETERS | {"logins": inputs.LOGINS, "instance": b.STRING}
    defaults = {} if level.has_arguments else inputs.DEFAULTS | {"instance": ""}
    return declared | {name: declared[name] | {"defaultValue": value} for name, value in defaults.items()}


def ordinary_resources(level, symbol):
    """One resource, or two modules of one name that exclude each other."""
    kind = level.pick("site", "site", "existing", "existing", *["module"] * (level.depth < 2))
    this = Declared(symbol, kind, level.pick(*inputs.COUNTS), level.pick(*inputs.CONDITIONS))
    if this.count and level.one_in(3):
        this.condition = level.pick(*inputs.ITEM_CONDITIONS)
    is_spread = this.count and kind != "existing" and level.tries("serial items of one name")
    is_either = kind == "module" and level.tries("either-or modules")
    if is_either:
        this.condition = "parameters('on')"
    name = name_of(level, this, numbered=not is_spread)
    if kind == "module":
        spread = {"subscriptionId": b.OTHER_SUBSCRIPTION, "resourceGroup": "[format('group{0}', copyIndex())]"}
        place = ("resourceGroup", spread) if is_spread else destination(level)
        twins = [this, *[replace(this, symbol=f"{symbol}Else", condition="not(parameters('on'))")] * is_either]
        added = [(each, module(level, each, name, *place, template_of)) for each in twins]
    elif is_spread:
        resource = plain_resource(level, this, name) | {"scope": f"[format('{b.SITE}/host{{0}}', copyIndex())]"}
        added = [(this, resource)]
    else:
        added = [(this, plain_resource(level, this, name))]
    for each, resource in added:
        describe(level, each, resource)
        if each.count:
            resource["copy"] = loop_of(level, each, is_serial=is_spread or level.one_in(4))
    return added


def describe(level, this, resource):
    """Notes the other ways in which later resources may name this one."""
    is_in_this_group = level.scope == "resourceGroup" and not resource.keys() & PLACING
    if is_in_this_group and not this.count and not this.condition and resource["type"].count("/") == 1:
        this.id = f"resourceId('{resource['type']}', {resource['name'][1:-1]})"
    has_every_item = "copyIndex" not in (this.condition or "")
    this.is_collectable = this.kind != "existing" and "scope" not in resource and has_every_item


def loop_of(level, this, *, is_serial):
    mode = {"mode": "serial", "batchSize": level.pick(1, 1, 2)} if is_serial else {}
    count = int(this.count) if this.count.isdigit() else f"[{this.count}]"
    return b.loop(level.pick(this.symbol, f"loop{this.symbol[1:]}"), count, **mode)


def controls(level, this):
    waits = [*this.waits, *(dependency(level, this, other) for other in level.declared if level.one_in(2))]
    keys = {"condition": this.condition and f"[{this.condition}]", "dependsOn": list(dict.fromkeys(waits))}
    return {key: value for key, value in keys.items() if value}
