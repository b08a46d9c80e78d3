"""Makes each read and each `dependsOn` entry name one resource plainly, and refuses those that name none.

[reference(resourceId('Microsoft.Sql/servers', 'db'))]   ->   [reference('server')], if `server` is existing
[reference(if(parameters('x'), 'a', 'b'))]               ->   [if(parameters('x'), reference('a'), reference('b'))]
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
    spelled = with_ids_as_symbols(level, context, existing, lambda symbol: symbol in level.dependencies.delayed)
    return without_orphans(level, spelled)
