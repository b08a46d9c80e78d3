"""Makes each read and each `dependsOn` entry name one resource plainly, and refuses those that name none.

[reference(resourceId('Microsoft.Sql/servers', 'db'))]   ->   [reference('server')], if `server` is existing
[reference(if(parameters('x'), 'a', 'b'))]               ->   [if(parameters('x'), reference('a'), reference('b'))]

An id that only may be that of an existing resource which waits is compared with it, at deployment time.
"""

from armnorm.analysis.level import Level
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.orphans import without_orphans
from armnorm.rewriting.targets import with_ids_as_symbols


@Transform
def spell_out_targets(level: Level, context: Context) -> Level:
    if not level.is_symbolic:
        return level
    existing = [symbol for symbol, resource in level.resources.items() if resource.get("existing")]
    delayed = level.dependencies.delayed if existing else ()
    waiting = [each for each in existing if each in delayed or _needs_another(level, each)]
    spelled = with_ids_as_symbols(level, context, existing, waiting)
    return without_orphans(level, spelled)


def _needs_another(level: Level, symbol: str) -> bool:
    """A reader waits for the checks of what the resource depends on. Of a parent's type, the read is check enough."""
    kind = level.resources[symbol]["type"].lower()
    return any(
        not kind.startswith(level.resources[other]["type"].lower() + "/") or _needs_another(level, other)
        for other in {entry.target.symbol for entry in level.dependencies.of[symbol]}
    )
