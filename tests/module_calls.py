"""Generates, from a seed, modules that get constant, partly constant and missing arguments.

Most templates deploy. Some break a type, call `fail()` or index past an end, and then have to fail after pruning too.
"""

from random import Random

from tests.builders import SITE, STORE, VERSION, as_arguments, existing, module, site, template

DEPLOYMENTS = "Microsoft.Resources/deployments"
RULE = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "minLength": 1},
        "on": {"type": "bool", "nullable": True},
        "tier": {"type": "string", "allowedValues": ["a", "bb"], "nullable": True},
        "ports": {"type": "array", "items": {"type": "int"}, "nullable": True},
    },
}
LOGIN = RULE | {"properties": RULE["properties"] | {"key": {"type": "securestring", "nullable": True}}}
DEFINITIONS = {"rule": RULE, "sealed": RULE | {"additionalProperties": False}, "login": LOGIN}
# What 1.0 can say of each kind of value, and what only 2.0 can.
PLAIN_TYPES = {
    "text": [{"type": "string"}] * 3 + [{"type": "string", "allowedValues": ["", "a", "bb", "x"]}],
    "flag": [{"type": "bool"}],
    "number": [{"type": "int"}, {"type": "int", "minValue": 0, "maxValue": 2}],
    "rule": [{"type": "object"}],
    "rules": [{"type": "array"}, {"type": "array", "maxLength": 2}],
    "secret": [{"type": "securestring"}],
}
RICH_TYPES = {
    "rule": [{"$ref": f"#/definitions/{name}"} for name in DEFINITIONS],
    "rules": [{"type": "array", "items": {"$ref": f"#/definitions/{name}"}} for name in ("rule", "sealed")],
}
FALLBACKS = {"text": "'x'", "flag": "false()", "number": "1", "rules": "createArray()", "secret": "''"}
FALLBACKS["rule"] = "createObject('name', 'none')"
ROOT_VALUES = [
    {"text": "a", "flag": True, "number": 2, "rule": {"name": "r", "on": True}, "rules": [{"name": "p"}]},
    {"text": "", "flag": False, "number": 0, "rule": {"name": "r", "tier": "a", "ports": [1]}, "rules": []},
    {"text": "bb", "flag": True, "number": 1, "rule": {"name": "r"}, "rules": [{"name": "p", "on": False}] * 2},
]


def generated(seed):
    """A template, and the parameter sets to try it with."""
    level = Level(Random(seed), "m", depth=0)
    for kind, choices in PLAIN_TYPES.items():
        level.declare(kind, kind, level.pick(RICH_TYPES.get(kind, choices[:1]) if level.is_2_0 else choices[:1]))
    return level.built(), [as_arguments(values | {"secret": "s3cr3t-root"}) for values in ROOT_VALUES]


