"""A Hypothesis strategy for small 2.0 templates that mix every feature, with parameters to deploy them with."""

from dataclasses import dataclass

from hypothesis import strategies as st

from tests import builders as b

PARAMETERS = {
    "on": b.BOOL,
    "n": b.INT,
    "names": {"type": "array"},
    "label": b.STRING,
    "group": b.STRING,
    "pw": {"type": "securestring"},
    "login": {"$ref": "#/definitions/login"},
    "text": b.nullable("string"),
    "code": b.nullable("string", minLength=2, maxLength=3),
    "size": b.nullable("int", minValue=0, maxValue=9),
    "flag": b.nullable("bool"),
    "extra": b.nullable("object"),
    "items": b.nullable("array"),
    "token": b.nullable("securestring"),
}
LOGINS = {"type": "array", "items": {"$ref": "#/definitions/login"}, "nullable": True}
VALUES = {
    "on": [True, False],
    "n": [2, 0, 1, 3],
    "names": [["x", "y"], [], ["x"]],
    "label": ["app", "r0", "R1", "loop2"],
    "group": ["other", ""],
    "pw": ["s3cr3t-pw"],
    "login": [{"user": "admin", "password": "s3cr3t-login"}],
    "text": [None, "", "it's"],
    "code": [None, "ab"],
    "size": [None, 0, 9],
    "flag": [None, False, True],
    "extra": [None, {}, {"name": "named"}],
    "items": [None, [], [1]],
    "token": [None, "", "s3cr3t-token"],
}
FUNCTIONS = b.functions(
    pick=b.function("[if(parameters('on'), parameters('a'), 'it''s off')]", ("on", "bool"), "a"),
    twice=b.function("[fn.pick(true(), format('{0}{0}', parameters('n')))]", "n"),
    tag=b.function(
        "[map(range(0, 2), lambda('x', concat(parameters('a'), lambdaVariables('x'))))]", "a", returns="array"
    ),
    wrap=b.function({"[parameters('a')]": [1.5, None, "[[x]"]}, "a", returns="object"),
)
NO_VALUE = "createObject('value', null())"
HAS_NAME = "contains(coalesce(parameters('extra'), createObject()), 'name')"
CONDITIONS = [
    None,
    None,
    None,
    "parameters('on')",
    "not(parameters('on'))",
    HAS_NAME,
    "coalesce(parameters('flag'), true())",
]
COUNTS = [None, None, None, "parameters('n')", "length(parameters('names'))", "2"]


@dataclass
class Declared:
    symbol: str
    kind: str
    count: str | None
    condition: str | None
    id: str | None = None
    is_collectable: bool = False

    def enabled_at(self, index):
        return self.condition and self.condition.replace("copyIndex()", index)


@st.composite
def deployments(draw):
    """A template and three sets of parameter values."""
    scope = draw(st.sampled_from(["resourceGroup"] * 4 + list(b.SCHEMAS)))
    template = Level(draw, scope, depth=0).template()
    values = st.fixed_dictionaries({name: st.sampled_from(choices) for name, choices in VALUES.items()})
    sets = [draw(values) for _ in range(3)]
    return template, [b.as_arguments({name: v for name, v in chosen.items() if v is not None}) for chosen in sets]


