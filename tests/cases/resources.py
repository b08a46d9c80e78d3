from tests.builders import (
    BOOL,
    INT,
    OTHER_SUBSCRIPTION,
    SCHEMAS,
    SITE,
    STRING,
    VERSION,
    existing,
    loop,
    module,
    nullable,
    output,
    reader,
    site,
    template,
)
from tests.cases import COUNTS, ON_AND_OFF, Case

ON, N = "[parameters('on')]", "[parameters('n')]"
EMPTY = template([])
NUMBERED = "[format('s{0}', copyIndex())]"
GRAPH_MODULE = module(
    "m", template({"g": {"extension": "graph", "type": "Microsoft.Graph/groups@v1.0"}}, extensions={"graph": {}})
)
RETRIED = template({"r": site("r") | {"@options": {"retryOn": [["Conflict"], 3]}}})
MAYBE_SECRET = {"type": "object", "properties": {"key": nullable("securestring")}}
ECHO = template(parameters={"p": MAYBE_SECRET}, outputs={"o": MAYBE_SECRET | {"value": "[parameters('p')]"}})
SOMETIMES_SECRET_LOOP = template(
    {
        "echoes": module(NUMBERED, ECHO, {"p": {"value": {}}}, copy=loop("echoes", N)),
        "r": reader(v="[references('echoes')]"),
    },
    parameters={"n": INT},
)


def counting(in_name="", in_property="'ports'", **sections):
    """The loop's name is that of a resource too, so conversion renames it, and builds the id of an item."""
    ports = {"copy": [{"name": "ports", "count": 3, "input": f"[copyIndex({in_property})]"}]}
    sites = site(f"[format('s{{0}}', copyIndex({in_name}))]", copy=loop("sites", 2), properties=ports)
    waiting = {"namesake": site("sites", dependsOn=["sites"]), "reader": reader(depends_on=["sites[1]"])}
    return template({"sites": sites} | waiting, **sections)


def in_scope(scope):
    placed = {
        "plain": site("plain"),
        "child": site("[format('{0}/{1}', 'plain', length('ab'))]", type=f"{SITE}/slots"),
        "lock": site("lock", type="Microsoft.Authorization/locks", scope=f"[format('{SITE}/{{0}}', 'plain')]"),
        "tenant": site("tenant", scope="/"),
        "far": module("far", EMPTY, subscriptionId=OTHER_SUBSCRIPTION, resourceGroup="far"),
    }
    if scope in ("managementGroup", "tenant"):
        group = "[format('Microsoft.Management/managementGroups/{0}', 'other')]"
        placed["group"] = module("group", template([], "managementGroup"), scope=group, location="eastus")
    return Case(f"rewrites-ids-in-a-{scope}", template(placed | {"reader": reader(depends_on=placed)}, scope))


def collecting(expression, count=N, **keys):
    sites = site(NUMBERED, copy=loop("sites", count), properties={"key": "[parameters('pw')]"}, **keys)
    return template(
        {"sites": sites, "reader": reader(v=expression)}, parameters={"n": INT, "pw": {"type": "securestring"}}
    )


COLLECTED = [{"n": 3, "pw": "s3cr3t-pw"}]

