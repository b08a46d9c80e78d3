"""Each folder imports only those above it, as docs/architecture.md lists them."""

import ast
import tomllib

from tests.folders import ROOT

SOURCE = ROOT / "src/armnorm"
ORDER = [
    "diagnostics",
    "reading",
    "expressions",
    "functions",
    "template",
    "analysis",
    "rewriting",
    "transforms",
    "conversion",
    "evaluation",
    "marketplace",
    "",  # the loose modules, which join the folders into the library's verbs
    "cli",
]
# The evaluator checks the converter, so it must not share its mistakes.
CONVERTER = ORDER[ORDER.index("analysis") : ORDER.index("conversion") + 1]


def folder_of(module):
    name = module.removeprefix("armnorm").strip(".").partition(".")[0]
    return name if name in ORDER else ""


def modules():
    for package, folder in (("armnorm", SOURCE), ("armnorm.transforms", ROOT / "transforms")):
        for path in folder.rglob("*.py"):
            yield ".".join([package, *path.relative_to(folder).with_suffix("").parts]), path


def imports_in(text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def breaches(module, text):
    own = folder_of(module)
    allowed = set(ORDER[: ORDER.index(own) + 1]) - set(CONVERTER if own == "evaluation" else ())
    return [name for name in imports_in(text) if name.startswith("armnorm") and folder_of(name) not in allowed]


def test_each_folder_imports_only_those_above_it():
    found = {module: breaches(module, path.read_text(encoding="utf-8")) for module, path in modules()}
    assert {module: names for module, names in found.items() if names} == {"armnorm.__main__": ["armnorm.cli.main"]}


def test_a_breach_is_seen():
    assert breaches("armnorm.template.x", "def f():\n    from armnorm.analysis import facts") == [
        "armnorm.analysis.facts"
    ]
    assert breaches("armnorm.evaluation.x", "import armnorm.transforms") == ["armnorm.transforms"]


def test_few_modules_lie_loose_and_every_folder_has_its_place():
    assert len(list(SOURCE.glob("*.py"))) <= 5
    assert {path.parent.name for path in SOURCE.glob("*/__init__.py")} <= set(ORDER)


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {module.rpartition(".")[0] for module, _ in modules()}
