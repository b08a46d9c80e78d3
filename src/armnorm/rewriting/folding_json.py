"""Folds the expressions and the `copy` loops in a JSON value."""

from typing import Any, NamedTuple

from armnorm.analysis.partial.outcomes import RISKY, SAFE
from armnorm.analysis.partial.values import (
    ANYTHING,
    MAX_OPTIONS,
    OBJECT,
    ONLY,
    Either,
    Open,
    any_of,
    carried,
    either,
    options_of,
)
from armnorm.expressions.names import PARAMETERS
from armnorm.expressions.nodes import Expr, call, calls_of, is_call, new_node
from armnorm.expressions.syntax import is_expression, parse
from armnorm.expressions.values import to_expression, to_value, unescape
from armnorm.functions import Undecided
from armnorm.rewriting.folding import EMPTY_ARRAY, Folded, Folder
from armnorm.template.structure import lower_keys

# arm-ttk blocks these keys unless a parameter feeds them.
_FED_BY_PARAMETER = frozenset(
    ["location", "vmsize", "adminusername", "adminpassword", "administratorlogin", "administratorloginpassword"]
)


class FoldedJson(NamedTuple):
    """`written` is what the template is to hold, with a tree for each expression that has changed."""

    written: Any
    value: Any
    risk: int


def fold_json(written: Any, folder: Folder, key: str = "", *, has_loops: bool = False) -> FoldedJson:
    """`key` is the one it stands under. ARM expands `copy` in `properties`, and in a variable that is an object."""
    value, risk = written, SAFE
    if type(written) is str:
        if is_expression(written):
            folded = folder.fold(node := parse(written))
            value, risk = folded.value, folded.risk
            if folded.node != node and (key.lower() not in _FED_BY_PARAMETER or calls_of(folded.node) & PARAMETERS):
                written = as_json(folded.node)
        else:
            value = unescape(written)
    elif type(written) is dict:
        written, value, risk = _fold_object(written, folder, key, has_loops)
    elif type(written) is list:
        if items := [fold_json(item, folder, has_loops=has_loops) for item in written]:
            written, value, risks = map(list, zip(*items, strict=True))
            risk = max(risks)
    elif not (written is None or type(written) is bool or (type(written) is int and abs(written) < 2**63)):
        value = ANYTHING
    return new_node(FoldedJson, (written, value, risk))


def as_json(node: Expr) -> Any:
    """arm-ttk stumbles over an empty string, and text in brackets is safest as the expression that it was."""
    if type(node) is str and node[:1] in ("", "["):
        return call("string", node)
    return to_value(node)


def _fold_object(holder: dict[str, Any], folder: Folder, outer_key: str, has_loops: bool) -> tuple[Any, Any, int]:
    written: dict[str, Any] = {}
    value: dict[str, Any] = {}
    risk = SAFE
    for key, member in holder.items():
        if type(member) is list and key.lower() == "copy":
            if not has_loops or not (loops := loops_in(holder, member)):
                return holder, OBJECT, RISKY
            folded = {loop["name"]: fold_loop(loop, folder) for loop in loops}
            value |= {name: loop.value for name, loop in folded.items()}
            risk = max(risk, *(loop.risk for loop in folded.values()))
            if all(loop.written["count"] == 0 for loop in folded.values()):
                written |= dict.fromkeys(folded, EMPTY_ARRAY)
            else:
                written[key] = [
                    old if new.written == loop else new.written
                    for old, loop, new in zip(member, loops, folded.values(), strict=True)
                ]
        else:
            written[key], value[key], member_risk = fold_json(
                member, folder, outer_key if key == "value" else key, has_loops=has_loops
            )
            risk = max(risk, RISKY if key[:1] == "[" else member_risk)
    is_plain = len({key.lower() for key in value if key[:1] != "[" and key.isascii()}) == len(value)
    return written, value if is_plain else OBJECT, risk


def loops_in(holder: dict[str, Any], entries: list[Any]) -> list[dict[str, Any]]:
    """The entries of `holder`'s `copy` array, with lower-case keys. None of them, if one is out of the ordinary."""
    loops = [lower_keys(entry) for entry in entries]
    if not all(loop.keys() == {"name", "count", "input"} and type(loop["name"]) is str for loop in loops):
        return []
    names = {loop["name"].lower() for loop in loops if loop["name"][:1] != "["}
    return loops if len(names) == len(loops) and names.isdisjoint(lower_keys(holder)) else []


def fold_count(written: Any, folder: Folder) -> Folded:
    """The node is 0 only if the loop is certainly empty. The risk includes that of a count below zero."""
    count = folder.fold(to_expression(written))
    if type(count.value) is int and count.value == 0 and count.risk == SAFE:
        return Folded(0, 0, SAFE)
    is_valid = is_call(count.node, "length") or all(type(each) is int and each >= 0 for each in options_of(count.value))
    return count if is_valid else Folded(count.node, count.value, RISKY)


def with_count(loop: dict[str, Any], count: Folded) -> dict[str, Any]:
    return loop if count.node == to_expression(loop["count"]) else loop | {"count": as_json(count.node)}


def fold_loop(loop: dict[str, Any], folder: Folder, *, takes_bare_index: bool = False) -> FoldedJson:
    """The value is the array that the loop makes."""
    count = fold_count(loop["count"], folder)
    if count.node == 0:
        return FoldedJson(loop | {"count": 0, "input": {}}, [], SAFE)
    inner = folder.inside(loop.get("name", ""), count, takes_bare_index=takes_bare_index)
    item = fold_json(loop["input"], inner, loop.get("name", ""))
    try:
        item = FoldedJson(item.written, _evaluated_again(carried(item.value)), item.risk)
    except Undecided:
        item = FoldedJson(item.written, ANYTHING, RISKY)
    sizes = options_of(count.value)
    is_short = all(type(size) is int and 0 <= size <= MAX_OPTIONS for size in sizes)
    value = either([item.value] * size for size in sizes) if is_short else Open(ONLY[list], item=item.value)
    return FoldedJson(with_count(loop, count) | {"input": item.written}, value, max(count.risk, item.risk))


def _evaluated_again(value: Any) -> Any:
    """ARM evaluates what a loop yields a second time, so a text that is not known may become any value."""
    if type(value) is str and value[:1] == "[":
        raise Undecided
    if type(value) is dict:
        return {_evaluated_again(key): _evaluated_again(member) for key, member in value.items()}
    if type(value) is list:
        return list(map(_evaluated_again, value))
    if type(value) is Either:
        return either(map(_evaluated_again, value.options))
    if type(value) is not Open or value.kinds.isdisjoint((str, list, dict)):
        return value
    if str in value.kinds:
        return ANYTHING
    return any_of(value.kinds) if value.item is ... else Open(value.kinds, item=_evaluated_again(value.item))
