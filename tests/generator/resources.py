"""Resources other than modules, and the names and dependencies of all."""

from tests import builders as b
from tests.generator.inputs import HAS_NAME, PARAMETERS
from tests.generator.level import Declared
from tests.generator.reads import read, read_of


def plain_resource(level, this, name):
    resource = b.existing(f"[{name}]") if this.kind == "existing" else b.site(f"[{name}]", properties=body(level, this))
    return resource | placement(level, this, name)


def singular_resource(level, symbol):
    """Now and then, one of the resources that a shape needs under a name that others know."""
    can_write = level.is_home and level.may_write_secret and level.after_secret is None
    can_read = level.is_home and level.after_secret is not None
    if can_write and level.tries("shared secret") and level.takes_role("secret"):
        level.after_secret = [symbol]
        written = b.site("[parameters('written')]", type=b.STORE, properties={"given": "[parameters('pw')]"})
        return Declared(symbol, "site"), written
    if can_read and level.tries("shared secret") and level.takes_role("secret"):
        return Declared(symbol, "existing", waits=level.after_secret), b.existing("[parameters('found')]")
    if level.is_home and level.tries("names that may coincide", 6) and level.takes_role("child"):
        child = b.existing("[format('{0}/child', parameters('found'))]", type=f"{b.STORE}/children")
        return Declared(symbol, "existing"), child
    is_wanted = level.tries("names that may coincide", 4) or level.tries("opaque ids", 4)
    if level.is_home and is_wanted and level.takes_role("known"):
        return Declared(symbol, "existing"), b.existing("known")
    if level.tries("outside deployments", 5) and level.takes_role("outside"):
        name = level.pick("previous", "[parameters('named')]", "[format('previous-{0}', parameters('label'))]")
        keys = {"type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01"}
        far = level.pick({}, {"subscriptionId": b.OTHER_SUBSCRIPTION, "resourceGroup": "far"})
        return Declared(symbol, "outside"), b.existing(name, **keys, **far)
    return None


def name_of(level, this, *, numbered=True):
    unique = f"{level.prefix}{this.symbol}"
    stem = level.pick("'fixed'", "parameters('label')", "variables('suffix')", "fn.twice(parameters('label'))")
    if this.condition == HAS_NAME and level.one_in(2):
        stem = "parameters('extra').name"
    if numbered and this.count == "length(parameters('names'))" and level.one_in(2):
        stem = "parameters('names')[copyIndex()]"
    if level.depth:  # Several instances of a module must not write one resource.
        stem = f"concat({stem}, uniqueString(deployment().name, parameters('instance')))"
    if this.count and numbered:
        name = f"format('{unique}-{{0}}-{{1}}', {stem}, {level.pick('copyIndex()', 'copyIndex(1)')})"
        shares = "copyIndex" in (this.condition or "") and level.tries("serial items of one name")
        return f"if({this.condition}, {name}, '{unique}-skipped')" if shares else name
    if not level.depth and not this.count and this.symbol == "r3" and level.one_in(2):
        return "parameters('label')"
    return f"format('{unique}-{{0}}', {stem})"


def placement(level, this, name):
    # In a tenant, a resource whose name may also be that of an extension resource is rightly refused.
    parent = "'P/'" if level.scope == "tenant" else "toLower('P/')"
    places = [
        {},
        {},
        {"type": f"{b.SITE}/slots", "name": f"[format('parent/{{0}}', {name})]"},
        {"type": f"{b.SITE}/slots", "name": f"[concat({parent}, {name})]"},
        {"scope": f"[format('{b.SITE}/{{0}}', variables('suffix'))]"},
    ]
    if level.scope == "resourceGroup":
        places.append({"scope": f"[resourceId('{b.SITE}', parameters('label'))]"})
    if this.kind == "existing":
        places += [{"scope": "/"}, {"subscriptionId": b.OTHER_SUBSCRIPTION, "resourceGroup": "[parameters('group')]"}]
        if level.scope in ("resourceGroup", "subscription"):
            places.append({"resourceGroup": "[parameters('group')]"})
    return level.pick(*places)


def body(level, this):
    if level.one_in(4):
        return f"[createObject('note', 'it''s', 'read', {read(level, this, secret=True)})]"
    properties = {"given": f"[parameters('{level.pick(*PARAMETERS)}')]", "public": "yes"}
    for key in range(level.pick(0, 1, 2)):
        properties[f"read{key}"] = f"[{read(level, this, secret=True)}]"
    if (other := level.some_loop()) and level.one_in(3):
        item = read_of(level, this, other, "copyIndex('each')", secret=True)
        properties["copy"] = [b.loop("each", f"[{other.count}]", input=f"[{item}]")]
    return properties


def dependency(level, this, other):
    if other.count and other.count == this.count and level.one_in(2):
        index = level.pick("copyIndex()", f"sub(sub({this.count}, 1), copyIndex())")
        return f"[format('{other.symbol}[{{0}}]', {index})]"
    if other.count == "2" or (other.count and other.count == this.count):
        return level.pick(other.symbol, other.symbol, f"{other.symbol}[0]")
    either = f"[if(parameters('on'), '{other.symbol}', '{level.declared[0].symbol}')]"
    return level.pick(other.symbol, other.symbol, either, f"[{other.id}]" if other.id else other.symbol)
