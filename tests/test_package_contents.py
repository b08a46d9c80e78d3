"""Which files go into the package."""

import base64
import gzip
import io
import json
import os
import tarfile
import zipfile

import pytest

import armnorm
from tests.builders import STRING, as_arguments, function, functions, loop, output, template
from tests.offers import BASE, KEY, SAS, as_2_0, call, choice, contents, link, linked, main, script, ui, url

OWN_URL = "deployment().properties.templateLink.uri"
OPEN = {"p": STRING | {"defaultValue": "a"}}
AROUND = ("scripts/a.sh", "scripts/b.sh", "scripts/notes.txt", "scripts/key.pem", "scripts/old/c.sh", "a.sh", "x.md")
SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#"
PARAMETERS = {"$schema": SCHEMA, "contentVersion": "1.0.0.0", "parameters": {}}


@pytest.fixture
def pack(save):
    """Returns what ships beside the two fixed files, or None, and the codes of what `package` says about the files."""

    def run(document, files=AROUND, **options):
        save(document, "offer/mainTemplate.json")
        save(ui(), "offer/createUiDefinition.json")
        for name, content in (files if isinstance(files, dict) else dict.fromkeys(files, "echo")).items():
            save(content, f"offer/{name}")
        found = []
        try:
            names = set(armnorm.package("offer", "offer.zip", on_warning=found.append, **options))
            assert names == set(contents())
        except armnorm.Refusal as refusal:
            names, found = None, refusal.diagnostics
        codes = [each.code for each in found if each.severity != "note"]
        return names and names - {"mainTemplate.json", "createUiDefinition.json"}, codes

    return run


