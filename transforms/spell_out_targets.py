"""Makes each read and each `dependsOn` entry name one resource plainly, and refuses those that name none.

[reference(resourceId('Microsoft.Sql/servers', 'db'))]   ->   [reference('server')], if `server` is existing
[reference(if(parameters('x'), 'a', 'b'))]               ->   [if(parameters('x'), reference('a'), reference('b'))]
"""

from functools import cache

from armnorm.analysis.mentions import Dependencies
from armnorm.analysis.symbols import Symbols
from armnorm.rewriting.context import Context, transform
from armnorm.rewriting.targets import with_ids_as_symbols
from armnorm.template.structure import Template


@transform
def spell_out_targets(template: Template, context: Context) -> Template:
    if type(template["resources"]) is not dict:
        return template
    symbols = Symbols(template)
    delayed = cache(lambda: Dependencies(symbols).delayed)
    existing = [symbol for symbol, resource in symbols.resources.items() if resource.get("existing")]
    return with_ids_as_symbols(symbols, context, existing, lambda symbol: symbol in delayed())
