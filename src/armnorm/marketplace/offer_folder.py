"""Finds an offer's template and UI definition in a folder that may hold much else."""

import os
import posixpath
from typing import NamedTuple

from armnorm.diagnostics import Diagnostic, Refusal
from armnorm.reading.files import Input, file_diagnostic, file_refusal
from armnorm.reading.offers import UI, Folder, Offer


class Choice(NamedTuple):
    """`name` is the path within the folder, or None for a file outside it."""

    source: Input
    name: str | None


def choose(folder: Folder, main: str | None, ui: str | None) -> tuple[Choice, Choice, list[Diagnostic]]:
    """The template, the UI definition, and what there is to say about the choice."""
    template = _found(folder, main_name(folder)) if main is None else _given(folder, main)
    home = posixpath.dirname(template.name or "")
    definition = _found(folder, ui_name(folder, home)) if ui is None else _given(folder, ui)
    warnings = []
    stem, extension = posixpath.splitext(template.name or "")
    if main is None and extension.lower() == ".json" and (source := folder.find(f"{stem}.bicep")):
        message = f"{template.name} is packed, and may be older than this"
        hint = f"add --main {source} to have it built afresh, or --main {template.name}"
        warnings.append(file_diagnostic("ARM506", message, folder.place_of(source), hint))
    return template, definition, warnings


def _found(folder: Folder, name: str) -> Choice:
    if others := [other for other in folder.names if other != name and other.lower() == name.lower()]:
        raise file_refusal("ARM505", f"{name} differs from this only in letter case", folder.place_of(others[0]))
    return Choice(folder.input(name), name)


def _given(folder: Folder, file: str) -> Choice:
    """A path from the offer's folder, or else from the working directory."""
    path = os.path.normpath(within) if os.path.exists(within := os.path.join(folder.path, file)) else file
    home = folder.parts_of(os.path.dirname(path))
    name = None if home is None else "/".join([*home, os.path.basename(path)])
    return Choice(Input(path), name)


def main_name(offer: Offer, hint: str = "") -> str:
    """`hint` says how this command is told the template."""
    try:
        return offer.main()
    except Refusal as refusal:
        usual = {"ARM501": "name the template with --main FILE", "ARM509": "choose with --main FILE"}
        raise Refusal(
            each._replace(hint=hint or usual.get(each.code, each.hint)) for each in refusal.diagnostics
        ) from None


def ui_name(folder: Folder, home: str) -> str:
    """Beside the template, or else at the top, or else the only one."""
    if name := folder.find(posixpath.join(home, UI)) or folder.find(UI):
        return name
    if not (names := folder.ui_names):
        raise file_refusal(
            "ARM501", f"the folder has no {UI}", folder.place_of(UI), "add one, or name it with --ui FILE"
        )
    return folder.only(names, "the UI definition", "choose with --ui FILE")