def using(value, **sections):
    return main(script(primaryScriptUri=value), **sections)


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(**members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    return buffer.getvalue()


def in_base64(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


DOWNLOAD = 'set -e; curl --fail "${HOME_URL}scripts/a.sh" | sh'
NAMES_A = {
    "uri": using(url("'scripts/a.sh'")),
    "format": using(f"[uri({BASE}, format('scripts/{{0}}.sh{{1}}', 'a', {SAS}))]"),
    "own-url": using(f"[uri({OWN_URL}, './scripts/old/../a.sh')]"),
    "letter-case": using("[URI(Parameters('_ARTIFACTSLOCATION'), 'scripts/a.sh')]"),
    "two-steps": using(f"[uri(uri({BASE}, 'scripts/'), 'a.sh')]"),
    "replace": using(f"[replace({OWN_URL}, 'mainTemplate.json', 'scripts/a.sh')]"),
    "replace-last": using(f"[replace({OWN_URL}, last(split({OWN_URL}, '/')), 'scripts/a.sh')]"),
    "substring": using(f"[format('{{0}}/scripts/a.sh', substring({OWN_URL}, 0, lastIndexOf({OWN_URL}, '/')))]"),
    "command": using(f"[base64(concat('curl \"', uri({BASE}, 'scripts/a.sh'), '\" | sh; echo done'))]"),
    "table": using(url("variables('v').one"), variables={"v": {"One": "scripts/a.sh", "two": "scripts/b.sh"}}),
    "index": using(url("variables('v')[1]"), variables={"v": ["scripts/b.sh", "scripts/a.sh"]}),
    "one-choice": using(url("'scripts/', parameters('p'), '.sh'"), parameters={"p": choice("a")}),
    "default": using(url("parameters('p')"), parameters={"p": STRING | {"defaultValue": "scripts/a.sh"}}),
    "open-folder-and-file": using(
        url("parameters('folder'), '/', parameters('p')"),
        parameters={"folder": STRING | {"defaultValue": "scripts"}, "p": STRING | {"defaultValue": "a.sh"}},
    ),
    "function": as_2_0(
        using(
            f"[fn.at({BASE}, 'a')]",
            functions=functions(
                at=function("[uri(parameters('b'), format('scripts/{0}.sh', parameters('n')))]", "b", "n")
            ),
        )
    ),
    "module": main(
        call(
            "m",
            linked(
                script(primaryScriptUri="[uri(parameters('base'), parameters('file'))]") | {"location": "global"},
                parameters={"base": STRING, "file": STRING},
            ),
            as_arguments({"base": f"[{BASE}]", "file": "scripts/a.sh"}),
        )
    ),
    "member-of-null": using(url("'scripts/', coalesce(tryGet(null(), 'name'), 'a'), '.sh'")),
    "module-output": main(
        call(
            "m",
            linked(parameters={"base": STRING}, outputs={"o": output("[uri(parameters('base'), 'scripts/')]")}),
            as_arguments({"base": f"[{BASE}]"}),
        ),
        script(primaryScriptUri="[uri(reference('m').outputs.o.value, 'a.sh')]"),
    ),
    "inline-script": main(script(home=f"[uri({BASE}, '.')]", scriptContent='curl "${HOME_URL}scripts/a.sh" | sh')),
    "inline-script-in-base64": main(script(home=f"[uri({BASE}, '.')]", script=in_base64(DOWNLOAD))),
    "loaded-as-base64": using(f"[replace(base64ToString('{in_base64(DOWNLOAD)}'), '${{HOME_URL}}', uri({BASE}, '.'))]"),
    "marked-parameter": using(
        "[concat(parameters('from'), '/scripts/a.sh')]",
        parameters={"from": STRING | {"defaultValue": "https://example.com", "metadata": {"artifactsBaseUrl": ""}}},
    ),
}
NAMES_BOTH = {
    "computed-part": using(url("'scripts/', parameters('p'), '.sh'"), parameters=OPEN),
    "choices": using(url("'scripts/', toLower(parameters('p')), '.sh'"), parameters={"p": choice("A", "B")}),
    "if": using(url("if(empty(parameters('p')), 'scripts/a.sh', 'scripts/b.sh')"), parameters=OPEN),
    "map": using(
        f"[map(createArray('a', 'b'), lambda('n', uri({BASE}, format('scripts/{{0}}.sh', lambdaVariables('n')))))]"
    ),
    "null-selects-the-default": main(
        call(
            "m",
            linked(
                script(primaryScriptUri="[uri(parameters('base'), parameters('file'))]") | {"location": "global"},
                parameters={"base": STRING, "file": STRING | {"defaultValue": "scripts/b.sh"}},
            ),
            as_arguments({"base": f"[{BASE}]", "file": "[if(empty(resourceGroup().tags), 'scripts/a.sh', null())]"}),
        )
    ),
    "loop": main(
        script(copy=[loop("uris", 2, input=url("variables('v')[copyIndex('uris')]"))]),
        variables={"v": ["scripts/a.sh", "scripts/b.sh"]},
    ),
}


@pytest.mark.parametrize("name", [*NAMES_A, *NAMES_BOTH])
def test_only_what_the_template_names_ships(pack, name):
    expected = {"scripts/a.sh"} if name in NAMES_A else {"scripts/a.sh", "scripts/b.sh"}
    assert pack((NAMES_A | NAMES_BOTH)[name]) == (expected, [])


@pytest.mark.parametrize("name", [each for each in NAMES_A if not each.startswith("inline-script")])
def test_a_named_file_that_is_missing_fails(pack, name):
    packed, codes = pack(NAMES_A[name], ["x.md"])
    assert (packed, codes[0] in ("ARM501", "ARM512")) == (None, True)
    assert not os.path.exists("offer.zip")


def test_text_that_only_looks_like_a_name_ships_nothing(pack):
    described = {"p": STRING | {"defaultValue": "scripts/a.sh", "metadata": {"description": "see x.md"}}}
    assert pack(using("[parameters('p')]", parameters=described)) == (set(), [])


def test_every_choice_needs_its_file_unless_a_condition_may_rule_it_out(pack):
    resource, parameters = (
        script(primaryScriptUri=url("'scripts/', parameters('p'), '.sh'")),
        {"p": choice("a", "none")},
    )
    assert pack(main(resource, parameters=parameters)) == (None, ["ARM501"])
    guarded = resource | {"condition": "[not(equals(parameters('p'), 'none'))]"}
    assert pack(main(guarded, parameters=parameters)) == ({"scripts/a.sh"}, ["ARM513"])


def test_a_name_that_is_all_computed_does_not_take_everything(pack):
    document = using(url("resourceGroup().name"))
    assert pack(document) == (None, ["ARM512"])
    assert pack(document, include="a.sh") == ({"a.sh"}, [])


def test_a_name_with_a_space(pack):
    files = ["scripts/set up.sh"]
    assert pack(using(url("'scripts/set up.sh'")), files) == (set(files), [])
    assert pack(using(url("'scripts/set%20up.sh'")), files) == (set(files), [])
    assert pack(using(f"[format('{{0}}scripts/set up.sh', uri({BASE}, '.'))]"), files) == (set(files), [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_what_a_script_mentions_ships(pack, encoding):
    text = """# adapted from notes.txt
        apt install nginx
        . ./lib.sh
        curl "${BASE}conf/${ROLE}.conf${SAS}" -o /etc/app/settings.ini
        Invoke-WebRequest "$($base)win\\tool.ps1"
        python "${TOOL:-fix.py}" "$name.json"
    """
    needed = ["scripts/a.sh", "scripts/lib.sh", "conf/web.conf", "conf/db.conf", "win/tool.ps1", "fix.py", "data.csv"]
    others = ["scripts/notes.txt", "install", "test/lib.sh", "conf/README.md", "dev/settings.ini", "scripts/x.json"]
    files = dict.fromkeys(needed + others, "") | {"scripts/a.sh": text.encode(encoding), "fix.py": "open('data.csv')"}
    assert pack(NAMES_A["uri"], files) == (set(needed), [])


def test_what_a_script_spells_from_its_own_words_ships_and_what_it_writes_does_not(pack):
    text = 'for part in web db; do curl "$BASE/$part.tar"; done; curl "$1app.conf"; az account show > account.txt'
    files = dict.fromkeys(["web.tar", "db.tar", "old.tar", "app.conf", "account.txt"], "") | {"scripts/a.sh": text}
    assert pack(NAMES_A["uri"], files) == ({"scripts/a.sh", "web.tar", "db.tar", "app.conf"}, [])


@pytest.mark.parametrize("names", [["dev/app.conf", "prod/app.conf"], [".vimrc"], ["app.bicep"]], ids=str)
def test_a_mentioned_file_is_not_left_out_in_silence(pack, names):
    files = dict.fromkeys(names, "") | {"scripts/a.sh": f"cat {names[0].rpartition('/')[2]}"}
    assert pack(NAMES_A["uri"], files) == ({"scripts/a.sh"}, ["ARM513"])
    assert pack(NAMES_A["uri"], files, include=names[0]) == ({"scripts/a.sh", names[0]}, [])
    assert pack(NAMES_A["uri"], files, exclude=names) == ({"scripts/a.sh"}, [])


def test_a_script_in_a_zip_downloads_only_if_it_is_told_from_where(pack):
    archive = zipped(**{"site.ps1": 'Invoke-WebRequest "$base/app.msi"; cat own.txt', "own.txt": ""})
    files = {"dsc.zip": archive, "app.msi": "", "own.txt": ""}
    assert pack(using(url("'dsc.zip'")), files) == ({"dsc.zip"}, [])
    assert pack(using([url("'dsc.zip'"), f"[{BASE}]"]), files) == ({"dsc.zip", "app.msi"}, [])


def test_a_git_lfs_pointer_is_not_the_file(pack):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"
    assert pack(NAMES_A["uri"], {"scripts/a.sh": pointer}) == (None, ["ARM501"])


def test_a_file_is_needed_even_if_the_default_location_is_elsewhere(pack):
    elsewhere = {"_artifactsLocation": STRING | {"defaultValue": "https://example.com/"}}
    assert pack(using(url("'gone.sh'"), parameters=elsewhere), service_catalog=True) == (None, ["ARM501"])


def test_a_link_is_not_turned_to_the_file_that_takes_its_name(pack):
    wrapper = main(link("inner", {"relativePath": "mainTemplate.json"}))
    assert pack(linked(), {"wrapper.json": wrapper}, main="wrapper.json") == (None, ["ARM505"])
    assert pack(using(url("'createUiDefinition.json'"))) == (set(), [])


PFX = bytes.fromhex("308209710201033082093706092a864886f70d010701") + bytes(40)
RSA = in_base64(bytes.fromhex("308204a40201000282010100") + bytes(36))
SECRETS = {
    "pem": KEY,
    "line-by-line": f'echo "-----BEGIN RSA PRIVATE KEY-----" > k; echo "{RSA}" >> k',
    "pfx-in-base64": in_base64(PFX),
    **{f"pem-in-base64-{shift}": in_base64(" " * shift + KEY) for shift in range(3)},
    "putty": "Private-Lines: 14 " + "A" * 64,
    "storage": "AccountName=a;AccountKey=" + "A" * 86 + "==",
    "client-secret": "abc8Q~" + "A" * 34,
    "github": "https://ghp_" + "A" * 36 + "@example.com",
}
PRIVATE = {
    "key.pem": "x",
    "Cert.PFX": "x",
    "server.key.bak": "x",
    "id_rsa": "x",
    "prod.env": "x",
    "terraform.tfstate": "x",
    "terraform.tfstate.backup": "x",
    "prod.tfvars": "x",
    "secrets.yaml": "x",
    "secrets/db.txt": "x",
    "harmless.txt": KEY,
    "wide.txt": KEY.encode("utf-16"),
    "late.txt": "x" * (2**20 - 30) + KEY,
    "account.json": json.dumps({"private_key": KEY}),
    "state.json": '{"terraform_version": "1", "lineage": "x"}',
    "site.zip": zipped(**{"app/.env": "x"}),
    "certs.zip": zipped(**{"a.pem": KEY}),
    "secrets.prod.yaml": "x",
    "secrets - Copy (2).json": "{}",
    "kubeconfig-dev": "x",
    "token.txt": "x",
    "binary.dat": PFX,
    "any-member.zip": zipped(**{"conf/deploy": KEY}),
    "windows.zip": zipped(**{".aws\\credentials": "x"}),
    "checkout.zip": zipped(**{"app/.git/config": "x"}),
    "nested.zip": zipped(**{"inner.zip": zipped(**{"a.txt": KEY})}),
    "earlier.zip": zipped(**{"mainTemplate.json": "{}", "a.pem": KEY}),
    "site.tar.gz": tarred(**{"./.env": "x"}),
    "one.gz": gzip.compress(KEY.encode()),
    **{f"{name}.txt": text for name, text in SECRETS.items()},
}


@pytest.mark.parametrize("name", PRIVATE)
def test_a_private_file_ships_only_when_named_outright(pack, name):
    files = {f"files/{name}": PRIVATE[name], "files/a.txt": "", "run.sh": f"cat 'files/{name}'"}
    assert pack(using(url("'files/', resourceGroup().name")), files) == ({"files/a.txt"}, [])
    assert pack(main(), files, include=["files", f"files/*{name[-3:]}"]) == ({"files/a.txt"}, [])
    assert pack(using(url("'run.sh'")), files) == ({"run.sh"}, ["ARM513"])
    assert pack(named := using(url(f"'files/{name}'")), files) == (None, ["ARM514"])
    assert pack(named, files, include=f"./files/{name}") == ({f"files/{name}"}, [])


def test_what_only_resembles_a_private_file_ships(pack):
    files = {
        "files/env.sh": "grep -- '-----BEGIN PRIVATE KEY-----' $1",
        "files/get-secrets.ps1": "",
        "files/app.zip": zipped(**{"certifi/cacert.pem": "-----BEGIN CERTIFICATE-----", "Vault.Secrets.xml": ""}),
        "files/chart.tgz": tarred(**{"app/templates/secret.yaml": "kind: Secret"}),
        "files/cut.tgz": tarred(**{"a.txt": "x"})[:30],
        "files/encoded.txt": in_base64("grep -- '-----BEGIN PRIVATE KEY-----' $1"),
    }
    assert pack(main(), files, include="files") == (set(files), [])


def test_a_link_in_the_folder_hides_nothing(pack, save):
    save("x", "offer/.env"), save("x", "outside.txt"), save("x", "offer/key.pem"), save("x", "offer/real.txt")
    for name, target in {
        "a": "../outside.txt",
        "b": ".env",
        "c": "key.pem",
        "d": "real.txt",
        "up": "..",
        "loop": ".",
    }.items():
        os.symlink(target, f"offer/{name}")
    assert pack(main(), [], include="**") == ({"d", "real.txt"}, [])
    assert pack(using(url("'a'")), []) == (None, ["ARM501"])
    assert pack(main(), [], include=".env") == ({".env"}, [])


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_inside_the_template_fails(pack, name):
    packed, codes = pack(using(SECRETS[name]))
    assert (packed, "ARM516" in codes) == (None, True)


def test_a_view_definition_with_a_secret_fails(pack):
    assert pack(main(), {"viewDefinition.json": {"views": [KEY]}}) == (None, ["ARM514"])


def test_a_parameters_file_ships_only_by_its_name(pack):
    files = {"n/a.json": linked(), "n/a.parameters.json": PARAMETERS, "n/dev.json": PARAMETERS}
    files |= {"n/bare.json": {"password": {"value": "x"}}}
    assert pack(main(), files, include="n") == ({"n/a.json"}, [])
    assert pack(main(link("l", url("'n/', parameters('p'), '.json'")), parameters=OPEN), files) == ({"n/a.json"}, [])
    with_values = link("l", url("'n/a.json'"), parametersLink={"uri": url("'n/a.parameters.json'")})
    assert pack(main(with_values), files) == ({"n/a.json", "n/a.parameters.json"}, [])


def test_a_computed_link_takes_only_templates(pack):
    files = {"n/a.json": linked(), "n/state.json": {"resources": []}, "n/a.json.bak": linked()}
    assert pack(main(link("l", url("'n/', resourceGroup().name"))), files) == ({"n/a.json"}, [])


def test_links_are_followed_from_file_to_file(pack):
    inner = linked(script(primaryScriptUri=f"[uri({OWN_URL}, '../run.sh')]") | {"location": "global"})
    files = {"n/a.json": linked(link("b", {"relativePath": "deep/b.json"})), "n/deep/b.json": inner, "n/run.sh": ""}
    vendored = {"vendor/graph.json": template(extensions={"graph": {}}), "run.sh": "", "n/deep/cut.json": "{"}
    assert pack(main(link("a", {"relativePath": "n/a.json"})), files | vendored) == (set(files), [])


def test_templates_that_link_to_each_other(pack):
    files = {f"{a}.json": linked(link("l", {"relativePath": f"{b}.json"})) for a, b in ("ab", "ba")}
    assert pack(main(link("l", {"relativePath": "a.json"})), files) == (set(files), [])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "a.sh"}, {"a.sh"}),
        ({"include": "*.sh"}, {"a.sh", "scripts/a.sh", "scripts/b.sh", "scripts/old/c.sh"}),
        ({"include": "scripts/*.sh"}, {"scripts/a.sh", "scripts/b.sh"}),
        ({"include": "scripts/**/[bc].sh"}, {"scripts/b.sh", "scripts/old/c.sh"}),
        ({"include": "scripts\\old\\"}, {"scripts/old/c.sh"}),
        ({"include": "**", "exclude": ["A.sh", "old", "*.txt"]}, {"scripts/b.sh", "x.md"}),
        ({"include": "x.md", "exclude": "x.md"}, set()),
        ({"include": "offer/scripts/*.sh", "exclude": "offer/scripts/a.sh"}, {"scripts/b.sh"}),
        ({"include": ["a.sh", "/scripts/a.sh"], "exclude": ["/a.sh", ""]}, {"scripts/a.sh"}),
    ],
)
def test_include_and_exclude(pack, options, expected):
    assert pack(main(), **options) == (expected, [])