class Level:
    def __init__(self, draw, scope, depth, prefix="r"):
        self.draw, self.scope, self.depth, self.prefix = draw, scope, depth, prefix
        self.declared = []

    def pick(self, *choices):
        return self.draw(st.sampled_from(choices))

    def template(self):
        resources = {}
        for number in range(self.draw(st.integers(1, 3 if self.depth else 6))):
            declared, resources[f"r{number}"] = self.resource(number)
            self.declared.append(declared)
        return b.template(
            resources,
            self.scope,
            definitions={"login": b.LOGIN},
            functions=FUNCTIONS,
            parameters=PARAMETERS | ({"logins": LOGINS} if self.depth else {}),
            variables={"suffix": "[toLower(parameters('label'))]"},
            outputs=self.outputs(),
        )

    def outputs(self):
        outputs = {"plain": b.output(f"[string({self.read(None, secret=False)})]")}
        if (loops := [other for other in self.declared if other.count]) and self.pick(False, True):
            other = self.pick(*loops)
            item = self.read_of(None, other, "copyIndex()", secret=False)
            outputs["each"] = {"type": "array", "copy": {"count": f"[{other.count}]", "input": f"[{item}]"}}
        if not self.depth:
            return outputs | {"upFront": b.output("[parameters('text')]", nullable=True)}
        maybe = self.pick(
            "parameters('text')", f"if(parameters('on'), string({self.read(None, secret=False)}), null())"
        )
        return outputs | {
            "maybe": b.output(f"[{maybe}]", nullable=True),
            "secret": b.output(f"[string({self.read(None, secret=True)})]", "securestring"),
            "logins": LOGINS | {"value": "[parameters('logins')]"},
        }

    def resource(self, number):
        kind = self.pick("site", "site", "existing", "existing", *(["module"] if self.depth < 2 else []))
        count, condition = self.pick(*COUNTS), self.pick(*CONDITIONS)
        if count and self.pick(False, False, True):
            condition = "not(equals(copyIndex(), 1))"
        this = Declared(f"r{number}", kind, count, condition)
        name = self.name(this)
        if kind == "module":
            resource = self.module(this, name)
        else:
            resource = (
                b.existing(f"[{name}]") if kind == "existing" else b.site(f"[{name}]", properties=self.properties(this))
            )
            resource |= self.placement(this, name)
        is_in_this_group = self.scope == "resourceGroup" and not resource.keys() & {
            "scope",
            "subscriptionId",
            "resourceGroup",
        }
        if is_in_this_group and not count and not condition and resource["type"].count("/") == 1:
            this.id = f"resourceId('{resource['type']}', {resource['name'][1:-1]})"
        this.is_collectable = kind != "existing" and "scope" not in resource and "copyIndex" not in (condition or "")
        if count:
            serial = self.pick({}, {}, {}, {"mode": "serial", "batchSize": 1})
            resource["copy"] = b.loop(
                self.pick(this.symbol, f"loop{number}"), int(count) if count.isdigit() else f"[{count}]", **serial
            )
        if condition:
            resource["condition"] = f"[{condition}]"
        if waits := [self.dependency(this, other) for other in self.declared if self.pick(False, True)]:
            resource["dependsOn"] = waits
        return this, resource

    def name(self, this):
        unique = f"{self.prefix}{this.symbol}"
        stem = self.pick("'fixed'", "parameters('label')", "variables('suffix')", "fn.twice(parameters('label'))")
        if this.condition == HAS_NAME and self.pick(True, False):
            stem = "parameters('extra').name"
        if this.count == "length(parameters('names'))" and self.pick(True, False):
            stem = "parameters('names')[copyIndex()]"
        if self.depth:  # Several instances of a module must not write one resource.
            stem = f"concat({stem}, uniqueString(deployment().name))"
        if this.count:
            return f"format('{unique}-{{0}}-{{1}}', {stem}, {self.pick('copyIndex()', 'copyIndex(1)')})"
        if not self.depth and this.symbol == "r3" and self.pick(False, True):
            return "parameters('label')"
        return f"format('{unique}-{{0}}', {stem})"

    def placement(self, this, name):
        places = [{}, {}, {"type": f"{b.SITE}/slots", "name": f"[format('parent/{{0}}', {name})]"}]
        places.append({"type": f"{b.SITE}/slots", "name": f"[concat(toLower('P/'), {name})]"})
        places.append({"scope": f"[format('{b.SITE}/{{0}}', variables('suffix'))]"})
        if self.scope == "resourceGroup":
            places.append({"scope": f"[resourceId('{b.SITE}', parameters('label'))]"})
        if this.kind == "existing":
            places += [
                {"scope": "/"},
                {"subscriptionId": b.OTHER_SUBSCRIPTION, "resourceGroup": "[parameters('group')]"},
            ]
            if self.scope in ("resourceGroup", "subscription"):
                places.append({"resourceGroup": "[parameters('group')]"})
        return self.pick(*places)

    def module(self, this, name):
        here = {} if self.scope == "resourceGroup" else {"location": "eastus"}
        places = [
            (self.scope, here),
            ("resourceGroup", {"subscriptionId": b.OTHER_SUBSCRIPTION, "resourceGroup": "far"}),
        ]
        places.append(("subscription", {"subscriptionId": b.OTHER_SUBSCRIPTION, "location": "eastus"}))
        if self.scope == "resourceGroup":
            places += [(self.scope, {}), (self.scope, {"resourceGroup": "[parameters('group')]"})]
        scope, keys = self.pick(*places)
        arguments = {name: {"value": f"[parameters('{name}')]"} for name in PARAMETERS}
        arguments["text"] = self.pick(
            arguments["text"],
            {"value": f"[string({self.read(this, secret=False)})]"},
            f"[if(parameters('on'), createObject('value', 'given'), {NO_VALUE})]",
        )
        arguments["pw"] = self.pick(arguments["pw"], {"value": f"[string({self.read(this, secret=True)})]"})
        arguments["logins"] = self.pick(
            {"value": None},
            {"value": ["[parameters('login')]"]},
            {"copy": [b.loop("value", "[parameters('n')]", input="[parameters('login')]")]},
            f"[if(parameters('on'), createObject('value', createArray(parameters('login'))), {NO_VALUE})]",
        )
        body = Level(self.draw, scope, self.depth + 1, self.prefix + this.symbol).template()
        resource = b.module(f"[take({name}, 64)]", body, arguments, **keys)
        if self.pick(False, True):
            del resource["properties"]["expressionEvaluationOptions"]
        return resource

    def dependency(self, this, other):
        if other.count and other.count == this.count and self.pick(True, False):
            index = self.pick("copyIndex()", f"sub(sub({this.count}, 1), copyIndex())")
            return f"[format('{other.symbol}[{{0}}]', {index})]"
        if other.count == "2" or (other.count and other.count == this.count):
            return self.pick(other.symbol, other.symbol, f"{other.symbol}[0]")
        either = f"[if(parameters('on'), '{other.symbol}', '{self.declared[0].symbol}')]"
        return self.pick(other.symbol, other.symbol, either, f"[{other.id}]" if other.id else other.symbol)

    def properties(self, this):
        properties = {"given": self.pick(*(f"[parameters('{name}')]" for name in PARAMETERS)), "public": "yes"}
        for key in range(self.pick(0, 1, 2)):
            properties[f"read{key}"] = f"[{self.read(this, secret=True)}]"
        if (loops := [other for other in self.declared if other.count]) and self.pick(False, False, True):
            other = self.pick(*loops)
            item = self.read_of(this, other, "copyIndex('each')", secret=True)
            properties["copy"] = [b.loop("each", f"[{other.count}]", input=f"[{item}]")]
        if self.pick(False, False, False, True):
            return f"[createObject('note', 'it''s', 'read', {self.read(this, secret=True)})]"
        return properties

    def read(self, this, secret):
        """An expression that reads an earlier resource, guarded so that 2.0 accepts it."""
        if not self.declared:
            return self.pick("parameters('label')", "fn.wrap(parameters('label'))", "createArray(parameters('flag'))")
        other = self.pick(*self.declared)
        if not other.count:
            value = self.read_of(this, other, None, secret)
        elif (
            other.is_collectable and not (this and this.count) and self.pick(False, True)
        ):  # ARM forbids references() in a loop.
            member = ".outputs.plain.value" if other.kind == "module" else ".marker"
            value = f"map(references('{other.symbol}'), lambda('x', lambdaVariables('x'){member}))"
            first_is_on = other.enabled_at("0") or "true()"
            value = f"if(and(greater({other.count}, 0), {first_is_on}), {value}, 'none')"
        elif this and this.count == other.count:
            value = self.read_of(this, other, "copyIndex()", secret)
        else:
            value = (
                f"if(greater({other.count}, 0), {self.read_of(this, other, f'sub({other.count}, 1)', secret)}, 'none')"
            )
        return self.pick(
            value,
            value,
            f"if(parameters('on'), {value}, 'skipped')",
            f"fn.pick(parameters('on'), string({value}))",
            f"map(createArray('a'), lambda('x', fn.tag(concat(lambdaVariables('x'), string({value})))))",
        )

    def read_of(self, this, other, index, secret):
        symbol = f"format('{other.symbol}[{{0}}]', {index})" if index else f"'{other.symbol}'"
        symbol = self.pick(symbol, symbol, other.id or symbol)
        if other.kind == "module":
            reads = [
                f"reference({symbol}).outputs.plain.value",
                f"coalesce(tryGet(tryGet(reference({symbol}).outputs, 'maybe'), 'value'), 'null')",
            ]
            reads.append(f"reference({symbol}).outputs.maybe")
            secure = f"listOutputsWithSecureValues({symbol}, '2022-09-01')"
            reads += [f"{secure}.secret", f"createArray(tryGet({secure}, 'logins'))"] if secret else []
        else:
            reads = [f"reference({symbol}).endpoints.web", f"reference({symbol}, '{b.VERSION}', 'full').location"]
            reads += (
                [f"listKeys({symbol}, '{b.VERSION}').key", f"createArray(tryGet(reference({symbol}), 'given'))"]
                if secret
                else []
            )
        value, enabled = self.pick(*reads), other.enabled_at(index or "")
        return value if not enabled or (this and enabled == this.condition) else f"if({enabled}, {value}, 'off')"
