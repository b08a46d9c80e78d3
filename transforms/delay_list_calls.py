"""Keeps a `list*` call waiting until the existing resource that it names has been created.

    site, which calls listKeys('store'), where `store` is existing and depends on a module
    ->   a deployment that depends on the module, and holds `site`

1.0 makes the call at the start of a deployment, whatever the caller depends on. A secret may not travel through
a plain output, so the caller itself moves into a deployment that starts late enough.
"""

from collections import defaultdict
from contextlib import suppress

from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.facts import levels_of
from armnorm.analysis.id_choices import parents_of
from armnorm.analysis.level import Level
from armnorm.analysis.mentions import Mention
from armnorm.analysis.reads import is_list
from armnorm.diagnostics import Path, Problem
from armnorm.expressions.access import Use, replace_uses, uses_in
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import READS, SECURE_OUTPUTS
from armnorm.expressions.nodes import Expr, map_children
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.moves import LateCall, Move
from armnorm.rewriting.relays import Relay, with_outputs_shown
from armnorm.rewriting.targets import with_ids_as_symbols
from armnorm.template.structure import is_deployment, lower_keys
from armnorm.template.walk import READING_SECTIONS


@Transform
def delay_list_calls(level: Level, context: Context) -> Level:
    resources = level.resources
    if not level.is_symbolic or not any(
        r.get("existing") and (r.get("dependsOn") or is_serial(r) or levels_of(r) > 1) for r in resources.values()
    ):
        return level
    before, late, moved = level, set(level.dependencies.delayed), list[str]()
    while late:  # A caller that moves is no longer in this template, so its own keys become late too.
        callers = dict.fromkeys(each.mention.owner for each in _late_calls(level, late, moved))
        if not (new := [symbol for symbol in callers if symbol is not None and symbol not in late]):
            break
        late.update(new)
        moved += new
        level = with_ids_as_symbols(level, context, new, new)
    if not late or not _late_calls(level, late, moved):
        return level

    symbols, relays = level.symbols, _relays(level, moved)

    def answer(use: Use) -> Expr:
        target = None if is_list(use.call) else symbols.read_target(use.call)
        if target and target.symbol in relays:
            return relays[target.symbol].answer(use.call, target)
        return map_children(use.call, lambda arg: replace_uses(arg, READS, answer, (), use.tests))

    def through_relays(expression: Expr, path: Path) -> Expr:
        return replace_uses(expression, READS, answer)

    calls: dict[Path, list[LateCall]] = defaultdict(list)
    for each in _late_calls(level, late, moved):
        calls[each.mention.path[:2]].append(each)
    level = context.rewrite(level, READS, through_relays, READING_SECTIONS)
    result = {section: dict(level.template[section]) for section in READING_SECTIONS if section in level.template}
    for (section, name), reads in calls.items():
        move = Move(level, context, reads)
        if section == "resources":
            result["resources"][name] = move.resource(str(name), relays[str(name)])
        else:
            helper = fresh_name(f"{name}::output", lower_keys(result["resources"]))
            result["resources"][helper], result["outputs"][name] = move.output(str(name), helper)
    return with_outputs_shown(before, level.with_template(level.template | result))


def _late_calls(level: Level, late: set[str], moved: list[str]) -> list[LateCall]:
    """The `list*` calls to late resources, and the reads by id of a moved one's children, which wait for it."""
    symbols = level.symbols
    calls = [LateCall(read) for read in level.reads_of(late) if read.use and is_list(read.use.call)]
    for site in level.sites(READS, READING_SECTIONS) if moved else ():
        for use in uses_in(site.node, READS):
            with suppress(Problem):  # spell_out_targets reports these.
                is_by_id = use.call.args[1:] and use.call.name != SECURE_OUTPUTS and not symbols.find(use.call.args[0])
                others = [
                    each
                    for each in moved
                    if site.path[:2] != ("resources", each) and not is_deployment(symbols.resources[each])
                ]
                for target, test in parents_of(symbols, use.call.args[0], others) if is_by_id else ():
                    calls.append(LateCall(level.mention(target, use, site.path), test))
    return calls


def _relays(level: Level, moved: list[str]) -> dict[str, Relay]:
    reads: dict[str, list[Mention]] = {symbol: [] for symbol in moved}
    for read in level.reads_of(reads):
        if read.use and not is_list(read.use.call):
            reads[read.target.symbol].append(read)
    return {symbol: Relay(level.symbols, symbol, reads[symbol]) for symbol in moved}
