"""An offer's zip, and the names that are safe in one."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from armnorm.diagnostics import Refusal
from armnorm.reading.files import Input, file_refusal
from armnorm.reading.offers import MAX_ENTRIES, MAX_UNPACKED_BYTES, Offer

MAX_UNPACKED_JSON_BYTES = 256 * 2**20  # These are the files that get parsed.
MARKETPLACE_BYTES = 2**30


def unpacks_outside(name: str) -> bool:
    """On any system: Windows reads `\\` and `C:`, and drops the spaces that end a part."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or any(part.rstrip(" ") == ".." for part in path.parts)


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
