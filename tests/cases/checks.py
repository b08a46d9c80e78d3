"""Checks that are kept, each with input that passes. tests/test_checks.py has the input that does not."""

from tests.builders import (
    INT,
    LOGIN,
    STRING,
    function,
    functions,
    loop,
    module,
    nullable,
    output,
    reader,
    site,
    template,
)
from tests.cases import Case

EXPERIMENTAL = {"languageVersion": "2.1-experimental"}
OBJECT, NAMES = {"type": "object"}, {"type": "array", "items": STRING}
SKU = {
    "type": "object",
    "properties": {"name": STRING | {"allowedValues": ["S", "M"]}, "size": nullable("int", minValue=1)},
    "additionalProperties": False,
}
TAKES_SKU = template({"site": reader(sku="[parameters('sku')]")}, parameters={"sku": SKU | {"nullable": True}})
FIRST = functions(first=function("[take(parameters('text'), 1)]", "text"))


def calling(argument, **parameters):
    return template({"m": module("m", TAKES_SKU, {"sku": argument})}, parameters=parameters)


CASES = {
    "check_parameters": [
        Case("rewrites-a-sealed-object", template(parameters={"sku": SKU}), [{"sku": {"NAME": "S", "other": None}}]),
        Case(
            "rewrites-members-of-one-type-together",
            template(parameters={"p": OBJECT | {"properties": {"a": STRING, "b": STRING}}}),
            [{"p": {"a": "", "b": "[x]"}}],
        ),
        Case(
            "rewrites-the-bounds-of-a-nullable",
            template(parameters={"prefix": nullable("string", maxLength=8)}),
            [{}, {"prefix": "12345678"}],
        ),
        Case(
            "rewrites-a-validator",
            template(
                parameters={
                    "p": STRING
                    | {"validate": ["[lambda('x', startsWith(lambdaVariables('x'), 'a'))]", "start with an a"]}
                }
            )
            | EXPERIMENTAL,
            [],
        ),
        Case("leaves-what-1.0-checks-itself", template(parameters={"n": INT | {"minValue": 1}}), [{"n": 1}]),
    ],
    "check_module_arguments": [
        Case(
            "rewrites-only-for-what-is-not-proven",
            calling({"value": {"name": "[parameters('name')]", "size": 2}}, name=STRING),
            [{"name": "M"}],
            whole=True,
        ),
        Case(
            "rewrites-for-an-argument-of-no-known-type",
            calling({"value": "[tryGet(parameters('any'), 'sku')]"}, any=OBJECT),
            [{"any": {}}, {"any": {"sku": {"name": "S", "size": 1}}}],
            whole=True,
        ),
        Case("leaves-a-module-that-is-still-2.0", calling({"value": {"name": "S"}})),
    ],
    "check_assertions": [
        Case(
            "rewrites-those-of-the-template-and-of-a-resource",
            template(
                {
                    "sites": site(
                        "[string(copyIndex())]",
                        copy=loop("sites", "[parameters('n')]"),
                        asserts={"few": "[less(copyIndex(), 2)]"},
                    )
                },
                parameters={"n": INT},
                asserts={"some": "[greater(parameters('n'), 0)]"},
            )
            | EXPERIMENTAL,
            [{"n": 2}],
        ),
        Case(
            "refuses-one-that-reads-a-resource",
            template({"a": site("a"), "b": site("b", asserts={"up": "[reference('a').isUp]"})}) | EXPERIMENTAL,
        ),
        Case("leaves-a-template-without-any", template({"a": site("a")})),
    ],
    "check_outputs": [
        Case(
            "rewrites-a-value-and-a-loop",
            template(
                {"a": site("a")},
                outputs={
                    "host": output("[reference('a').host]", minLength=1),
                    "hosts": NAMES | {"copy": {"count": 2, "input": "[reference('a').host]"}},
                },
            ),
        ),
        Case(
            "leaves-what-is-proven",
            template(
                parameters={"login": LOGIN},
                outputs={"users": NAMES | {"value": ["root", "[parameters('login').user]"]}},
            ),
            [{"login": {"user": "a", "password": "b"}}],
        ),
    ],
    "check_function_calls": [
        Case(
            "rewrites-an-argument-of-no-known-type",
            template({"a": site("[fn.first(parameters('any').name)]")}, functions=FIRST, parameters={"any": OBJECT}),
            [{"any": {"name": "abc"}}],
        ),
        Case(
            "leaves-what-is-proven",
            template(
                functions=FIRST,
                parameters={"names": NAMES},
                outputs={
                    "o": output("[map(parameters('names'), lambda('n', fn.first(lambdaVariables('n'))))]", "array")
                },
            ),
            [{"names": ["abc"]}],
        ),
    ],
}
