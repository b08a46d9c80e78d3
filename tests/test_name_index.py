"""The index may keep names that differ, but never loses one that could be equal."""

import random

from armnorm.analysis.name_index import NameIndex
from armnorm.analysis.strings import Hole, may_be_equal, merged
from armnorm.expressions.nodes import call

ANY_TEXT = Hole(call("parameters", "p"))
PIECES = ["a", "A", "b", "ab", "-", ANY_TEXT, Hole(call("uniqueString", "x"))]


def test_no_name_that_may_be_equal_is_lost():
    chance = random.Random(0)
    names = [merged(chance.choices(PIECES, k=chance.randrange(5))) for _ in range(150)]
    index = NameIndex(enumerate(names))
    for name in names:
        expected = [key for key, other in enumerate(names) if may_be_equal(name, other)]
        assert [key for key, other in index.near(name) if may_be_equal(name, other)] == expected


def test_another_start_or_end_rules_a_name_out():
    names = {"start": ["db-", ANY_TEXT], "end": [ANY_TEXT, "-test"], "both": ["Web", ANY_TEXT, "live"]}
    assert [key for key, _ in NameIndex(names.items()).near(["web-1-live"])] == ["both"]


def test_after_a_fixed_start_the_next_text_has_to_agree():
    names = {"same": [ANY_TEXT, "-a", ANY_TEXT], "other": [ANY_TEXT, "-b", ANY_TEXT], "apart": [PIECES[-1], "-b"]}
    index, name = NameIndex(names.items()), [ANY_TEXT, "-A-", ANY_TEXT]
    assert [key for key, _ in index.near(name, has_fixed_start=True)] == ["same", "apart"]
    assert [key for key, _ in index.near(name)] == list(names)
