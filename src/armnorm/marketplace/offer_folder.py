"""Which files of an offer's folder go into its package."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from armnorm.diagnostics import Diagnostic
from armnorm.reading.files import file_diagnostic, file_refusal, readable
from armnorm.template.documents import kind_of

MAIN, UI = "mainTemplate.json", "createUiDefinition.json"
_MAIN_SOURCE = "mainTemplate.bicep"
_ROOT_NAMES = {name.lower(): name for name in (MAIN, UI, _MAIN_SOURCE, "viewDefinition.json")}
_PARAMETERS_NAME = re.compile(r"(^|\.)parameters\.(.*\.)?json")
_MAX_ENTRIES = 20_000


def files_to_pack(folder: Path, output: Path, report: Callable[[Diagnostic], None]) -> dict[str, Path]:
    """By their names in the package. Parameter files are among them still, because only their content tells."""
    files: dict[str, Path] = {}
    for name, path in _visible_files(folder, output, report):
        if (name := _ROOT_NAMES.get(name.lower(), name)) in files:
            report(file_diagnostic("ARM505", f"another file is packed as {name} too", str(path)))
        if _is_package(path):
            report(file_diagnostic("ARM508", "this is taken for an earlier package, and left out", str(path)))
        else:
            files[name] = path
    source = files.get(_MAIN_SOURCE)
    files = {name: path for name, path in files.items() if not _is_bicep_source(path)}
    if source and files.setdefault(MAIN, source) != source:
        report(file_diagnostic("ARM506", f"{MAIN} is packed, and may be older than this", str(source)))
    if MAIN not in files:
        hint = "give the offer's main template one of these names"
        report(file_diagnostic("ARM501", f"the folder has no {MAIN} or {_MAIN_SOURCE}", str(folder / MAIN), hint))
    if UI not in files:
        report(file_diagnostic("ARM501", f"the folder has no {UI}", str(folder / UI)))
    return files


def _visible_files(folder: Path, output: Path, report: Callable[[Diagnostic], None]) -> Iterator[tuple[str, Path]]:
    """Each visible file, with its name in the package. A link is followed only to a visible file of the folder."""
    root, own_output = Path(os.path.realpath(folder)), Path(os.path.realpath(output))
    entries = count(1)

    def below(directory: Path, ancestors: frozenset[Path]) -> Iterator[tuple[str, Path]]:
        try:
            visible = sorted(path for path in directory.iterdir() if not path.name.startswith("."))
        except OSError as error:
            raise file_refusal("ARM001", f"cannot read the folder: {error.strerror}", str(directory)) from None
        for path in visible:
            if next(entries) > _MAX_ENTRIES:
                raise file_refusal("ARM005", f"the folder has more than {_MAX_ENTRIES:,} entries", str(folder))
            real = Path(os.path.realpath(path))
            if real == own_output:
                continue
            is_inside = real.is_relative_to(root) and not any(part[0] == "." for part in real.relative_to(root).parts)
            if not is_inside or real in ancestors or not real.exists():
                report(file_diagnostic("ARM504", "this link leads to no visible file of the folder", str(path)))
            elif real.is_dir():
                yield from below(path, ancestors | {real})
            elif real.is_file():
                yield readable(path.relative_to(folder).as_posix()), path

    return below(folder, frozenset([root]))


def _names(path: Path) -> tuple[str, str]:
    return path.name.lower(), os.path.basename(os.path.realpath(path)).lower()


def _is_package(path: Path) -> bool:
    """It may hold what the publisher has since taken out of the offer."""
    if path.suffix.lower() != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {MAIN.lower(), UI.lower()} <= set(map(str.lower, archive.namelist()))
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def _is_bicep_source(path: Path) -> bool:
    return any(name.endswith((".bicep", ".bicepparam")) or name == "bicepconfig.json" for name in _names(path))


def is_parameters_file(path: Path, document: Any) -> bool:
    """Told by name or by content, and generously, because these may hold the publisher's own secrets."""
    entries = document.values() if type(document) is dict else ()
    is_bare = bool(entries) and all(
        type(entry) is dict and entry.keys() in ({"value"}, {"reference"}) for entry in entries
    )
    return is_bare or kind_of(document) == "parameters" or any(_PARAMETERS_NAME.search(name) for name in _names(path))
