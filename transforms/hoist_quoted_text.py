"""1.0 prints some expressions and parses them again, and a literal with a quote or in brackets breaks on the way.

    "properties": "[createObject('note', 'it''s')]"   ->   "[createObject('note', variables('quotedText'))]"

That happens to `properties` that are one expression, and to a loop `input` that has a read and `copyIndex()`.
"""

from armnorm.analysis.level import Level
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.quoted_text import with_quoted_text_hoisted


@Transform
def hoist_quoted_text(level: Level, context: Context) -> Level:
    return with_quoted_text_hoisted(level)
