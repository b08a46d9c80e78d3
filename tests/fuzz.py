"""Coverage-guided fuzzing of the expression parser and the reader. It is run by hand, and needs `atheris`:

python -m tests.fuzz -max_total_time=600
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["armnorm"]):
    from armnorm.diagnostics import Problem, Refusal, diagnostic
    from armnorm.expressions.syntax import parse, unparse
    from armnorm.reading.positions import located
    from armnorm.reading.source import dump, load

from tests.expression_samples import EXPRESSIONS
from tests.mutations import places
from tests.test_input import SAVED


def fuzz_parser(data):
    text = f"[{data.decode(errors='ignore')}]"
    with suppress(Problem):
        node = parse(text)
        assert parse(unparse(node)) == node


def fuzz_reader(data):
    with suppress(Refusal):
        document = load(data)
        assert dump(load(dump(document))) == dump(document)
        wanted = [diagnostic("ARM101", "", path) for path, _ in places(document)]
        assert all(found.line for found in located(wanted, data))


def fuzz_both(data):
    fuzz_parser(data)
    fuzz_reader(data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as seeds:
        for number, seed in enumerate([*EXPRESSIONS, *SAVED.values(), '{"a": [1.5, /**/ "\\u00e9",], "a": 2}']):
            Path(seeds, str(number)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        atheris.Setup([*sys.argv, f"-artifact_prefix={tempfile.gettempdir()}/", seeds], fuzz_both)
        atheris.Fuzz()
