from collections import Counter
from functools import partial

import pytest

import armnorm
from tests.folders import EXAMPLES, TRAPS, cases_below


@pytest.fixture
def convert(pytestconfig):
    """`armnorm.convert` with the keywords that `--convert-options` names."""
    options = {}
    for word in pytestconfig.getoption("convert_options").split():
        name, _, value = word.partition("=")
        options[name.replace("-", "_")] = value.split(",") if name == "allow" else value or True
    return partial(armnorm.convert, **options)


def pytest_generate_tests(metafunc):
    if "case_folder" in metafunc.fixturenames:
        given = metafunc.config.getoption("cases")
        folders = cases_below(given) if given else cases_below(TRAPS) + EXAMPLES
        metafunc.parametrize("case_folder", folders, ids=lambda folder: folder.name)
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(metafunc.config.getoption("generated")))


def pytest_collection_modifyitems(config, items):
    if config.getoption("cases"):
        items[:] = [item for item in items if "case_folder" in item.fixturenames]


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.stats.get("passed", ())
    tally = Counter(value for report in reports for name, value in report.user_properties if name == "tally")
    for text, times in sorted(tally.items()):
        terminalreporter.write_line(f"{times:6} x {text}")
