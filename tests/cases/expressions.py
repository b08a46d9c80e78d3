from tests.builders import INT, STRING, existing, function, functions, loop, output, reader, site, template
from tests.cases import Case

PICK = function("[if(parameters('on'), parameters('a'), 'off')]", ("on", "bool"), "a")
LONG = f"concat('{'x' * 60}', '{'y' * 60}')"


def chain(body, length):
    links = {f"f{n}": function(body.replace("PREVIOUS", f"fn.f{n - 1}"), "p") for n in range(1, length + 1)}
    declared = functions(f0=function("[parameters('p')]", "p"), **links)
    return template(functions=declared, outputs={"o": output(f"[fn.f{length}('a')]")})


def calling(expression, resources=None, **members):
    return template((resources or {}) | {"reader": reader(v=expression)}, functions=functions(**members))


CASES = {
    "inline_functions": [
        Case("rewrites-a-call", calling("[FN.Name('a')]", name=function("[format('st{0}', parameters('P'))]", "p"))),
        Case(
            "rewrites-a-json-body",
            calling("[fn.make('k').k[0]]", make=function({"[parameters('p')]": [1.5, None]}, "p", returns="object")),
        ),
        Case(
            "rewrites-lambda-variables-that-would-capture",
            calling(
                "[map(createArray('a'), lambda('x', fn.tag(lambdaVariables('x'))))]",
                tag=function("[map(range(0, 2), lambda('X', parameters('p')))]", "p", returns="array"),
            ),
        ),
        Case(
            "rewrites-a-long-argument-once",
            calling(f"[fn.twice({LONG})]", twice=function("[concat(parameters('p'), parameters('p'))]", "p")),
        ),
        Case(
            "rewrites-a-read-that-the-body-skips",
            calling("[fn.pick(false(), reference('store').tier)]", {"store": existing("store")}, pick=PICK),
        ),
        Case(
            "rewrites-a-computed-parameter-name",
            calling("[fn.f('value', 'A')]", f=function("[parameters(parameters('which'))]", "a", "which")),
        ),
        Case(
            "rewrites-a-variable-in-a-default",
            template(
                functions=functions(f=function("[toUpper(variables('v'))]")),
                parameters={"p": STRING | {"defaultValue": "[fn.f()]"}},
                variables={"v": "text"},
                outputs={"o": output("[parameters('p')]")},
            ),
        ),
        Case(
            "rewrites-a-chain-that-doubles-its-calls",
            chain("[uniqueString(PREVIOUS(parameters('p')), PREVIOUS(concat(parameters('p'), 'x')))]", 10),
        ),
        Case("leaves-text-that-looks-like-a-call", template({"r": reader(a="[[fn.f()]", b="[concat( 'fn.f()' )]")})),
        Case("refuses-recursion", calling("[fn.a()]", a=function("[fn.b()]"), b=function("[fn.a()]"))),
        Case("refuses-a-wrong-call", calling(["[fn.f('a')]", "[fn.g()]"], f=function("x"))),
        Case("refuses-what-outgrows-the-limit", chain("[PREVIOUS(toLower(PREVIOUS(parameters('p'))))]", 14)),
    ],
    "inline_resource_info": [
        Case(
            "rewrites-members-and-the-whole",
            template(
                {"sites": site("[format('s{0}', copyIndex())]", copy=loop("sites", 2))},
                outputs={
                    "id": output("[resourceInfo('sites[1]').id]"),
                    "all": output("[resourceInfo('sites[0]')]", "object"),
                },
            ),
        ),
        Case(
            "rewrites-names-in-an-experimental-version",
            template({"store": existing("store"), "r": site("[concat(resourceInfo('store').name, '-site')]")})
            | {"languageVersion": "1.9-experimental"},
        ),
        Case("leaves-other-calls", template({"r": reader(v="[concat('resourceInfo(''r'')')]")})),
        Case("refuses-a-name-that-reads-itself", template({"r": site("[resourceInfo('r').name]")})),
    ],
    "narrow_deployment_info": [
        Case(
            "rewrites-the-whole-object",
            template(parameters={"pw": {"type": "securestring"}}, outputs={"o": output("[deployment()]", "object")}),
            [{"pw": "s3cr3t-pw"}],
        ),
        Case(
            "leaves-what-both-versions-have",
            template({"r": reader(a="[deployment().name]", b="[deployment().properties.template.contentVersion]")}),
        ),
    ],
    "hoist_quoted_text": [
        Case("rewrites-whole-properties", template({"r": site("r", properties="[createObject('note', 'it''s')]")})),
        Case(
            "rewrites-a-loop-input-that-reads",
            template(
                {
                    "a": site("a"),
                    "r": reader(
                        copy=[
                            loop(
                                "all",
                                "[parameters('n')]",
                                input="[format('it''s {0}{1}', reference('a').host, copyIndex('all'))]",
                            )
                        ]
                    ),
                },
                parameters={"n": INT},
            ),
            [{"n": 2}],
        ),
        Case("leaves-a-single-property", template({"r": reader(note="[concat('it''s', '')]")})),
    ],
}
