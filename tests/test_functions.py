"""The built-in functions on plain values: partly known ones, marked ones and huge ones."""

import json
import random
import subprocess
import sys
from fnmatch import fnmatchcase

import pytest

from armnorm.functions import (
    FUNCTIONS,
    TAKE_LAMBDAS,
    Failure,
    Lambda,
    Undecided,
    Unknown,
    apply,
    apply_lazily,
    derives,
    member,
)
from tests.function_samples import GUID, calls_of
from tests.plain_evaluation import FAILS, UNDECIDED

ON_VALUES = sorted(FUNCTIONS.keys() - TAKE_LAMBDAS)
ITSELF = Lambda(1, lambda item: item)


class Hidden(Unknown):
    def __init__(self, value=None):
        self.value = value


class HiddenKey(str, Unknown):
    pass


class MarkedText(str):
    pass


class MarkedNumber(int):
    pass


X = Hidden()


def answer(name, args):
    try:
        return json.dumps(apply(name, args), default=lambda hidden: hidden.value)
    except Failure:
        return FAILS
    except Undecided:
        return UNDECIDED


def changed(value, change):
    if isinstance(value, dict):
        return change({key: changed(item, change) for key, item in value.items()})
    return change([changed(item, change) for item in value] if isinstance(value, list) else value)


def marked(value):
    return {str: MarkedText, int: MarkedNumber}.get(type(value), lambda same: same)(value)


@pytest.mark.parametrize("name", ON_VALUES)
def test_hiding_part_of_the_arguments_never_changes_an_answer(name):
    chance = random.Random(name)
    for args in calls_of(name, 100):
        hidden = [changed(arg, lambda part: Hidden(part) if chance.random() < 0.2 else part) for arg in args]
        whole, partial = answer(name, args), answer(name, hidden)
        assert partial == whole or UNDECIDED in (partial, whole), args


@pytest.mark.parametrize("name", ON_VALUES)
def test_subclasses_work_as_their_base_and_stay_untouched(name):
    for args in calls_of(name, 60):
        given = changed(args, marked)
        assert answer(name, given) == answer(name, args)
        assert json.dumps(given) == json.dumps(args)


@pytest.mark.parametrize("name", sorted({*ON_VALUES} - {"guid", "uniquestring", "objectkeys", "items"}))
def test_a_function_that_does_not_derive_makes_no_new_text(name):
    def check(part):
        assert type(part) is not str
        return part

    for args in calls_of(name, 60):
        if not derives(name, args) and answer(name, args) not in (FAILS, UNDECIDED):
            changed(apply(name, changed(args, marked)), check)


@pytest.mark.parametrize(
    ("name", "args", "result"),
    [
        ("createobject", ["a", X], {"a": X}),
        ("concat", [[X], [1]], [X, 1]),
        ("flatten", [[[X], []]], [X]),
        ("union", [{"a": X, "b": X, "c": None}, {"b": None, "c": X, "d": X}], dict.fromkeys("abcd", X)),
        ("union", [[X], []], [X]),
        ("shallowmerge", [[{"a": X}, {"A": 1, "b": X}]], {"a": 1, "b": X}),
        ("tryget", [{"a": X}, "A"], X),
        ("tryget", [{"a": X}, "b", "c"], None),
        ("coalesce", [None, [X], X], [X]),
        ("length", [[X, X]], 2),
        ("empty", [{"a": X}], False),
        ("contains", [{"a": X}, "A"], True),
        ("contains", [[X, 1], 1], True),
        ("equals", [[X, 1], [X, 2]], False),
        ("equals", [{"a": X}, None], False),
        ("items", [{"b": X, "a": 1}], [{"key": "a", "value": 1}, {"key": "b", "value": X}]),
        ("first", [[X]], X),
        ("take", [[X, 1], 1], [X]),
        ("map", [[X], ITSELF], [X]),
        ("toobject", [["a"], ITSELF, Lambda(1, lambda item: X)], {"a": X}),
    ],
)
def test_unknown_members_are_carried_along(name, args, result):
    assert apply(name, args) == result


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("union", [{"a": 1}, {"a": X}]),
        ("coalesce", [X, 1]),
        ("and", [X, False]),
        ("equals", [X, X]),
        ("filter", [[X], ITSELF]),
        ("string", [[X]]),
        ("tryget", [{HiddenKey("k"): 1}, "a"]),
        ("equals", [{HiddenKey("k"): 1}, {"a": 1}]),
        ("objectkeys", [{HiddenKey("k"): 1, "a": 1}]),
        ("reference", ["a"]),
        ("resourceid", ["A.B/c", "n"]),
        ("format", ["{0:N}", 1]),
        ("format", ["{0:C}", 1]),
        ("datetimetoepoch", ["2020-01-02T03:04:05"]),
    ],
)
def test_what_the_arguments_do_not_settle_is_undecided(name, args):
    assert answer(name, args) == UNDECIDED


