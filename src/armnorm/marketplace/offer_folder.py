"""Finds an offer's template and UI definition in a folder that may hold much else."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from armnorm.diagnostics import Diagnostic, Refusal
from armnorm.reading.files import Input, file_diagnostic, file_refusal
from armnorm.reading.offers import MAIN, UI, Folder, usual_templates

_MAX_LISTED = 5
_OF_OTHERS = re.compile(r"(^|/)((node_)?modules?|vendor|nested\w*|tests?|examples?|samples?)/", re.IGNORECASE)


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
    parent, root = Path(os.path.realpath(os.path.dirname(path))), os.path.realpath(folder.path)
    name = (parent.relative_to(root) / os.path.basename(path)).as_posix() if parent.is_relative_to(root) else None
    return Choice(Input(path), name)


def main_name(folder: Folder) -> str:
    """At the top, or else beside a UI definition, or else in the uppermost folder that has one."""
    homes = [""] if usual_templates(folder) else sorted({posixpath.dirname(name) for name in _ui_names(folder)})
    names = [name for home in homes for name in usual_templates(folder, home)]
    if not (names := names or _uppermost_templates(folder)):
        message = "the folder has no mainTemplate, main or azuredeploy, as .json or .bicep"
        raise file_refusal("ARM501", message, folder.place_of(MAIN), "name the template with --main FILE")
    return _only(names, "the template", "--main", folder)


def _uppermost_templates(folder: Folder) -> list[str]:
    homes = {posixpath.dirname(name) + "/" for name in folder.names if not _OF_OTHERS.search(name)}
    found = {home: names for home in sorted(homes) if (names := usual_templates(folder, home))}
    below_another = {home for home in found for other in found if home != other and home.startswith(other)}
    return [name for home, names in found.items() if home not in below_another for name in names]


def ui_name(folder: Folder, home: str) -> str:
    """Beside the template, or else at the top, or else the only one."""
    if name := folder.find(posixpath.join(home, UI)) or folder.find(UI):
        return name
    if not (names := _ui_names(folder)):
        raise file_refusal(
            "ARM501", f"the folder has no {UI}", folder.place_of(UI), "add one, or name it with --ui FILE"
        )
    return _only(names, "the UI definition", "--ui", folder)


def _ui_names(folder: Folder) -> list[str]:
    return [name for name in folder.names if posixpath.basename(name).lower() == UI.lower()]


def _only(names: list[str], what: str, option: str, folder: Folder) -> str:
    if names[1:]:
        more = f", or one of {len(names) - _MAX_LISTED} more" if names[_MAX_LISTED:] else ""
        message = f"{what} could be {' or '.join(map(repr, names[:_MAX_LISTED]))}{more}"
        raise Refusal([file_diagnostic("ARM509", message, folder.path, f"choose with {option} FILE")])
    return names[0]
