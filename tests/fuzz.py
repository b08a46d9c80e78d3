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
    from armnorm.expressions.syntax import all_well_formed, parse, unparse
    from armnorm.reading.positions import located
    from armnorm.reading.source import dump, load, load_with_layout

from tests.expression_samples import EXPRESSIONS
from tests.mutations import places
from tests.test_input import SAVED


def fuzz_parser(data):
    text = f"[{data.decode(errors='ignore')}]"
    try:
        node = parse(text)
    except Problem:
        assert not all_well_formed([text])
    else:
        assert all_well_formed([text]) or "\0" in text
        assert parse(f"[ {unparse(node)[1:]}") == node  # The space keeps the answer from coming out of the cache.


def fuzz_reader(data):
    with suppress(Refusal):
        document, is_indented = load_with_layout(data)
        assert dump(load(dump(document))) == dump(document)
        wanted = [diagnostic("ARM101", "", path) for path, _ in places(document)]
        assert all(found.line for found in located(wanted, data))
        assert located(wanted[-1:], data, is_indented) == located(wanted[-1:], data)


def fuzz_both(data):
    fuzz_parser(data)
    fuzz_reader(data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as seeds:
        for number, seed in enumerate([*EXPRESSIONS, *SAVED.values(), '{"a": [1.5, /**/ "\\u00e9",], "a": 2}']):
            Path(seeds, str(number)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        atheris.Setup([*sys.argv, f"-artifact_prefix={tempfile.gettempdir()}/", seeds], fuzz_both)
        atheris.Fuzz()