def test_a_later_key_of_try_get_can_count_from_the_end():
    last = {"value": 1, "fromEnd": True}
    assert apply("tryget", [{"a": [1, 2, 3]}, "a", last]) == 3
    assert apply("tryget", [{}, "a", last]) is None
    assert apply("tryindexfromend", [[[1, 2, 3]], 1, {"value": 1}]) == 2
    assert answer("tryget", [{"a": []}, "a", last]) == UNDECIDED


def test_an_unknown_can_answer_for_itself():
    class NeverNull(Unknown):
        def equals(self, other):
            return False if other is None else super().equals(other)

    assert apply("contains", [[None], NeverNull()]) is False


@pytest.mark.parametrize(
    ("name", "args", "needed"),
    [
        ("if", [False, 1, 2], [False, 2]),
        ("and", [True, False, "x"], [True, False]),
        ("or", [True, "x"], [True]),
        ("coalesce", [None, "", 1], [None, ""]),
    ],
)
def test_a_lazy_function_evaluates_only_what_it_needs(name, args, needed):
    seen = []
    assert apply_lazily(name, args, lambda arg: seen.append(arg) or arg) == needed[-1]
    assert seen == needed


def test_a_failure_does_not_quote_a_marked_key():
    with pytest.raises(Failure, match="'plain'"):
        member({}, "plain")
    with pytest.raises(Failure, match="the property does not exist"):
        member({}, MarkedText("hunter2"))


def test_like_is_a_glob_with_stars_alone():
    chance = random.Random(0)
    for _ in range(2000):
        text, pattern = ("".join(chance.choices(letters, k=chance.randint(0, 5))) for letters in ("aAb", "aB*"))
        assert apply("like", [text, pattern]) == fnmatchcase(text.lower(), pattern.lower())


def test_a_role_assignment_is_named_by_scope_principal_and_role():
    scope, principal = f"/subscriptions/{GUID}/resourceGroups/G", GUID.replace("a", "F")
    role = f"/providers/Microsoft.Authorization/roleDefinitions/{GUID}"
    name = apply("getroleassignmentname", [{"scope": scope, "principalId": principal, "roleDefinitionId": role}])
    assert name == apply("guid", [scope.lower(), principal.lower(), GUID])


def nested(times, wrap):
    value = 1
    for _ in range(times):
        value = wrap(value)
    return value


LONG = "a" * 130_000
HUGE = {
    "doubling array": nested(80, lambda value: [value] * 50),
    "doubling object": nested(80, lambda value: dict.fromkeys("abcdefgh", value)),
    "deep": nested(5_000, lambda value: {"a": [value]}),
    "long strings": [LONG] * 20_000,
    "long keys": [{LONG: 1}] * 20_000,
    "long string": LONG,
    "brackets": "[" * 100_000,
    "digits": "9" * 100_000,
    "integer": 10**5_000,
    "half a pair": "\ud83d",
}


@pytest.mark.parametrize("kind", HUGE)
def test_no_argument_raises_anything_else(kind):
    outcomes = set()
    for name in ON_VALUES:
        try:
            outcomes.add(type(apply(name, [HUGE[kind]] * max(FUNCTIONS[name].least, 1))))
        except (Failure, Undecided) as error:
            outcomes.add(type(error))
    assert {Failure, Undecided} < outcomes


def test_a_search_gives_up_when_it_is_too_much_work():
    items = list(range(10_000))
    assert answer("contains", [[*[items] * 100_000, 1], [*items[:-1], 0]]) == UNDECIDED


def test_importing_loads_no_heavy_module():
    code = "import sys, armnorm; old = {*sys.modules}; import armnorm.functions; print(*sys.modules.keys() - old)"
    loaded = {
        name.partition(".")[0] for name in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    }
    assert "armnorm" in loaded
    assert not loaded & {"hashlib", "ipaddress", "urllib"}
