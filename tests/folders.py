"""Cases kept as folders: `template.json`, its `*.parameters.json`, and `no-1.0-form.txt` if it must be refused."""

import json
from pathlib import Path

ROOT = Path(__file__).parent.parent
TRAPS = ROOT / "tests/traps"
EXAMPLES = sorted(path.parent for path in ROOT.glob("examples/*/main.json"))


def read(path):
    return json.loads(path.read_bytes())


def cases_below(folder):
    return sorted(path.parent for path in folder.rglob("template.json"))


def template_in(case):
    return read(case / "template.json" if (case / "template.json").exists() else case / "main.json")


def parameter_sets_in(case):
    return [read(path)["parameters"] for path in sorted(case.glob("*.parameters.json"))]


def must_be_refused(case):
    return (case / "no-1.0-form.txt").exists()
