from tests.builders import BOOL, INT, LOGIN, STRING, existing, loop, module, nullable, output, reader, site, template
from tests.cases import ON_AND_OFF, Case

SECRET_LOGIN = {"user": "admin", "password": "s3cr3t-pw"}
LOGINS = {"type": "array", "items": LOGIN}
NULL_AT_RUN_TIME = "[if(parameters('on'), reference('site').host, null())]"
MAYBE = template(
    {"site": site("site")},
    parameters={"on": BOOL},
    outputs={"host": output(NULL_AT_RUN_TIME, nullable=True), "plain": output("text")},
)
MAYBE_LOGIN = {"type": "object", "properties": {"user": STRING, "password": nullable("securestring")}}
SOMETIMES_SECRET = template(
    parameters={"on": BOOL},
    outputs={
        "login": MAYBE_LOGIN
        | {"value": {"user": "a", "password": "[if(parameters('on'), concat('s3cr3t', '-pw'), null())]"}}
    },
)
DEPLOYMENTS = (
    "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg/providers/Microsoft.Resources/deployments"
)
SECOND_MODULE = "resourceId('Microsoft.Resources/deployments', format('m{0}', 1))"
PASS_ON = {"on": {"value": "[parameters('on')]"}}
VAULT_SECRET = {
    "reference": {"keyVault": {"id": "[resourceId('Microsoft.KeyVault/vaults', 'kv')]"}, "secretName": "pw"}
}


def echoing(definitions=None, **parameters):
    """Sends each parameter to a resource, so that the engine shows its value."""
    sections = {"definitions": definitions} if definitions else {}
    resource = reader(**{name: f"[parameters('{name}')]" for name in parameters})
    return template({"reader": resource}, **sections, parameters=parameters)


def reading_maybe(condition=None, **reads):
    resources = {
        "m": module("m", MAYBE, PASS_ON, **({"condition": condition} if condition else {})),
        "reader": reader(**reads),
    }
    return template(resources, parameters={"on": BOOL})


def passing(argument, declared=LOGINS):
    return template({"m": module("m", echoing(p=declared), {"p": argument})}, parameters={"login": LOGIN, "on": BOOL})


WITH_LOGIN = [values | {"login": SECRET_LOGIN} for values in ON_AND_OFF]

