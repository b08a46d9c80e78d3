from pathlib import Path

import armnorm
from tests.builders import output, template

EXPRESSIONS = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()[1:]


def evaluating(expression):
    return template(outputs={"o": output([f"[{expression}]"], "array")})


def evaluated(expression):
    try:
        return armnorm.expand(evaluating(expression))["outputs"]["o"]["value"][0]
    except armnorm.Refusal:
        return "(fails)"
