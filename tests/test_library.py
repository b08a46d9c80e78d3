"""The library's verbs on plain dicts."""

import copy
import pickle
import sys
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore

import pytest

import armnorm
from armnorm.transforms import list_resources
from tests.builders import linking, module, nullable, reader, template
from tests.cases.declarations import MAYBE

INNER = template({"r": reader(v="[parameters('p')]")}, parameters={"p": nullable("object")})


def test_the_result_shares_nothing():
    given = template({"a": module("a", INNER), "b": module("b", INNER)})
    untouched, expected = copy.deepcopy(given), armnorm.convert(given)
    first, second = (resource["properties"]["template"] for resource in armnorm.convert(given)["resources"])
    first["parameters"]["p"]["defaultValue"].clear()
    first["resources"][0].clear()
    assert second == expected["resources"][1]["properties"]["template"]
    assert (given, armnorm.convert(given)) == (untouched, expected)


def test_modules_that_are_only_nearly_equal_stay_apart():
    given = template(
        {name: module(name, template({"r": reader(v=value)})) for name, value in (("a", 1), ("b", True), ("c", 1))}
    )
    values = [
        each["properties"]["template"]["resources"][0]["properties"]["v"]
        for each in armnorm.convert(given)["resources"]
    ]
    assert list(map(type, values)) == [int, bool, int]


def test_threads_leave_the_recursion_limit_as_it_was():
    """The first to come is the first to leave, which is when saving and restoring in each thread goes wrong."""
    inside, may_leave = Semaphore(0), [Event() for _ in range(3)]

    class Held(dict):
        def items(self):  # Reading the argument calls this.
            inside.release()
            may_leave[self["metadata"]["turn"]].wait()
            return super().items()

    usual = sys.getrecursionlimit()
    with ThreadPoolExecutor(3) as pool:
        running = []
        for turn in range(3):
            running.append(pool.submit(list_resources, Held(template(metadata={"turn": turn}))))
            inside.acquire()
        assert sys.getrecursionlimit() > usual
        for turn, future in enumerate(running):
            may_leave[turn].set()
            future.result()
    assert sys.getrecursionlimit() == usual


def test_any_json_like_data_is_taken():
    assert armnorm.convert(OrderedDict(template({"r": reader(v=(10**30, 0.1))})))["resources"][0]["properties"] == {
        "v": [10**30, 0.1]
    }


@pytest.mark.parametrize("value", [float("nan"), {1, 2}, b"bytes"])
def test_what_is_not_json_is_refused(value):
    with pytest.raises(armnorm.Refusal, match="ARM002"):
        armnorm.convert(template({"r": reader(v=value)}))


def test_a_refusal_carries_its_diagnostics():
    with pytest.raises(armnorm.Refusal) as raised:
        armnorm.convert(MAYBE)
    (found,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert (found.code, found.severity, found.path) == ("ARM108", "error", "outputs.host")
    assert "--allow null-outputs" in found.hint


def test_warnings_and_strict():
    warnings, given = [], linking()
    armnorm.convert(given, on_warning=warnings.append)
    assert [found.code for found in warnings] == ["ARM302"]
    with pytest.raises(armnorm.Refusal, match="ARM302"):
        armnorm.convert(given, strict=True)


def test_an_unknown_loss():
    with pytest.raises(ValueError, match="choose from null-outputs"):
        armnorm.convert(MAYBE, allow=["everything"])


def test_check():
    assert armnorm.check(MAYBE)[:2] == (False, False)
    assert armnorm.check(MAYBE, allow=["null-outputs"])[:2] == (False, True)
    assert armnorm.check(armnorm.convert(INNER)) == (True, True, [])
