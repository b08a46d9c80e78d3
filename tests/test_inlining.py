"""An inlined function evaluates its arguments as the call did."""

import pytest

import armnorm
from tests.builders import BOOL, STRING, function, functions, loop, output, template

FUNCTIONS = functions(
    twice=function("[concat(parameters('s'), parameters('s'))]", "s"),
    indirectly=function("[fn.twice(parameters('s'))]", "s"),
    each=function("[join(map(range(0, 2), lambda('i', parameters('s'))), '')]", "s"),
    never=function("[coalesce('a', if(false(), parameters('s'), 'b'))]", "s"),
)


@pytest.mark.parametrize("argument", ["newGuid()", "utcNow()"])
@pytest.mark.parametrize("name", ["twice", "indirectly", "each"])
def test_an_argument_that_is_new_each_time_is_evaluated_once(name, argument):
    original = template(functions=FUNCTIONS, parameters={"p": STRING | {"defaultValue": f"[fn.{name}({argument})]"}})
    default = armnorm.convert(original)["parameters"]["p"]["defaultValue"]
    assert default.startswith(f"[map(createArray({argument}), lambda(")
    assert default.count(argument) == 1


@pytest.mark.parametrize("argument", ["fail('no')", "string(div(1, 0))"])
def test_an_argument_fails_even_if_the_body_skips_it(argument):
    original = template(functions=FUNCTIONS, outputs={"o": output(f"[fn.never({argument})]")})
    with pytest.raises(armnorm.Refusal):
        armnorm.expand(armnorm.convert(original))


def test_an_argument_that_cannot_fail_is_not_bound():
    original = template(
        functions=FUNCTIONS, parameters={"p": BOOL}, outputs={"o": output("[fn.never(string(parameters('p')))]")}
    )
    assert "lambda" not in armnorm.convert(original)["outputs"]["o"]["value"]


def test_a_default_may_call_a_function_that_reads_computed_variables():
    variables = {
        "pair": "[fn.twice('a')]",
        "copy": [
            loop(
                "rows",
                2,
                input={"copy": [loop("cells", 2, input="[format('{0}{1}', copyIndex('rows'), copyIndex('cells'))]")]},
            )
        ],
    }
    reading = function("[concat(variables('pair'), variables('rows')[1].cells[0])]")
    original = template(
        functions=functions(twice=FUNCTIONS[0]["members"]["twice"], reading=reading),
        parameters={"p": STRING | {"defaultValue": "[fn.reading()]"}},
        variables=variables,
        outputs={"o": output("[parameters('p')]")},
    )
    converted = armnorm.convert(original)
    assert "variables(" not in converted["parameters"]["p"]["defaultValue"]
    assert armnorm.expand(converted)["outputs"]["o"]["value"] == "aa10"
