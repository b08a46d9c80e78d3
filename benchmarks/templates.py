"""Generated templates to time: real-looking ones of any size, and long chains."""

import json

SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
SITE = {"type": "Microsoft.Web/sites", "apiVersion": "2023-01-01"}
DESCRIPTION = {"description": "Optional. What this setting is for, at about the length that published modules use."}


def template(resources, **sections):
    return {
        "$schema": SCHEMA,
        "languageVersion": "2.0",
        "contentVersion": "1.0.0.0",
        **sections,
        "resources": resources,
    }


def module(number):
    """No two are alike, down to their expressions, so nothing is saved by converting repeats once."""
    members = {f"member{n}": {"type": "string", "nullable": True, "metadata": DESCRIPTION} for n in range(12)}
    settings = [f"setting{number}x{n}" for n in range(8)]
    parameters = {
        name: {"$ref": "#/definitions/settings", "nullable": True, "metadata": DESCRIPTION} for name in settings
    }
    site = SITE | {
        "name": f"[format('site{number}-{{0}}', uniqueString(deployment().name))]",
        "properties": {name: f"[coalesce(tryGet(parameters('{name}'), 'member1'), 'default')]" for name in settings},
        "dependsOn": ["vault"],
    }
    body = template(
        {
            "vault": {
                "existing": True,
                "type": "Microsoft.KeyVault/vaults",
                "apiVersion": "2023-07-01",
                "name": f"kv{number}",
            },
            "site": site,
            "slot": SITE
            | {
                "condition": f"[not(empty(parameters('{settings[0]}')))]",
                "name": f"[parameters('{settings[0]}').member0]",
                "dependsOn": ["site"],
            },
        },
        definitions={
            name: {"type": "object", "properties": members} for name in ("settings", "lock", "roles", "network")
        },
        parameters=parameters,
        outputs={"host": {"type": "string", "nullable": True, "value": "[tryGet(reference('site'), 'host')]"}},
    )
    return deployment(f"module{number}", body)


def deployment(name, body):
    properties = {"mode": "Incremental", "template": body}
    return {
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2022-09-01",
        "name": name,
        "properties": properties,
    }


def of_size(size):
    """About `size` bytes when indented. Modules come in groups, to stay within ARM's count of resources."""
    count = max(
        1, round(size / len(json.dumps(template({"g": deployment("g", template({"m": module(0)}))}), indent=2)))
    )
    groups = [range(start, min(start + 100, count)) for start in range(0, count, 100)]
    return template(
        {f"group{g[0]}": deployment(f"group{g[0]}", template({f"m{n}": module(n) for n in g})) for g in groups}
    )


def dependency_chain(length):
    return template(
        {f"r{n}": SITE | {"name": f"r{n}"} | ({"dependsOn": [f"r{n - 1}"]} if n else {}) for n in range(length)}
    )


def id_chain(length):
    """Any name may equal any other, and the first resource is an existing one, which an id has to be compared with."""

    def name(n):
        return f"parameters('names')[{n}]"

    sites = {
        f"r{n}": SITE | {"name": f"[{name(n)}]", "dependsOn": [f"[resourceId('{SITE['type']}', {name(n - 1)})]"]}
        for n in range(1, length)
    }
    first = SITE | {"existing": True, "name": f"[{name(0)}]"}
    return template({"r0": first} | sites, parameters={"names": {"type": "array"}})


def type_chain(length):
    types = {f"t{n}": {"$ref": f"#/definitions/t{n + 1}"} for n in range(length)}
    return template(
        {}, definitions=types | {f"t{length}": {"type": "securestring"}}, parameters={"p": {"$ref": "#/definitions/t0"}}
    )


def function_chain(length):
    def function(body):
        return {"parameters": [{"name": "p", "type": "string"}], "output": {"type": "string", "value": body}}

    members = {f"f{n}": function(f"[fn.f{n + 1}(parameters('p'))]") for n in range(length)}
    functions = [{"namespace": "fn", "members": members | {f"f{length}": function("[parameters('p')]")}}]
    return template({}, functions=functions, outputs={"o": {"type": "string", "value": "[fn.f0('a')]"}})


def conditional_modules(count):
    """Each may be off, and waits for the one before, so conversion has to tell their names apart."""
    modules = {
        f"m{n}": deployment(
            f"[format('{{0}}-m{n}-{{1}}', uniqueString(deployment().name), resourceGroup().name)]", template({})
        )
        | {"condition": "[parameters('on')]", "dependsOn": [f"m{n - 1}"] if n else []}
        for n in range(count)
    }
    return template(modules, parameters={"on": {"type": "bool"}})


def generated():
    """Each template by name."""
    sizes = {"20 KB": 20_000, "1 MB": 10**6, "4 MB": 4 * 10**6, "40 MB": 40 * 10**6}
    yield from ((name, of_size(size)) for name, size in sizes.items())
    yield from ((f"{count} conditional modules", conditional_modules(count)) for count in (80, 800))
    for chain in (dependency_chain, id_chain, type_chain, function_chain):
        yield from ((f"{chain.__name__.replace('_', ' ')} of {length}", chain(length)) for length in (2_000, 20_000))