CASES = {
    "erase_types": [
        Case(
            "rewrites-a-chain-of-references",
            echoing(
                {
                    "short": {"$ref": "#/definitions/Name", "maxLength": 5},
                    "name": {"type": "String", "minLength": 1, "maxLength": 9, "metadata": {"description": "A name."}},
                    "a/b": {"type": "object", "properties": {"port": {"type": "int", "minValue": 1}}},
                },
                name={"$ref": "#/definitions/short", "metadata": {"__bicep_imported_from!": {}}},
                port={"$ref": "#/definitions/a~1b/properties/port"},
            ),
            [{"name": "abc", "port": 80}],
        ),
        Case(
            "rewrites-a-secret-deep-in-a-recursive-type",
            echoing(
                {
                    "node": {
                        "type": "object",
                        "properties": {"next": {"$ref": "#/definitions/link", "nullable": True}},
                    },
                    "link": {
                        "type": "object",
                        "properties": {"node": {"$ref": "#/definitions/node"}},
                        "additionalProperties": LOGIN,
                    },
                },
                tree={"$ref": "#/definitions/node"},
            ),
            [{"tree": {"next": {"node": {}, "admin": SECRET_LOGIN}}}],
        ),
        Case(
            "rewrites-what-conversion-made-secure",
            template(parameters={"login": LOGIN}, outputs={"user": output("[parameters('login').user]")}),
            [{"login": SECRET_LOGIN}],
        ),
        Case(
            "leaves-what-the-author-made-secure",
            template(
                parameters={"pw": {"type": "securestring"}}, outputs={"o": output("[length(parameters('pw'))]", "int")}
            ),
            [{"pw": "s3cr3t"}],
        ),
        Case("leaves-plain-declarations", echoing(size=INT | {"minValue": 1, "defaultValue": 2})),
        Case("refuses-what-the-root-cannot-declare", echoing(anything={}, logins=LOGINS)),
        Case(
            "refuses-broken-references",
            echoing({"a": {"$ref": "#/definitions/a"}}, p={"$ref": "#/definitions/a"}, q={"$ref": "#/definitions/b"}),
        ),
    ],
    "default_nullable_parameters": [
        Case(
            "rewrites-every-type",
            echoing(
                **{
                    kind: nullable(kind)
                    for kind in ("string", "int", "bool", "array", "object", "securestring", "secureObject")
                }
            ),
            [
                {},
                {
                    "string": "",
                    "int": 0,
                    "bool": False,
                    "array": [],
                    "object": {},
                    "securestring": "",
                    "secureObject": {},
                },
            ],
        ),
        Case(
            "rewrites-constraints-just-enough",
            echoing(
                tier=nullable("string", allowedValues=["a", "__unset__"]),
                guid=nullable("string", minLength=36, maxLength=36),
                code=nullable("string", maxLength=2),
                count=nullable("int", minValue=1, maxValue=3),
                zone=nullable("int", allowedValues=[1, 2]),
                pair=nullable("array", minLength=2, allowedValues=["x"]),
                pin=nullable("securestring", minLength=4, maxLength=12),
            ),
            [{}, {"tier": "__unset__", "code": "__", "count": 1, "zone": 1, "pair": ["x", "x"], "pin": "s3cr3t-pin"}],
        ),
        Case(
            "rewrites-location-with-an-empty-default",
            echoing(location=nullable("string")),
            [{}, {"location": ""}, {"location": "x"}],
        ),
        Case(
            "rewrites-defaults-and-computed-names",
            template(
                {"reader": reader(a="[parameters('other')]", b="[parameters(parameters('which'))]")},
                parameters={
                    "p": nullable("string"),
                    "other": STRING | {"defaultValue": "[coalesce(parameters('p'), 'x')]"},
                    "which": STRING,
                },
                variables={"pOrNull": "taken"},
            ),
            [{"which": "P"}, {"which": "P", "p": ""}, {"which": "other"}],
        ),
        Case(
            "rewrites-null-as-the-value-that-it-acts-as",
            template(
                {
                    "reader": reader(
                        a="[coalesce(parameters('tier'), 'Hot')]",
                        b="[equals(parameters('flag'), false())]",
                        c="[empty(parameters('zones'))]",
                    )
                },
                parameters={"tier": nullable("string"), "flag": nullable("bool"), "zones": nullable("array")},
            ),
            [{}, {"tier": "", "flag": False, "zones": [1]}, {"flag": True}],
        ),
        Case("leaves-required-parameters", echoing(name=STRING), [{"name": "a"}]),
    ],
    "condition_null_outputs": [
        Case(
            "rewrites-what-is-known-up-front",
            template(
                {"site": site("site")},
                parameters={"on": BOOL, "p": nullable("string")},
                outputs={
                    "parameter": output("[parameters('p')]", nullable=True),
                    "guarded": output(
                        "[if(parameters('on'), format('{0}', reference('site').host), null())]", nullable=True
                    ),
                    "neverNull": output("[coalesce(reference('site').host, '')]", nullable=True),
                    "alwaysNull": output(None, nullable=True),
                },
            ),
            [{"on": True, "p": ""}, {"on": False}],
        ),
        Case("rewrites-to-the-empty-value-when-allowed", MAYBE, [{"on": True}], True, {"allow": ["null-outputs"]}),
        Case("leaves-other-outputs", template(outputs={"o": output("[deployment().name]")})),
        Case("refuses-what-only-the-deployment-knows", MAYBE),
    ],
    "box_module_interface": [
        Case("rewrites-a-secure-array", passing({"value": ["[parameters('login')]"]}), WITH_LOGIN, whole=True),
        Case(
            "rewrites-any",
            passing({"value": {"a": 1}}, {"metadata": {"description": "Anything."}}),
            WITH_LOGIN,
            whole=True,
        ),
        Case(
            "rewrites-a-secure-output-loop",
            template(
                {
                    "m": module(
                        "m",
                        template(
                            outputs={
                                "all": LOGINS
                                | {
                                    "copy": {
                                        "count": 2,
                                        "input": {
                                            "user": "[string(copyIndex())]",
                                            "password": "[concat('s3cr3t', '-x')]",
                                        },
                                    }
                                }
                            }
                        ),
                    ),
                    "reader": reader(v="[listOutputsWithSecureValues('m', '2022-09-01').all[1].user]"),
                }
            ),
            whole=True,
        ),
        Case("leaves-the-root", MAYBE, []),
        Case(
            "refuses-a-secure-output-loop-that-reads",
            template(
                {
                    "m": module(
                        "m",
                        template(
                            {"s": site("[string(copyIndex())]", copy=loop("s", 2))},
                            outputs={
                                "all": LOGINS
                                | {"copy": {"count": 2, "input": "[reference(format('s[{0}]', copyIndex())).login]"}}
                            },
                        ),
                    )
                }
            ),
            whole=True,
        ),
    ],
    "open_boxed_outputs": [
        Case(
            "rewrites-each-way-to-read-an-output",
            reading_maybe(
                safely="[tryGet(tryGet(reference('m').outputs, 'host'), 'value')]",
                directly="[if(parameters('on'), reference('m').outputs['HOST'].value, '')]",
                full="[tryGet(reference('m', '2022-09-01', 'full').properties.outputs.host, 'value')]",
                whole="[reference('m').outputs]",
                plain="[reference('m').outputs.plain.value]",
            ),
            ON_AND_OFF,
            whole=True,
        ),
        Case(
            "rewrites-a-read-of-a-conditional-module",
            reading_maybe(
                "[parameters('on')]",
                v="[tryGet(if(parameters('on'), reference('m'), null()), 'outputs', 'host', 'value')]",
            ),
            ON_AND_OFF,
            whole=True,
        ),
        Case(
            "rewrites-a-read-by-id-in-a-1.0-parent",
            template(
                [
                    module(
                        "[format('m{0}', copyIndex())]",
                        template(
                            parameters={"on": BOOL},
                            outputs={"host": output("[if(parameters('on'), 'h', null())]", nullable=True)},
                        ),
                        PASS_ON,
                        copy=loop("all", 2),
                    ),
                    reader(v=f"[tryGet(reference({SECOND_MODULE}, '2022-09-01').outputs.host, 'value')]"),
                ],
                parameters={"on": BOOL},
            ),
            ON_AND_OFF,
            whole=True,
        ),
        Case(
            "rewrites-a-read-from-another-level",
            template(
                {
                    "outer": module("outer", template({"m": module("m", MAYBE, {"on": {"value": True}})})),
                    "m": existing(
                        "m", type="Microsoft.Resources/deployments", apiVersion="2022-09-01", dependsOn=["outer"]
                    ),
                    "reader": reader(v="[reference('m').outputs.host.value]"),
                }
            ),
            whole=True,
        ),
        Case(
            "rewrites-a-read-that-may-be-of-a-boxed-output",
            template(
                [
                    module("m", MAYBE, PASS_ON),
                    reader(v="[reference(parameters('id'), '2022-09-01').outputs.host.value]"),
                ],
                parameters={"on": BOOL, "id": STRING},
            ),
            [{"on": True, "id": f"{DEPLOYMENTS}/{name}"} for name in ("m", "earlier")],
            whole=True,
        ),
        Case("leaves-a-level-without-modules", MAYBE, []),
        Case(
            "refuses-all-outputs-where-one-is-only-sometimes-hidden",
            template(
                {"m": module("m", SOMETIMES_SECRET, PASS_ON), "reader": reader(v="[reference('m').outputs]")},
                parameters={"on": BOOL},
            ),
            whole=True,
        ),
    ],
    "show_outputs_without_secrets": [
        Case(
            "rewrites-a-value-without-its-secret", template(outputs={"login": MAYBE_LOGIN | {"value": {"user": "a"}}})
        ),
        Case(
            "rewrites-a-module-output-as-two",
            template(
                {
                    "m": module("m", SOMETIMES_SECRET, PASS_ON),
                    "reader": reader(
                        shown="[tryGet(reference('m').outputs.login, 'value')]",
                        listed="[listOutputsWithSecureValues('m', '2022-09-01').login.user]",
                    ),
                },
                parameters={"on": BOOL},
            ),
            ON_AND_OFF,
            whole=True,
        ),
        Case(
            "leaves-a-value-that-always-holds-a-secret",
            template(outputs={"login": LOGIN | {"value": SECRET_LOGIN}}),
            [],
        ),
        Case("refuses-a-root-output-that-is-only-sometimes-hidden", SOMETIMES_SECRET),
    ],
    "adapt_arguments": [
        Case(
            "rewrites-a-nullable-bool-with-whether-it-is-set",
            passing({"value": "[if(parameters('on'), false(), null())]"}, nullable("bool")),
            WITH_LOGIN,
            whole=True,
        ),
        Case(
            "rewrites-null-so-that-it-still-selects-the-default",
            passing(
                {"value": "[if(parameters('on'), createArray(parameters('login')), null())]"},
                LOGINS | {"defaultValue": []},
            ),
            WITH_LOGIN,
            whole=True,
        ),
        Case(
            "rewrites-a-computed-argument",
            passing(
                "[if(parameters('on'), createObject('value', createArray(parameters('login'))), json('{}'))]",
                LOGINS | {"nullable": True},
            ),
            WITH_LOGIN,
            whole=True,
        ),
        Case("leaves-a-key-vault-argument", passing(VAULT_SECRET, nullable("securestring")), WITH_LOGIN),
        Case("refuses-a-key-vault-argument-for-any", passing(VAULT_SECRET, {}), whole=True),
    ],
}