class Level:
    def __init__(self, random, prefix, depth):
        self.random, self.prefix, self.depth = random, prefix, depth
        self.is_2_0 = random.random() < 0.75
        self.sources = {kind: [] for kind in PLAIN_TYPES}  # expressions that are never null
        self.optional = {kind: [] for kind in PLAIN_TYPES}
        self.parameters, self.variables, self.resources, self.outputs = {}, {}, {}, {}
        self.waits, self.reads = [], []

    def chance(self, odds):
        return self.random.random() < odds

    def pick(self, choices):
        return self.random.choice(choices)

    def declare(self, name, kind, declaration):
        self.parameters[name] = declaration | {"metadata": {"description": "A parameter."}}
        (self.optional if declaration.get("nullable") else self.sources)[kind].append(f"parameters('{name}')")

    def expression(self, kind, depth=2):
        """An expression that yields a value of this kind, or very rarely fails."""
        if depth and self.chance(0.6):
            return self.compound(kind, lambda other: self.expression(other, depth - 1))
        if self.optional[kind] and self.chance(0.5):
            return f"coalesce({self.pick(self.optional[kind])}, {FALLBACKS[kind]})"
        return self.pick(self.sources[kind] * 3 + [FALLBACKS[kind]])

    def compound(self, kind, of):
        anything = [each for found in self.optional.values() for each in found] or ["null()"]
        sized = self.optional["rule"] + self.optional["rules"] + self.optional["text"] or ["createArray()"]
        rule = self.pick(self.optional["rule"] or ["null()"])
        forms = {
            "text": [
                lambda: f"format('{{0}}', {of('text')})",
                lambda: f"toLower({of('text')})",
                lambda: f"coalesce(tryGet({rule}, 'TIER'), {of('text')})",
                lambda: f"if(empty({rule}), '', {rule}.name)",
                lambda: f"join(map({of('rules')}, lambda('r', lambdaVariables('r').name)), '')",
                lambda: f"{of('rules')}[0].name" if self.chance(0.1) else f"take({of('text')}, 1)",
            ],
            "flag": [
                lambda: f"not(empty({self.pick(sized)}))",
                lambda: f"empty({of(self.pick(['text', 'rules', 'secret']))})",
                lambda: f"equals({self.pick(anything)}, null())",
                lambda: f"equals({of('text')}, 'a')",
                lambda: f"{self.pick(['and', 'or'])}({of('flag')}, {of('flag')})",
                lambda: f"coalesce(tryGet({of('rule')}, 'on'), {of('flag')})",
                lambda: f"contains({of('rule')}, 'ports')",
                lambda: f"greater({of('number')}, 1)",
            ],
            "number": [
                lambda: f"length({of('rules')})",
                lambda: f"length(coalesce(tryGet({of('rule')}, 'ports'), createArray()))",
                lambda: f"div(2, {of('number')})" if self.chance(0.1) else f"min({of('number')}, 2)",
            ],
            "rule": [
                lambda: f"union({of('rule')}, createObject('on', {of('flag')}))",
                lambda: f"coalesce(tryGet({of('rules')}, 0), {of('rule')})",
                lambda: f"createObject('name', concat('n', {of('text')}), 'on', {of('flag')})",
            ],
            "rules": [
                lambda: f"createArray({of('rule')})",
                lambda: f"filter({of('rules')}, lambda('r', coalesce(tryGet(lambdaVariables('r'), 'on'), false())))",
                lambda: f"take(concat({of('rules')}, {of('rules')}), 2)",
            ],
            "secret": [],
        }[kind]
        return self.pick([*forms, lambda: f"if({of('flag')}, {of(kind)}, {of(kind)})"])()

    def json(self, kind, computed=0.0):
        """A JSON value, of which each part is an expression with these odds."""
        if self.chance(computed):
            return f"[{self.expression(kind, 1)}]"
        if self.chance(0.008):
            return self.pick(["no such", 7, {"on": 1}, [{"name": ""}], {"name": "n", "other": 1}])
        if kind == "rules":
            return [self.json("rule", computed) for _ in range(self.random.randrange(3))]
        if kind == "rule":
            members = {"on": self.json("flag", computed), "tier": self.pick(["a", None]), "ports": self.pick([[], [1]])}
            name = self.pick(["n", "[[n]", f"[concat('n', {self.expression('text', 0)})]" if computed else "N"])
            return {"name": name} | {key: value for key, value in members.items() if self.chance(0.4)}
        return self.pick({"text": ["", "a", "bb"], "flag": [True, False], "number": [0, 1, 2], "secret": [""]}[kind])

    def built(self):
        for number in range(self.random.randrange(4)):
            self.add_variable(f"v{number}")
        for number in range(self.random.randint(1, 4)):
            is_module = self.depth < 2 and (self.chance(0.3) or (self.depth, number) == (0, 0))
            self.add_resource(f"r{number}", is_module)
        for number in range(self.random.randrange(4)):
            self.add_output(f"o{number}")
        sections = {"parameters": self.parameters, "variables": self.variables, "outputs": self.outputs}
        if self.is_2_0:
            return template(self.resources, definitions=DEFINITIONS, **sections)
        return template(list(self.resources.values()), **sections)

    def add_variable(self, name):
        kind = self.pick(["text", "flag", "number", "rule", "rules"])
        if self.chance(0.06):
            test = f"and({self.expression('flag')}, {self.expression('flag')})"
            self.variables[name] = f"[if({test}, {self.pick(['fail', 'json'])}('{{no'), 0)]"
            return
        if kind == "rules" and self.chance(0.5):
            rules = self.expression("rules", 1)
            item = f"[union({rules}[copyIndex('{name}')], createObject('tier', 'a'))]"
            self.variables.setdefault("copy", []).append({"name": name, "count": f"[length({rules})]", "input": item})
        else:
            self.variables[name] = self.json(kind, 0.7)
        self.sources[kind].append(f"variables('{name}')")

    def add_resource(self, symbol, is_module):
        keys, name = {}, f"'{self.prefix}{symbol}'"
        if self.depth:
            name = f"format('{{0}}{symbol}', deployment().name)"
        if self.is_2_0 and not is_module and self.chance(0.25):
            self.add_existing(symbol, name)
            return
        rules = self.expression("rules", 1) if self.chance(0.35) else None
        if rules:
            keys["copy"] = {"name": symbol, "count": f"[length({rules})]"} | self.pick([{}, {}, {"mode": "serial"}])
            self.sources["rule"] += [f"{rules}[copyIndex()]"] * 3
        condition = self.expression("flag") if self.chance(0.5) else None
        keys |= self.order(condition)
        written = f"[format('{{0}}i{{1}}', {name}, copyIndex())]" if rules else f"[{name}]"
        members = self.add_module(symbol, written, keys) if is_module else self.add_site(symbol, written, keys)
        self.sources["rule"] = [each for each in self.sources["rule"] if "copyIndex()" not in each]
        target = f"'{symbol}'" if self.is_2_0 else f"resourceId('{DEPLOYMENTS if is_module else SITE}', {name})"
        self.waits.append(symbol if rules or self.is_2_0 else f"[{target}]")
        if not rules:
            self.reads += [self.guarded(condition, f"reference({target}){member}") for member in members]

    def order(self, condition):
        waits = [each for each in self.waits if self.chance(0.5)]
        return ({"condition": f"[{condition}]"} if condition else {}) | ({"dependsOn": waits} if waits else {})

    def guarded(self, condition, read):
        return f"if({condition}, {read}, '')" if condition else read

    def add_existing(self, symbol, name):
        condition = self.expression("flag") if self.chance(0.5) else None
        self.resources[symbol] = existing(f"[{name}]", **self.order(condition))
        self.waits.append(symbol)
        self.reads.append(self.guarded(condition, f"reference('{symbol}').host"))

    def add_site(self, symbol, name, keys):
        kinds = ["text", "flag", "number", "rule", "rules", "secret"]
        properties = {kind: f"[{self.expression(kind)}]" for kind in kinds if self.chance(0.35)}
        properties |= {f"raw{kind}": f"[{self.pick(self.optional[kind])}]" for kind in kinds if self.optional[kind]}
        if self.reads and self.chance(0.6):
            properties["read"] = f"[{self.read()}]"
        if self.chance(0.25):
            rules = self.expression("rules", 1)
            item = f"[tryGet({rules}[copyIndex('items')], 'on')]"
            properties["copy"] = [{"name": "items", "count": f"[length({rules})]", "input": {"on": item}}]
        self.resources[symbol] = site(name, properties=properties, **keys)
        return [".host"]

    def read(self):
        outside = f"reference(resourceId('{STORE}', 'outside'), '{VERSION}').host"
        read = outside if self.chance(0.1) else self.pick(self.reads)
        forms = [
            read,
            read,
            f"if({self.expression('flag')}, {read}, '')",
            f"coalesce({self.expression('text')}, {read})",
        ]
        return self.pick(forms)

    def add_module(self, symbol, name, keys):
        inner, arguments = Level(self.random, self.prefix + symbol, self.depth + 1), {}
        for number in range(self.random.randint(1, 5)):
            kind = self.pick(list(PLAIN_TYPES))
            declaration = self.pick(PLAIN_TYPES[kind] + (RICH_TYPES.get(kind, []) * 2 if inner.is_2_0 else []))
            if inner.is_2_0 and self.chance(0.45):
                declaration = declaration | {"nullable": True}
            elif self.chance(0.5):
                declaration = declaration | {"defaultValue": inner.json(kind, 0.2)}
            inner.declare(f"p{number}", kind, declaration)
            is_optional = "nullable" in declaration or "defaultValue" in declaration
            if self.chance(0.55 if is_optional else 0.995):
                arguments[f"p{number}"] = self.argument(kind, declaration, is_optional)
        self.resources[symbol] = module(name, inner.built(), arguments, **keys)
        return [f".outputs.{output}.value" for output in inner.outputs]

    def argument(self, kind, declaration, is_optional):
        if is_optional and self.chance(0.3):
            given = f"createObject('value', {self.expression(kind, 1)})"
            conditional = f"[if({self.expression('flag', 1)}, {given}, createObject('value', null()))]"
            return self.pick([{"value": None}, conditional, *({"value": f"[{each}]"} for each in self.optional[kind])])
        if declaration == {"type": "string"} and self.reads and self.chance(0.3):
            return {"value": f"[{self.read()}]"}
        if declaration.get("$ref", "").endswith("login") and self.chance(0.5):
            return {"value": {"name": "n", "key": f"[{self.expression('secret', 0)}]"}}
        return {"value": self.json(kind, self.pick([0.0, 0.4, 1.0]))}

    def add_output(self, name):
        value = self.read() if self.reads and self.chance(0.6) else self.expression("text")
        if self.chance(0.03):
            value = f"if({self.expression('flag')}, {value}, {self.pick(['null()', '1', 'fail(string(1))'])})"
        self.outputs[name] = {"type": "string", "value": f"[{value}]"}
