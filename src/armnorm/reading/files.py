"""Reading what the user names, and writing so that a failure loses nothing."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

from armnorm.diagnostics import Diagnostic, Refusal, diagnostic
from armnorm.diagnostics.limits import MAX_FILE_BYTES
from armnorm.reading.source import load

_ZIP_SIGNATURE = b"PK\x03\x04"


class Input:
    """A JSON file, standard input (`-`), or the compiled form of a Bicep file.

    `read` gives up to so many bytes of a file that is not on the disk by itself.
    """

    def __init__(self, path: str, read: Callable[[int], bytes] | None = None) -> None:
        self.path = path
        self._read = read or partial(read_bytes, path)
        self.name = "<stdin>" if path == "-" else readable(path)
        self.is_bicep = path.lower().endswith((".bicep", ".bicepparam"))
        self.data = b""

    def read(self) -> bytes:
        """The file's own bytes, cut off just past the limit. Diagnostics can be placed after this."""
        self.data = self._source = self._read(MAX_FILE_BYTES + 1)
        return self.data

    def load(self) -> Any:
        with self.placing_refusals():
            if self.read().startswith(_ZIP_SIGNATURE):
                raise file_refusal("ARM002", "this is a zip file", self.name, "unzip it, and name the template in it")
            if self.is_bicep:
                from armnorm.reading.bicep import compiled

                self.data = compiled(self.path)
            return load(self.data)

    def placed(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Gives each diagnostic this file's name, and a line and a column."""
        if not (found := list(diagnostics)):
            return found
        if not self.data:
            found = [each if each.line else each._replace(line=1, column=1) for each in found]
        elif self.is_bicep:
            from armnorm.reading.bicep_positions import located_in_source

            found = located_in_source(found, self.path, self._source, self.data)
        else:
            from armnorm.reading.positions import located

            found = located(found, self.data)
        return [each if each.file else each._replace(file=self.name) for each in found]

    @contextmanager
    def placing_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise Refusal(self.placed(refusal.diagnostics)) from None


def readable(path: str) -> str:
    """A path as text. Outside a UTF-8 locale, Python keeps its bytes as surrogates, which cannot be printed."""
    return os.fsencode(path).decode(errors="replace")


def file_diagnostic(code: str, message: str, path: str, hint: str = "") -> Diagnostic:
    return diagnostic(code, message, hint=hint)._replace(file=readable(path), line=1, column=1)


def file_refusal(code: str, message: str, path: str, hint: str = "") -> Refusal:
    return Refusal([file_diagnostic(code, message, path, hint)])


def read_bytes(path: str, most: int = -1) -> bytes:
    try:
        if path == "-":
            return sys.stdin.buffer.read(most) if sys.stdin else b""
        with open(path, "rb") as file:
            return file.read(most)
    except OSError as error:
        hint = "name a file, not a folder" if os.path.isdir(path) else ""
        raise file_refusal("ARM001", f"cannot read it: {error.strerror}", path, hint) from None


def write_atomically(path: str, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block succeeds."""
    is_device = os.path.exists(path) and not os.path.isfile(path)  # That or a pipe must not be replaced.
    try:
        with open(path, "wb") if is_device else _draft_of(os.path.realpath(path)) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_refusal("ARM006", f"cannot write it: {error.strerror}", path) from None


@contextmanager
def _draft_of(path: str) -> Iterator[IO[bytes]]:
    draft = os.path.join(os.path.dirname(path), f".armnorm-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError), open(path, "r+b") as old:  # Opening it also proves it may be written.
                os.chmod(draft, os.fstat(old.fileno()).st_mode)
            yield file
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
