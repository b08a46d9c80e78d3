"""Drops the outputs of a module that nothing reads, unless one is a check as well.

"key": {"value": "[listKeys('storage', ..).keys[0].value]"}   ->   gone, if this level deploys `storage`
"uri": {"value": "[reference('vault').vaultUri]"}             ->   stays, if `vault` is existing: it may be missing
"""

from collections.abc import Container, Mapping

from armnorm.analysis.addressees import Addressees
from armnorm.analysis.facts import ID_FUNCTIONS, Facts, condition_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import conjuncts
from armnorm.analysis.partial.outcomes import ASKS, SAFE
from armnorm.expressions.access import Use, uses_in
from armnorm.expressions.bindings import COPY_INDEX, Loop
from armnorm.expressions.names import READS, function_bit, functions
from armnorm.expressions.nodes import Expr, calls_of
from armnorm.expressions.values import to_expression
from armnorm.template.structure import without
from armnorm.template.walk import loop_of, sites_of_entry

_ASKING = READS | functions(*ID_FUNCTIONS)


def drop_unread_outputs(level: Level, read: Container[str], risks: Mapping[str, int], addressees: Addressees) -> Level:
    """`read` holds names in lower case."""

    def is_about_own_resources(name: str) -> bool:
        output = level.template["outputs"][name]
        return all(
            _is_answered(use, (condition_of(output), *use.tests), loop_of(output), level, addressees)
            for written, _, _ in sites_of_entry(output, ("outputs", name), level.template)
            for use in uses_in(to_expression(written), _ASKING)
        )

    unread = [
        name
        for name, risk in risks.items()
        if name.lower() not in read and (risk == SAFE or (risk == ASKS and is_about_own_resources(name)))
    ]
    if not unread:
        return level
    return level.with_remaining("outputs", without(level.template["outputs"], *unread))


def _is_answered(use: Use, tests: tuple[Expr, ...], loop: Loop | None, level: Level, addressees: Addressees) -> bool:
    """Whenever the call is made, this level has just deployed the resource that it names."""
    is_read = function_bit(use.call.name) & READS
    meant = addressees.meant(use.call.args[0] if is_read else use.call)
    if meant.key is None or (resource := level.resources[meant.key]).get("existing"):
        return False
    if any(calls_of(arg) & READS for arg in use.call.args):
        return False
    if use.call.name == "references":
        return True
    condition = condition_of(resource)
    if own_loop := loop_of(resource):
        if not loop or loop.size != own_loop.size or not Facts.is_own_index(meant.item or "", loop):
            return False
        condition = own_loop.at(meant.item or COPY_INDEX, condition)
    return conjuncts(condition) <= conjuncts(*tests)
