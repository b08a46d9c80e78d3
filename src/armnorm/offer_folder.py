"""Which files of an offer's folder go into its package."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from armnorm.diagnostics import Diagnostic, Refusal
from armnorm.files import file_diagnostic, readable

_SOURCES = (".bicep", ".bicepparam", ".parameters.json", ".parameters.jsonc")
_SOURCE_NAMES = ("bicepconfig.json", "parameters.json")


def files_in(folder: Path, output: Path, report: Callable[[Diagnostic], None]) -> Iterator[tuple[str, Path]]:
    """Each visible file, with its name in the package. A link is followed only to a visible file of the folder."""
    root, own_output = Path(os.path.realpath(folder)), Path(os.path.realpath(output))

    def below(directory: Path, ancestors: frozenset[Path]) -> Iterator[tuple[str, Path]]:
        try:
            visible = sorted(path for path in directory.iterdir() if not path.name.startswith("."))
        except OSError as error:
            raise Refusal(
                [file_diagnostic("ARM001", f"cannot read the folder: {error.strerror}", str(directory))]
            ) from None
        for path in visible:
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


def is_source(path: Path) -> bool:
    """Bicep sources and parameter files, told by name. The latter may hold the publisher's own secrets."""
    names = (path.name.lower(), os.path.basename(os.path.realpath(path)).lower())
    return any(name.endswith(_SOURCES) or name in _SOURCE_NAMES for name in names)
