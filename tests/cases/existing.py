from tests.builders import (
    BOOL,
    INT,
    SITE,
    STORE,
    STRING,
    VERSION,
    existing,
    loop,
    module,
    output,
    reader,
    site,
    template,
)
from tests.cases import COUNTS, ON_AND_OFF, Case

N = "[parameters('n')]"
KEY = f"listKeys('store', '{VERSION}').key"
MAKER = {
    "maker": module("maker", template([site("store", type=STORE)])),
    "store": existing("store", dependsOn=["maker"]),
}
SECURE, PW = {"pw": {"type": "securestring"}}, "[parameters('pw')]"
SLOT = existing("site/slot", type=f"{SITE}/slots")
HOST_ID = f"format('{{0}}/host/default', resourceId('{SITE}', parameters('name')))"
STORES = existing("[format('store{0}', copyIndex())]", copy=loop("stores", N))


def looped(name, **keys):
    return site(f"[format('{name}{{0}}', copyIndex())]", copy=loop(name, N), **keys)


CASES = {
    "remove_existing_resources": [
        Case("rewrites-an-unused-one-away", template({"store": existing("store"), "site": site("site")})),
        Case(
            "rewrites-away-the-variables-that-only-an-unused-existing-resource-read",
            template(
                {
                    "store": existing("[concat(variables('name'), variables('mayFail'))]"),
                    "r": reader(v="[variables('shared')]"),
                },
                parameters={"on": BOOL},
                variables={
                    "name": "[format('{0}{1}', variables('shared'), empty(variables('parts')))]",
                    "mayFail": "[split(resourceGroup().id, '/')[4]]",
                    "shared": "a",
                    "neverUsed": "b",
                    "copy": [loop("parts", 1, input="c")],
                },
            ),
            ON_AND_OFF,
        ),
        Case(
            "rewrites-a-dependency-as-a-gate",
            template({"store": existing("store"), "site": reader(depends_on=["store"])}),
        ),
        Case(
            "rewrites-a-gate-that-hides-a-secure-name",
            template(
                {"store": existing("[parameters('name')]"), "site": reader(depends_on=["store"])},
                parameters={"name": {"type": "securestring"}},
            ),
            [{"name": "s3cr3t-name"}],
        ),
        Case(
            "rewrites-a-gate-outside-a-group",
            template(
                {"store": existing("store", resourceGroup="shared"), "site": reader(depends_on=["store"])},
                "subscription",
            ),
        ),
        Case(
            "rewrites-a-read-without-a-gate",
            template({"store": existing("store"), "site": reader(depends_on=["store"], v="[reference('store').tier]")}),
        ),
        Case(
            "rewrites-a-skipped-read-with-a-gate",
            template(
                {
                    "store": existing("store"),
                    "site": reader(depends_on=["store"], v="[if(parameters('on'), reference('store').tier, '')]"),
                },
                parameters={"on": BOOL},
            ),
            ON_AND_OFF,
        ),
        Case(
            "rewrites-the-wait-for-a-parent",
            template(
                {
                    "store": existing("store"),
                    "blobs": existing("store/default", type=f"{STORE}/blobServices", dependsOn=["store"]),
                    "site": reader(v="[reference('blobs').cors]"),
                }
            ),
        ),
        Case(
            "rewrites-a-gate-for-a-loop-that-may-be-empty",
            template(
                {"store": existing("store"), "sites": looped("sites", dependsOn=["store"])}, parameters={"n": INT}
            ),
            COUNTS,
        ),
        Case(
            "rewrites-gates-for-the-named-items-only",
            template({"stores": STORES, "site": reader(depends_on=["stores[1]"])}, parameters={"n": INT}),
            [{"n": 3}],
        ),
        Case(
            "rewrites-a-gate-for-an-empty-loop-that-is-only-sometimes-waited-for",
            template(
                {
                    "store": existing("store"),
                    "sites": looped("sites", dependsOn=["store"]),
                    "first": site("first"),
                    "last": site("last", dependsOn=["[if(parameters('on'), 'sites', 'first')]"]),
                    "pair": site(
                        "[format('pair{0}', copyIndex())]",
                        copy=loop("pair", 2),
                        dependsOn=["[if(equals(copyIndex(), parameters('item')), 'sites', 'first')]"],
                    ),
                },
                parameters={"on": BOOL, "n": INT, "item": INT},
            ),
            [{"on": on, "n": n, "item": item} for on in (False, True) for n in (0, 1) for item in (1, 2)],
        ),
        Case(
            "rewrites-a-serial-loop-so-that-a-read-waits-for-earlier-items",
            template(
                {
                    "stores": STORES | {"copy": loop("stores", N, mode="serial")},
                    "site": reader(v="[reference('stores[1]').tier]"),
                },
                parameters={"n": INT},
            ),
            [{"n": 3}],
        ),
        Case(
            "rewrites-a-delayed-read-through-the-gate",
            template(
                MAKER | {"site": reader(v="[if(parameters('on'), reference('store').endpoints.blob, '')]")},
                parameters={"on": BOOL},
                outputs={"o": output(f"[if(parameters('on'), reference('store', '{VERSION}', 'full').location, '')]")},
            ),
            ON_AND_OFF,
        ),
        Case(
            "rewrites-a-delayed-secret-through-a-secure-output",
            template(
                {
                    "maker": module(
                        "maker",
                        template([site("store", type=STORE, properties={"key": PW})], parameters=SECURE),
                        {"pw": {"value": PW}},
                    ),
                    "store": MAKER["store"],
                    "site": reader(v="[reference('store').key]"),
                },
                parameters=SECURE,
            ),
            [{"pw": "s3cr3t-pw"}],
        ),
        Case(
            "rewrites-a-child-that-its-own-parent-reads",
            template({"slot": SLOT, "site": reader("site", v="[reference('slot').host]")}),
        ),
        Case(
            "rewrites-a-gate-whose-test-could-fail",
            template(
                MAKER
                | {
                    "site": reader(
                        v="[if(empty(reference('maker')), if(parameters('p').x, reference('store').tier, ''), '')]"
                    )
                },
                parameters={"p": {"type": "object"}},
            ),
            [{"p": {}}],
        ),
        Case(
            "leaves-deployed-resources",
            template({"a": site("a"), "b": reader(depends_on=["a"], v="[reference('a').host]")}),
        ),
        Case(
            "refuses-a-delayed-read-with-a-computed-version",
            template(
                MAKER | {"site": reader(v="[reference('store', parameters('v')).tier]")}, parameters={"v": STRING}
            ),
        ),
    ],
    "delay_list_calls": [
        Case(
            "rewrites-the-caller-into-a-deployment",
            template(
                MAKER
                | {
                    "other": site("other"),
                    "site": reader("[parameters('name')]", key=f"[{KEY}]", host="[reference('other').host]"),
                },
                parameters={"name": STRING},
                outputs={"host": output("[reference('site').host]")},
            ),
            [{"name": "app"}],
        ),
        Case(
            "rewrites-calls-to-a-serial-loop-without-fetching-more",
            template(
                {
                    "maker": MAKER["maker"],
                    "stores": STORES | {"copy": loop("stores", N, mode="serial"), "dependsOn": ["maker"]},
                    "site": reader(key=f"[if(parameters('on'), listKeys('stores[1]', '{VERSION}').key, '')]"),
                    "each": looped(
                        "each",
                        condition="[parameters('on')]",
                        properties={"key": f"[listKeys(format('stores[{{0}}]', copyIndex()), '{VERSION}').key]"},
                    ),
                },
                parameters={"on": BOOL, "n": INT},
                outputs={"key": output(f"[listKeys('stores[0]', '{VERSION}').key]", "securestring")},
            ),
            [{"on": on, "n": n} for on, n in ((False, 1), (False, 3), (True, 2), (True, 3))],
        ),
        Case(
            "rewrites-a-caller-of-the-caller",
            template(
                MAKER
                | {"site": reader("site", key=f"[{KEY}]"), "next": reader(key=f"[listKeys('site', '{VERSION}').key]")}
            ),
        ),
        Case(
            "rewrites-a-loop-of-modules",
            template(
                MAKER
                | {
                    "users": module(
                        "[format('user{0}', copyIndex(1))]",
                        template([], parameters={"key": {"type": "securestring"}}),
                        {"key": {"value": f"[{KEY}]"}},
                        copy=loop("users", N),
                        resourceGroup="other",
                    )
                },
                parameters={"n": INT},
            ),
            COUNTS,
        ),
        Case(
            "rewrites-reads-in-a-property-loop",
            template(
                MAKER
                | {
                    "sites": looped("sites"),
                    "site": reader(
                        key=f"[{KEY}]",
                        copy=[loop("hosts", N, input="[reference(format('sites[{0}]', copyIndex('hosts'))).host]")],
                    ),
                },
                parameters={"n": INT},
            ),
            COUNTS,
        ),
        Case(
            "rewrites-a-read-of-a-moved-resources-child",
            template(
                MAKER
                | {
                    "site": reader("site", key=f"[{KEY}]"),
                    "next": reader(key=f"[listKeys({HOST_ID}, '{VERSION}').key]"),
                },
                parameters={"name": STRING},
            ),
            [{"name": "site"}, {"name": "other"}],
        ),
        Case(
            "refuses-a-parent-that-lists-its-child",
            template({"slot": SLOT, "site": reader("site", v=f"[list('slot', '{VERSION}')]")}),
        ),
        Case("rewrites-an-output", template(MAKER, outputs={"size": output(f"[length({KEY})]", "int")})),
        Case(
            "leaves-a-call-that-waits-for-nothing",
            template({"store": existing("store"), "site": reader(key=f"[{KEY}]")}),
        ),
        Case(
            "refuses-a-computed-name-in-a-lambda",
            template(
                MAKER
                | {
                    "site": reader(
                        key=f"[{KEY}]", v="[map(createArray('n'), lambda('x', parameters(lambdaVariables('x'))))]"
                    )
                },
                parameters={"n": INT},
            ),
        ),
    ],
}
