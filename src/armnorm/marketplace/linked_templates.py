"""Converts a template and those that it links to, so that each still gets from the others what it got before."""

from typing import Any, NamedTuple

from armnorm.conversion.pipeline import Options, render
from armnorm.diagnostics import Diagnostic, Refusal
from armnorm.marketplace.contents.selection import Selection
from armnorm.marketplace.preparing import prepare
from armnorm.reading.offers import MAIN


class Converted(NamedTuple):
    templates: dict[str, bytes]
    diagnostics: list[Diagnostic]


def convert_all(selection: Selection, main: Any, ui: Any, options: Options, *, compact: bool) -> Converted:
    result = Converted({}, [])
    for name, (source, document) in selection.templates.items():
        try:
            done = prepare(main if name == MAIN else document, options, ui if name == MAIN else None)
        except Refusal as refusal:
            result.diagnostics.extend(source.placed(refusal.diagnostics))
            continue
        tied = {str(keys).lower() for keys, link in selection.links.get(name, {}).items() if not link.may_leave}
        result.diagnostics.extend(
            source.placed(
                each
                for each in done.diagnostics
                if each.code != "ARM304" and not (each.code == "ARM302" and str(each.keys).lower() in tied)
            )
        )
        is_same = not done.changed and not compact and (name != MAIN or main is document)
        result.templates[name] = source.data if is_same else render(done.template, compact=compact)
    return result
