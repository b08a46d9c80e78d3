"""An offer's folder or zip, as named files. A file is read only when it is asked for."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import count
from typing import IO

from armnorm.reading.files import Input, file_refusal, readable

MAIN, UI, VIEW = "mainTemplate.json", "createUiDefinition.json", "viewDefinition.json"
MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 4 * 2**30
_MAX_LISTED = 5
_OF_OTHERS = r"(?i)(^|/)((node_)?modules?|vendor|nested\w*|tests?|examples?|samples?)/"
_NAME_IT = "name the folder that holds the template, or the file"


def is_offer(path: str) -> bool:
    return os.path.isdir(path) or path.lower().endswith(".zip")


def open_offer(path: str) -> "Offer":
    if os.path.isdir(path):
        return Folder(path)
    from armnorm.reading.zips import Zip

    return Zip(path)


def usual_templates(offer: "Offer", folder: str = "") -> list[str]:
    """What could be the main template. A `mainTemplate` outranks the other names, and JSON its own Bicep source."""
    paths = [posixpath.join(folder, stem) for stem in ("mainTemplate", "main", "azuredeploy")]
    best, *others = (offer.find(f"{path}.json") or offer.find(f"{path}.bicep") for path in paths)
    return [best] if best else [name for name in others if name]


class Offer:
    """A name is a file's path from the offer's root, with `/`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = readable(path)

    @property
    def names(self) -> list[str]:
        """Sorted."""
        raise NotImplementedError

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """A failure to read, also inside the block, is a `Refusal`."""
        raise NotImplementedError

    def input(self, name: str) -> Input:
        raise NotImplementedError

    def size_of(self, name: str) -> int:
        raise NotImplementedError

    def place_of(self, name: str) -> str:
        """What diagnostics call the file."""
        return readable(os.path.normpath(os.path.join(self.path, name)))

    def find(self, name: str) -> str | None:
        """The file of that name, or else one whose name differs only in letter case."""
        spellings = self._spellings.get(name.lower(), [])
        return name if name in spellings else next(iter(spellings), None)

    def main(self) -> str:
        """The main template, which has to be at the top."""
        if not (found := usual_templates(self)):
            message = "there is no mainTemplate, main or azuredeploy here, as .json or .bicep"
            hint = f"{_NAME_IT}; in a zip it has to be at the top"
            raise file_refusal("ARM501", message, self.path, hint)
        if found[1:]:
            raise file_refusal("ARM509", f"the template could be {' or '.join(found)}", self.path, "name the file")
        return found[0]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(name.lower(), []).append(name)
        return spellings


class Folder(Offer):
    """Hidden files are no part of it, and a link is followed only to a visible file of the folder."""

    @property
    def names(self) -> list[str]:
        return self._listing[0]

    @property
    def stray_links(self) -> list[str]:
        return self._listing[1]

    @property
    def ui_names(self) -> list[str]:
        return [name for name in self.names if posixpath.basename(name).lower() == UI.lower()]

    def main(self) -> str:
        """At the top, or else beside a UI definition, or else in the uppermost folder that has one."""
        homes = [""] if usual_templates(self) else sorted({posixpath.dirname(name) for name in self.ui_names})
        names = [name for home in homes for name in usual_templates(self, home)]
        if not (names := names or self._uppermost_templates()):
            message = "the folder has no mainTemplate, main or azuredeploy, as .json or .bicep"
            raise file_refusal("ARM501", message, self.place_of(MAIN), _NAME_IT)
        return self.only(names, "the template", _NAME_IT)

    def only(self, names: list[str], what: str, hint: str) -> str:
        if names[1:]:
            more = f", or one of {len(names) - _MAX_LISTED} more" if names[_MAX_LISTED:] else ""
            message = f"{what} could be {' or '.join(map(repr, names[:_MAX_LISTED]))}{more}"
            raise file_refusal("ARM509", message, self.path, hint)
        return names[0]

    def holds(self, path: str) -> bool:
        return self.parts_of(path) is not None

    def parts_of(self, path: str) -> tuple[str, ...] | None:
        """The way from the folder to where `path` really is. None if that is outside."""
        from pathlib import PurePath  # Slow to import, and `check` seldom gets here.

        real, root = PurePath(os.path.realpath(path)), os.path.realpath(self.path)
        return real.relative_to(root).parts if real.is_relative_to(root) else None

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with open(os.path.join(self.path, name), "rb") as file:
                yield file
        except OSError as error:
            raise file_refusal("ARM001", f"cannot read it: {error.strerror}", self.place_of(name)) from None

    def input(self, name: str) -> Input:
        source = Input(os.path.join(self.path, name))
        source.name = self.place_of(name)
        return source

    def size_of(self, name: str) -> int:
        with self.open(name) as file:
            return os.fstat(file.fileno()).st_size

    def _uppermost_templates(self) -> list[str]:
        homes = {posixpath.dirname(name) + "/" for name in self.names if not re.search(_OF_OTHERS, name)}
        found = {home: names for home in sorted(homes) if (names := usual_templates(self, home))}
        below_another = {home for home in found for other in found if home != other and home.startswith(other)}
        return [name for home, names in found.items() if home not in below_another for name in names]

    @cached_property
    def _listing(self) -> tuple[list[str], list[str]]:
        root, entries = os.path.realpath(self.path), count(1)
        names, stray_links = [], []
        pending = [("", root, frozenset([root]))]
        while pending:
            prefix, directory, ancestors = pending.pop()
            for entry in self._visible_in(directory, prefix):
                if next(entries) > MAX_ENTRIES:
                    raise file_refusal("ARM005", f"the folder has more than {MAX_ENTRIES:,} entries", self.path)
                if entry.is_symlink() and not self._is_visible(os.path.realpath(entry), ancestors):
                    stray_links.append(prefix + entry.name)
                elif entry.is_dir():
                    real = os.path.realpath(entry)
                    pending.append((f"{prefix}{entry.name}/", real, ancestors | {real}))
                elif entry.is_file():
                    names.append(prefix + entry.name)
        return sorted(names), sorted(stray_links)

    def _visible_in(self, directory: str, name: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(directory) as entries:
                return [entry for entry in entries if not entry.name.startswith(".")]
        except OSError as error:
            hint = "name the offer's folder; unzip a package first" if isinstance(error, NotADirectoryError) else ""
            raise file_refusal(
                "ARM001", f"cannot read the folder: {error.strerror}", self.place_of(name), hint
            ) from None

    def _is_visible(self, target: str, ancestors: frozenset[str]) -> bool:
        if target in ancestors or (parts := self.parts_of(target)) is None or not os.path.exists(target):
            return False
        return not any(part.startswith(".") for part in parts)
