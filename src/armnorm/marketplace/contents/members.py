"""The files inside a zip, a tar or a gzip file."""

import gzip
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO
from zipfile import BadZipFile, ZipFile

MAX_MEMBER_BYTES = 16 * 2**20
UNREADABLE = (BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError)

_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"


def is_archive(start: bytes) -> bool:
    return start.startswith((_ZIP, _GZIP)) or start[257:262] == b"ustar"


def members_of(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Each name, with as much of the start of its file as can be read."""
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    with suppress(*UNREADABLE):
        if start == _ZIP:
            yield from _in_zip(file)
        elif tarfile.is_tarfile(file):
            yield from _in_tar(file)
        elif start.startswith(_GZIP):
            file.seek(0)
            yield "", gzip.GzipFile(fileobj=file).read(MAX_MEMBER_BYTES)


def _in_zip(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    with ZipFile(file) as archive:
        for entry in archive.infolist():
            data = b""
            with suppress(*UNREADABLE), archive.open(entry) as member:
                data = member.read(MAX_MEMBER_BYTES)
            if not (name := entry.filename.replace("\\", "/")).endswith("/"):  # Windows PowerShell writes backslashes.
                yield name, data


def _in_tar(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=file) as archive:
        for entry in archive:
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name, member.read(MAX_MEMBER_BYTES)