CASES = {
    "refuse_unsupported": [
        Case("rewrites-empty-sections", template({"r": site("r") | {"@options": {}}}, extensions={}), []),
        Case("rewrites-retries-away-when-allowed", RETRIED, [], True, {"allow": ["no-retries"]}),
        Case(
            "rewrites-around-a-2.0-module-when-allowed",
            template({"m": GRAPH_MODULE}),
            [],
            True,
            {"allow": ["nested-2.0"]},
        ),
        Case("leaves-ordinary-resources", template({"r": site("r", sku={"name": "a"}, comments="[not evaluated")})),
        Case("refuses-retries", RETRIED),
        Case("refuses-a-computed-type", template({"r": site("r", type="[concat('Microsoft.Web/', 'sites')]")})),
        Case("refuses-an-extension-in-a-module", template({"m": GRAPH_MODULE}), whole=True),
        Case(
            "refuses-everything-in-one-run",
            template(
                {
                    "once": site("once") | {"@options": {"onlyIfNotExists": [], "new": []}},
                    "patch": site("patch", method="PATCH", novel=1, properties={"v": "[not(empty(target('full')))]"}),
                    "nameless": {"type": SITE, "apiVersion": VERSION},
                },
                definitions={"checked": STRING | {"validate": ["[lambda('x', true())]"]}},
                parameters={"p": {"type": "array", "items": {"$ref": "#/definitions/checked"}}},
                asserts={"sane": True},
                future={},
            ),
        ),
    ],
    "state_inner_scope": [
        Case(
            "rewrites-an-omitted-scope",
            template({"m": module("m", EMPTY) | {"properties": {"mode": "Incremental", "template": EMPTY}}}),
        ),
        Case(
            "rewrites-computed-properties",
            template(
                {"m": module("m", EMPTY) | {"properties": "[variables('properties')]"}},
                parameters={"p": STRING | {"defaultValue": "outer"}},
                variables={
                    "properties": {
                        "mode": "Incremental",
                        "template": template(
                            [reader(v="[[parameters('p')]")], parameters={"p": STRING | {"defaultValue": "inner"}}
                        ),
                    }
                },
            ),
        ),
        Case(
            "leaves-a-1.0-parent",
            template([module("m", EMPTY) | {"properties": {"mode": "Incremental", "template": EMPTY}}]),
        ),
        Case(
            "refuses-2.0-that-the-parent-evaluates",
            template(
                [
                    module("outer", EMPTY) | {"properties": {"mode": "Incremental", "template": template()}},
                    module("computed", "[variables('body')]"),
                ],
                variables={"body": template()},
            ),
            whole=True,
        ),
    ],
    "spell_out_targets": [
        Case(
            "rewrites-ids-of-existing-resources",
            template(
                {
                    "store": existing("[variables('name')]", type=SITE),
                    "reader": reader(
                        depends_on=[f"[resourceId('{SITE}', 'store')]"], v=f"[reference('{SITE}/store').tier]"
                    ),
                },
                variables={"name": "store"},
            ),
        ),
        Case(
            "rewrites-an-id-behind-a-choice",
            template(
                {
                    "store": existing("store", type=SITE),
                    "b": site("b"),
                    "reader": reader(v="[reference(variables('id')).marker]"),
                },
                parameters={"on": BOOL},
                variables={"id": f"[if(parameters('on'), resourceId('{SITE}', 'store'), resourceId('{SITE}', 'b'))]"},
            ),
            ON_AND_OFF,
        ),
        Case(
            "rewrites-a-choice-of-symbols",
            template(
                {
                    "a": existing("a"),
                    "b": site("b"),
                    "reader": reader(v="[reference(if(parameters('on'), 'a', 'b')).marker]"),
                },
                parameters={"on": BOOL},
            ),
            ON_AND_OFF,
        ),
        Case(
            "leaves-outside-ids",
            template(
                {"a": existing("a"), "reader": reader(v=f"[reference(resourceId('{SITE}', 'a'), '{VERSION}').tier]")}
            ),
        ),
        Case(
            "refuses-unknown-and-computed-symbols",
            template({"a": site("a"), "reader": reader(depends_on=["A", "[toLower('A')]"], v="[reference('a[0]')]")}),
        ),
        Case(
            "rewrites-an-id-that-may-be-of-a-delayed-resource",
            template(
                {
                    "a": site("a"),
                    "late": existing("late", type=SITE, dependsOn=["a"]),
                    "reader": reader(v=f"[reference(resourceId('{SITE}', parameters('p')), '{VERSION}').tier]"),
                },
                parameters={"p": STRING},
            ),
            [{"p": "LATE"}, {"p": "other"}],
        ),
    ],
    "expand_references": [
        Case(
            "rewrites-a-constant-count",
            collecting("[references('sites')]", 2, condition="[equals(copyIndex(), 0)]"),
            COLLECTED,
        ),
        Case(
            "rewrites-only-the-members-used",
            collecting("[map(references('sites', 'full'), lambda('x', lambdaVariables('x').properties.marker))]"),
            COLLECTED,
        ),
        Case("rewrites-secrets-through-a-secure-output", collecting("[references('sites')]"), COLLECTED),
        Case(
            "rewrites-an-echo-of-an-echo-through-a-secure-output",
            template(
                {
                    "a": reader("a", key="[parameters('pw')]"),
                    "sites": site(NUMBERED, copy=loop("sites", N), properties={"copied": "[reference('a').key]"}),
                    "reader": reader(v="[map(references('sites'), lambda('x', lambdaVariables('x').copied))]"),
                },
                parameters={"n": INT, "pw": {"type": "securestring"}},
            ),
            COLLECTED,
        ),
        Case("leaves-a-single-read", collecting("[reference('sites[0]').marker]"), COLLECTED),
        Case("refuses-at-the-loop-whose-outputs-may-be-hidden", SOMETIMES_SECRET_LOOP, whole=True),
        Case("refuses-what-is-not-a-loop", template({"a": site("a"), "reader": reader(v="[references('a')]")})),
    ],
    "guard_disabled_resources": [
        Case(
            "rewrites-reads",
            template(
                {"a": site("a"), "reader": reader(v=f"[listKeys('a', '{VERSION}').key]") | {"condition": ON}},
                parameters={"on": BOOL},
            ),
            ON_AND_OFF,
        ),
        Case(
            "rewrites-names-and-places-that-can-fail",
            template(
                {
                    "slot": site("[format('site/{0}', parameters('p').name)]", type=f"{SITE}/slots", condition=ON),
                    "lock": site("lock", scope=f"[resourceId('{SITE}', parameters('p').name)]", condition=ON),
                    "m": module("m", EMPTY, resourceGroup="[parameters('p').name]", condition=ON),
                    "reader": reader(depends_on=["slot", "lock", "m"]),
                },
                parameters={"on": BOOL, "p": nullable("object")},
            ),
            [{"on": False}, {"on": True, "p": {"name": "a"}}],
        ),
        Case(
            "rewrites-twins-that-share-a-name",
            template(
                {
                    "old": site("[format('s-{0}', 1)]", condition=ON),
                    "new": site("[format('s-{0}', 1)]", condition="[not(parameters('on'))]", dependsOn=["old"]),
                },
                parameters={"on": BOOL},
            ),
            ON_AND_OFF,
        ),
        Case(
            "leaves-safe-names-and-harmless-reads",
            template(
                {
                    "a": site("[parameters('name')]"),
                    "slot": site("[format('{0}/slot', parameters('name'))]", type=f"{SITE}/slots", condition=ON),
                    "reader": reader(
                        "[format('r-{0}', uniqueString(resourceGroup().id))]", ["a"], v="[reference('a').host]"
                    )
                    | {"condition": ON, "type": "Microsoft.Web/serverfarms"},
                },
                parameters={"on": BOOL, "name": STRING},
            ),
            [values | {"name": "app"} for values in ON_AND_OFF],
        ),
    ],
    "chain_serial_loops": [
        Case(
            "rewrites-one-module-in-several-groups",
            template(
                {
                    "m": module(
                        "m",
                        template([site("s")]),
                        resourceGroup=NUMBERED,
                        copy=loop("m", N, mode="serial", batchSize=2),
                    )
                },
                parameters={"n": INT},
            ),
            [{"n": 0}, {"n": 5}],
        ),
        Case(
            "leaves-names-that-show-the-index",
            template({"m": module(NUMBERED, EMPTY, resourceGroup=NUMBERED, copy=loop("m", 3, mode="serial"))}),
        ),
        Case(
            "refuses-a-computed-batch-size",
            template(
                {"m": module("m", EMPTY, resourceGroup=NUMBERED, copy=loop("m", 3, mode="serial", batchSize=N))},
                parameters={"n": INT},
            ),
        ),
    ],
    "resolve_symbols": [
        *map(in_scope, SCHEMAS),
        Case(
            "rewrites-a-module-by-where-it-runs-not-by-its-schema",
            template({"m": module("m", template({"a": site("a"), "b": reader(depends_on=["a"])}, "subscription"))}),
            whole=True,
        ),
        Case(
            "rewrites-a-scope-with-levels-in-a-parameter",
            template(
                {"lock": site("lock", scope=f"[concat('{SITE}/', parameters('p'))]"), "b": reader(depends_on=["lock"])},
                parameters={"p": STRING},
            ),
            [{"p": "a"}, {"p": "a/slots/b"}],
        ),
        Case(
            "rewrites-places-that-may-be-empty",
            template(
                {
                    "m": module(
                        "m", EMPTY, subscriptionId="[parameters('sub')]", resourceGroup="[parameters('group')]"
                    ),
                    "lock": site("lock", scope="[parameters('scope')]"),
                    "reader": reader(depends_on=["m", "lock"]),
                },
                parameters={"sub": STRING, "group": STRING, "scope": STRING},
            ),
            [
                {"sub": "", "group": "", "scope": ""},
                {"sub": "", "group": "other", "scope": f"{SITE}/a"},
                {"sub": OTHER_SUBSCRIPTION, "group": "other", "scope": "/"},
            ],
        ),
        Case(
            "rewrites-loops-and-their-items",
            template(
                {
                    "p::sites": site("[format('s{0}', copyIndex('sites', 10))]", copy=loop("sites", N)),
                    "each": site(
                        "[format('e{0}', copyIndex())]",
                        copy=loop("each", N),
                        dependsOn=["[format('p::sites[{0}]', copyIndex())]"],
                    ),
                    "reader": reader(depends_on=["each"]),
                },
                parameters={"n": INT},
            ),
            COUNTS,
        ),
        Case(
            "rewrites-a-loop-name-that-a-resource-may-have",
            template(
                {
                    "sites": site("[format('s{0}', copyIndex('sites'))]", copy=loop("sites", 2)),
                    "reader": reader("[parameters('name')]", ["sites"]),
                },
                parameters={"name": STRING},
            ),
            [{"name": "Sites"}],
        ),
        Case(
            "rewrites-an-item-of-a-loop-that-may-be-empty",
            template(
                {
                    "a": site("[parameters('names')[copyIndex()]]", copy=loop("a", "[length(parameters('names'))]")),
                    "b": site(NUMBERED, copy=loop("b", "[length(parameters('names'))]"), dependsOn=["a[0]"]),
                },
                parameters={"names": {"type": "array"}},
            ),
            [{"names": []}, {"names": ["x"]}],
        ),
        Case(
            "leaves-ids",
            template(
                {"a": site("a"), "reader": reader(depends_on=[f"[resourceId('{SITE}', 'a')]"])},
                outputs={"o": output("a")},
            ),
        ),
        Case("refuses-an-unknown-symbol", template({"reader": reader(depends_on=["missing"])})),
    ],
    "spell_out_loop_names": [
        Case("rewrites-a-name-in-a-variable", counting("variables('loop')", variables={"loop": "Sites"})),
        Case(
            "rewrites-a-name-or-an-offset",
            counting("parameters('any').n", parameters={"any": {"type": "object"}}),
            [{"any": {"n": n}} for n in ("SITES", 7)],
        ),
        Case(
            "rewrites-a-name-before-an-offset",
            counting("parameters('loop'), 4", parameters={"loop": STRING}),
            [{"loop": "sites"}],
        ),
        Case(
            "rewrites-the-name-of-either-loop",
            counting(in_property="parameters('any').n", parameters={"any": {"type": "object"}}),
            [{"any": {"n": n}} for n in ("sites", "ports", 7)],
        ),
        Case("leaves-an-offset", counting("add(parameters('n'), 1)", parameters={"n": INT}), COUNTS),
    ],
    "list_resources": [
        Case("rewrites-the-object-in-order", template({"b": site("b"), "a": site("a")})),
        Case("leaves-an-array", template([site("a")])),
    ],
}
