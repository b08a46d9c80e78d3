"""Module calls whose two sides arm-ttk compares."""

from tests.builders import INT, LOGIN, STRING, module, nullable, reader, template
from tests.cases import Case

OBJECT = {"type": "object"}


def call(value, given, taken, *, is_plain=False, **sections):
    body = template({"r": reader(sent="[parameters('p')]")}, parameters={"p": taken})
    resource = module("m", body, {"p": {"value": value}})
    return template([resource] if is_plain else {"m": resource}, parameters=given, **sections)


CASES = {
    "excuse_retyped_arguments": [
        Case(
            "rewrites-a-type-that-was-a-reference",
            call("[string(parameters('n'))]", {"n": {"$ref": "#/definitions/n"}}, STRING, definitions={"n": INT}),
            [{"n": 1}],
            whole=True,
        ),
        Case(
            "rewrites-an-object-that-becomes-secure",
            call("[parameters('o')]", {"o": OBJECT}, LOGIN, is_plain=True),
            [{"o": {"user": "a", "password": "b"}}],
            whole=True,
        ),
        Case(
            "rewrites-what-a-nullable-parameter-excused",
            call("[coalesce(parameters('s'), string(parameters('n')))]", {"s": nullable("string"), "n": INT}, STRING),
            [{"n": 1}, {"n": 1, "s": "a"}],
            whole=True,
        ),
        Case(
            "leaves-a-mismatch-that-was-there",
            template(
                [module("m", template([], parameters={"p": STRING}), {"p": {"value": "[string(parameters('n'))]"}})],
                parameters={"n": INT},
            ),
            [{"n": 1}],
            whole=True,
        ),
    ],
}
