"""Writes the zip, a piece at a time."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import IO, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from armnorm.reading.files import file_refusal, replacing

MARKETPLACE_BYTES = 2**30
SERVICE_CATALOG_BYTES = 120 * 2**20

Content: TypeAlias = bytes | Callable[[], AbstractContextManager[IO[bytes]]]


def write_zip(output: str, contents: Mapping[str, Content], *, service_catalog: bool) -> int:
    """Returns its size. No time, owner or mode gets in, so the same input gives the same bytes."""
    most, taker = (
        (SERVICE_CATALOG_BYTES, "the service catalog") if service_catalog else (MARKETPLACE_BYTES, "Partner Center")
    )

    def size_of(stream: IO[bytes] | None) -> int:
        if (size := stream.tell() if stream else 0) > most:
            message = f"the package is larger than {most // 2**20:,} MB, the most that {taker} takes"
            raise file_refusal("ARM005", message, output, "download the large files at deployment time instead")
        return size

    with suppress(OSError):  # Writing the file reports it.
        os.makedirs(os.path.dirname(output), exist_ok=True)
    with replacing(output) as file:
        with ZipFile(file, "w") as archive:
            stream = archive.fp  # It counts what is written to a pipe too.
            for name in sorted(contents):
                entry = ZipInfo(name)
                entry.create_system, entry.external_attr, entry.compress_type = 3, 0o100644 << 16, ZIP_DEFLATED
                with archive.open(entry, "w") as member:
                    for piece in _pieces(contents[name]):
                        member.write(piece)
                        size_of(stream)
        return size_of(stream)


def _pieces(content: Content) -> Iterator[bytes]:
    if isinstance(content, bytes):
        yield content
    else:
        with content() as file:
            yield from iter(partial(file.read, 2**20), b"")