def test_source_is_included_only_on_purpose(pack):
    files = ["m/a.bicep", "bicepconfig.json", "a.bicepparam"]
    assert pack(main(), files, include="**") == (set(), [])
    assert pack(main(), files, include="*.bicep") == ({"m/a.bicep"}, [])


def test_an_exclusion_narrows_a_match_and_does_not_break_a_name(pack):
    assert pack(NAMES_BOTH["computed-part"], exclude="b.sh") == ({"scripts/a.sh"}, [])
    assert pack(NAMES_A["uri"], exclude="scripts") == (None, ["ARM511"])


def test_an_include_that_matches_nothing_is_reported(pack):
    assert pack(main(), include="typo.sh") == (None, ["ARM501"])
    assert pack(main(), include="") == (None, ["ARM501"])
    assert pack(main(), include="*.typo") == (set(), ["ARM513"])


def test_no_name_leads_out_of_the_folder(pack, save):
    save("x", "outside.sh")
    assert pack(using(url("'../outside.sh'"))) == (None, ["ARM510"])
    assert pack(using(url("'/a.sh'"))) == (None, ["ARM510"])
    assert pack(main(), include="../outside.sh") == (None, ["ARM501"])
    assert pack(main(), ["a\\..\\..\\up.sh", "C:x.sh"], include=["*up.sh", "*x.sh"]) == (None, ["ARM510", "ARM510"])


def test_work_that_multiplies_is_bounded(pack):
    doubling = {f"v{n}": [f"[variables('v{n + 1}')]"] * 2 for n in range(60)} | {"v60": url("'a.sh'")}
    assert pack(using("[variables('v0')]", variables=doubling))[0] == {"a.sh"}
    texts = {f"v{n}": f"[concat(variables('v{n + 1}'), variables('v{n + 1}'))]" for n in range(60)} | {"v60": "x"}
    assert pack(using(url("variables('v0')"), variables=texts)) == (None, ["ARM005"])


def test_a_chain_that_is_too_deep_to_follow_is_refused(pack):
    chain = {f"v{n}": f"[variables('v{n + 1}')]" for n in range(5_000)} | {"v5000": url("'a.sh'")}
    assert pack(using("[variables('v0')]", variables=chain)) == (None, ["ARM005"])
