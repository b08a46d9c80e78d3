"""Writes the zip, a piece at a time, where it harms nothing and under names that unpack safely."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import IO, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

from armnorm.diagnostics import Diagnostic
from armnorm.marketplace.contents import private
from armnorm.reading.files import file_diagnostic, file_refusal, readable, replacing
from armnorm.reading.offers import Folder
from armnorm.reading.zips import MARKETPLACE_BYTES, unpacks_outside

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


def require_fit_output(output: str) -> None:
    if output == "-":
        raise file_refusal("ARM006", "the package cannot go to standard output", "<stdout>", "name a .zip file")
    if os.path.isdir(output) or not os.path.basename(output):
        raise file_refusal("ARM006", "this is a folder", output, "name a .zip file")
    if output.lower().endswith((".json", ".bicep")):  # The next run would take it for the template.
        raise file_refusal("ARM006", "the package is a zip, not a template", output, "name a .zip file")
    if os.path.isfile(output) and not all(each.lower().endswith(".zip") for each in (output, os.path.realpath(output))):
        raise file_refusal("ARM006", "the package would replace another kind of file", output, "name a .zip file")


def require_no_file_of_the_offer(output: str, folder: Folder, sources: set[str]) -> None:
    """Inside the folder, the only zip that may be replaced is an earlier package that does not ship."""
    if not os.path.isfile(output):
        return
    is_at_stake = any(os.path.samefile(output, os.path.join(folder.path, name)) for name in sources)
    if is_at_stake or (folder.holds(output) and is_zipfile(output) and not private.is_package(output)):
        raise file_refusal("ARM006", "the package would replace a file of the offer", output, "name another file")


def unfit_names(folder: Folder, names: list[str]) -> Iterator[Diagnostic]:
    spellings: dict[str, str] = {}
    for name in names:
        if unpacks_outside(name):
            yield file_diagnostic("ARM510", "this name would unpack outside the folder", folder.place_of(name))
        elif "\\" in name or readable(name) != name or not name.isprintable():
            message = "this name has a backslash or an unprintable character, and would unpack as another"
            yield file_diagnostic("ARM510", message, folder.place_of(name))
        elif (other := spellings.setdefault(name.lower(), name)) != name:
            yield file_diagnostic("ARM505", f"{other} differs from this only in letter case", folder.place_of(name))


def _pieces(content: Content) -> Iterator[bytes]:
    if isinstance(content, bytes):
        yield content
    else:
        with content() as file:
            yield from iter(partial(file.read, 2**20), b"")
