"""An offer's folder or zip, as named files. A file is read only when it is asked for."""

import os
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from armnorm.diagnostics import Refusal
from armnorm.reading.files import Input, file_refusal, readable

MAIN, UI, VIEW = "mainTemplate.json", "createUiDefinition.json", "viewDefinition.json"
MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_UNPACKED_JSON_BYTES = 256 * 2**20  # These are the files that get parsed.


def is_offer(path: str) -> bool:
    return os.path.isdir(path) or path.lower().endswith(".zip")


def open_offer(path: str) -> "Offer":
    return Folder(path) if os.path.isdir(path) else Zip(path)


def usual_templates(offer: "Offer", folder: str = "") -> list[str]:
    """What could be the main template. A `mainTemplate` outranks the other names, and JSON its own Bicep source."""
    paths = [posixpath.join(folder, stem) for stem in ("mainTemplate", "main", "azuredeploy")]
    best, *others = (offer.find(f"{path}.json") or offer.find(f"{path}.bicep") for path in paths)
    return [best] if best else [name for name in others if name]


def unpacks_outside(name: str) -> bool:
    """On any system: Windows reads `\\` and `C:`, and drops the spaces that end a part."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or any(part.rstrip(" ") == ".." for part in path.parts)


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
        """The main template."""
        if not (found := usual_templates(self)):
            message = "there is no mainTemplate, main or azuredeploy here, as .json or .bicep"
            hint = "name the folder that holds the template, or the file; in a zip it has to be at the top"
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

    def holds(self, path: str) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.path))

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

    @cached_property
    def _listing(self) -> tuple[list[str], list[str]]:
        root, entries = Path(os.path.realpath(self.path)), count(1)
        names, stray_links = [], []
        pending = [("", root, frozenset([root]))]
        while pending:
            prefix, directory, ancestors = pending.pop()
            for entry in self._visible_in(directory, prefix):
                if next(entries) > MAX_ENTRIES:
                    raise file_refusal("ARM005", f"the folder has more than {MAX_ENTRIES:,} entries", self.path)
                if entry.is_symlink() and not _is_visible(Path(os.path.realpath(entry)), root, ancestors):
                    stray_links.append(prefix + entry.name)
                elif entry.is_dir():
                    real = Path(os.path.realpath(entry))
                    pending.append((f"{prefix}{entry.name}/", real, ancestors | {real}))
                elif entry.is_file():
                    names.append(prefix + entry.name)
        return sorted(names), sorted(stray_links)

    def _visible_in(self, directory: Path, name: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(directory) as entries:
                return [entry for entry in entries if not entry.name.startswith(".")]
        except OSError as error:
            hint = "name the offer's folder; unzip a package first" if isinstance(error, NotADirectoryError) else ""
            raise file_refusal(
                "ARM001", f"cannot read the folder: {error.strerror}", self.place_of(name), hint
            ) from None


def _is_visible(target: Path, root: Path, ancestors: frozenset[Path]) -> bool:
    if target in ancestors or not target.is_relative_to(root) or not os.path.exists(target):
        return False
    return not any(part.startswith(".") for part in target.relative_to(root).parts)


class Zip(Offer):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        with _reading_zip(path):
            self._archive = ZipFile(path)
        self._entries: dict[str, ZipInfo] = {}
        for entry in self._archive.infolist():
            self._add(entry)
        self._require_bounded_size()

    @property
    def names(self) -> list[str]:
        return sorted(self._entries)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self._entries:
            raise file_refusal("ARM001", "the zip has no such file", self.place_of(name))
        if self._entries[name].flag_bits & 1:
            raise file_refusal("ARM001", "it is encrypted", self.place_of(name), "zip it without a password")
        with _reading_zip(self.place_of(name)), self._archive.open(self._entries[name]) as file:
            yield file

    def input(self, name: str) -> Input:
        def read(most: int) -> bytes:
            if source.is_bicep:
                raise file_refusal("ARM001", "Bicep cannot be compiled inside a zip", source.name, "unzip it")
            with self.open(name) as file:
                return file.read(most)

        source = Input(self.place_of(name), read)
        return source

    def size_of(self, name: str) -> int:
        return self._entries[name].file_size

    def _add(self, entry: ZipInfo) -> None:
        if unpacks_outside(entry.filename):
            raise file_refusal("ARM510", f"'{entry.filename}' would unpack outside the offer's folder", self.path)
        name = entry.filename.replace("\\", "/").removeprefix("./")  # Windows PowerShell writes backslashes.
        if not name or name.endswith("/"):
            return
        if self._entries.setdefault(name, entry) is not entry:
            raise file_refusal("ARM505", f"the zip holds '{name}' twice", self.path)
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Python unpacks the others without a bound.
            raise file_refusal("ARM001", f"'{name}' is not compressed with deflate", self.path, "zip it again")

    def _require_bounded_size(self) -> None:
        """Reading stops at the size that an entry declares, so these can be trusted."""
        if len(self._entries) > MAX_ENTRIES:
            raise file_refusal("ARM005", f"the zip has more than {MAX_ENTRIES:,} files", self.path)
        for what, ending, most in (("files", "", MAX_UNPACKED_BYTES), ("JSON files", ".json", MAX_UNPACKED_JSON_BYTES)):
            if sum(entry.file_size for name, entry in self._entries.items() if name.lower().endswith(ending)) > most:
                raise file_refusal("ARM005", f"the zip's {what} unpack to more than {most // 2**20:,} MB", self.path)


@contextmanager
def _reading_zip(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except OSError as error:
        raise file_refusal("ARM001", f"cannot read it: {error.strerror}", place) from None
    except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error):
        raise file_refusal("ARM001", "the zip is damaged, or is no zip", place, "zip the offer again") from None
