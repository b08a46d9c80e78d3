"""What every generated template declares, and the values that it is deployed with."""

from tests import builders as b

HOME = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg"
PARAMETERS = {
    "on": b.BOOL,
    "n": b.INT,
    "names": {"type": "array"},
    "label": b.STRING,
    "group": b.STRING,
    "written": b.STRING,
    "found": b.STRING,
    "named": b.STRING,
    "someId": b.STRING,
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
    "n": [2, 0, 1, 4],
    "names": [["x", "y"], [], ["x"]],
    "label": ["app", "r0", "R1", "loop2"],
    "group": ["other", ""],
    "written": ["vault"],
    "found": ["vault", "vault", "safe"],
    "named": ["known", "unknown"],
    "someId": [f"{HOME}/providers/{b.STORE}/{name}" for name in ("known", "unknown")],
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
# For a module that is given no arguments.
DEFAULTS = {name: values[0] for name, values in VALUES.items() if values[0] is not None} | {
    "pw": "none",
    "login": {"user": "admin", "password": "none"},
}
TYPES = {
    "login": b.LOGIN,
    "connection": {"type": "object", "properties": {"host": b.STRING, "password": b.nullable("securestring")}},
    "auth": {
        "type": "object",
        "discriminator": {
            "propertyName": "kind",
            "mapping": {
                kind: {"type": "object", "properties": {"kind": b.STRING | {"allowedValues": [kind]}} | members}
                for kind, members in {"identity": {}, "key": {"key": {"type": "securestring"}}}.items()
            },
        },
    },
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
    "equals(parameters('flag'), false())",
]
COUNTS = [None, None, None, "parameters('n')", "length(parameters('names'))", "2"]
ITEM_CONDITIONS = ["not(equals(copyIndex(), 1))", "equals(mod(copyIndex(), 3), 0)"]
