"""In a serial loop, 1.0 finds the previous item by its name alone, so items that share one wait for themselves.

"copy": {"mode": "serial"}, "name": "agent", "resourceGroup": "[parameters('groups')[copyIndex()]]"
->   a parallel loop, each of whose items names the batch before it in `dependsOn`
"""

from collections.abc import Iterator

from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.level import Level
from armnorm.analysis.namesakes import Waits, has_distinct_names, namesakes
from armnorm.analysis.symbols import Target
from armnorm.diagnostics.limits import ARM_LOOP_ITEMS
from armnorm.expressions.bindings import COPY_INDEX, fresh_name
from armnorm.expressions.nodes import Expr, call
from armnorm.expressions.values import to_expression
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.helper_deployments import empty_loop
from armnorm.template.structure import Resource, lower_keys, without

_PLACE = ("scope", "subscriptionId", "resourceGroup")


@Transform
def chain_serial_loops(level: Level, context: Context) -> Level:
    serial = (
        [symbol for symbol, resource in level.resources.items() if is_serial(resource)] if level.is_symbolic else []
    )
    waits = Waits(level)
    changed: dict[str, Resource] = {}
    for symbol in (symbol for symbol in serial if _may_lose_its_way(level, symbol) or waits.is_entangled(symbol)):
        resource = level.resources[symbol]
        size = level.facts.constant(to_expression(resource["copy"].get("batchSize", 1)))
        if size is None or not 0 < size <= ARM_LOOP_ITEMS:
            message = "the items of this serial loop may share a name, and its batch size is no constant from 1 to 800"
            context.report("ARM110", message, ("resources", symbol, "copy"), "put the index into the name")
            continue
        start = fresh_name(f"{symbol}::start", lower_keys(level.resources))
        changed[start] = empty_loop(level.template, start)
        changed[symbol] = resource | {
            "copy": without(resource["copy"], "mode", "batchSize"),
            "dependsOn": [*resource.get("dependsOn", ()), *_previous_batch(symbol, start, size)],
        }
    return level.with_entries("resources", changed)


def _may_lose_its_way(level: Level, symbol: str) -> bool:
    """In one place, items that are on cannot share a name. Those that are off have been given names of their own."""
    resource, loop = level.resources[symbol], level.symbols.loop(symbol)
    moves = any(loop and loop.counts_in(to_expression(resource.get(key))) for key in _PLACE)
    others = (level.resources[other] for other in namesakes(level.symbols, symbol))
    has_namesake_elsewhere = any(
        moves or any(other.get(key) != resource.get(key) for key in _PLACE) for other in others
    )
    return has_namesake_elsewhere or (moves and not has_distinct_names(level.symbols, symbol))


def _previous_batch(symbol: str, start: str, size: int) -> Iterator[Expr]:
    first = call("sub", COPY_INDEX if size == 1 else call("sub", COPY_INDEX, call("mod", COPY_INDEX, size)), size)
    for offset in range(size):
        item = Target(symbol, call("add", first, offset) if offset else first)
        yield call("if", call("less", COPY_INDEX, size), start, item.spelled())
