"""What the user names as a template: JSON data, a file, or an offer's folder or zip."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeAlias

from armnorm.diagnostics import Diagnostic, Refusal, as_written
from armnorm.evaluation.blueprints import Program
from armnorm.evaluation.errors import Stop
from armnorm.reading.files import Input
from armnorm.reading.offers import is_offer, open_offer
from armnorm.reading.source import private_copy
from armnorm.template.documents import require_template

Given: TypeAlias = Mapping[str, Any] | str | os.PathLike[str]


class Source:
    """`main` is the root template's name in an offer, and `input` its file. JSON data has neither."""

    def __init__(self, given: Given) -> None:
        path = os.fspath(given) if isinstance(given, str | os.PathLike) else None
        self.offer = open_offer(path) if path and is_offer(path) else None
        self.main = self.offer.main() if self.offer else ""
        self._home = self.main.removesuffix(posixpath.basename(self.main))
        self.input = self.offer.input(self.main) if self.offer else None if path is None else Input(path)
        document = self.input.load() if self.input else private_copy(given)
        self._linked: dict[str, tuple[Input, Any]] = {}
        with self.placing_refusals():
            self.document = require_template(document)

    def program(self, *, follows_links: bool = True) -> Program:
        with self.placing_refusals():
            if self.offer and follows_links:
                return Program(self.document, self.read_file, self.other_json_files)
            return Program(self.document)

    @property
    def other_json_files(self) -> list[str]:
        names = (name for name in (self.offer.names if self.offer else ()) if name != self.main)
        return [self.packed_name(name) for name in names if name.lower().endswith(".json")]

    def packed_name(self, name: str) -> str:
        """The main template's folder becomes the top of the package. Files outside it keep their paths."""
        return name.removeprefix(self._home)

    def find(self, packed_name: str) -> str | None:
        """The file of the offer that a link leads to."""
        return (self.offer.find(self._home + packed_name) or self.offer.find(packed_name)) if self.offer else None

    def read_file(self, name: str) -> Any:
        """The JSON in a file of the package, or None if there is no such file."""
        if not self.offer or (found := self.find(name)) is None:
            return None
        self._linked[name] = (file := self.offer.input(found)), file.load()
        return self._linked[name][1]

    def placed(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        return self.input.placed(diagnostics) if self.input else list(diagnostics)

    def placing_refusals(self) -> AbstractContextManager[None]:
        return self.input.placing_refusals() if self.input else nullcontext()

    @contextmanager
    def refusing_stops(self) -> Iterator[None]:
        """Points into the linked file, if that is where the evaluation ended."""
        try:
            yield
        except Stop as stop:
            file, document = self._linked[stop.file] if stop.file else (self, self.document)
            raise Refusal(file.placed([as_written(document, stop.as_diagnostic())])) from None


def programs_of(first: Source, second: Source) -> tuple[Program, Program]:
    """A link is followed on both sides or on neither, or the two could not be compared."""
    are_offers = bool(first.offer and second.offer)
    return first.program(follows_links=are_offers), second.program(follows_links=are_offers)
