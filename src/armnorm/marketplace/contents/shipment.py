"""The files that ship as they are, with those that the scripts among them mention."""

import posixpath
from collections.abc import Container, Iterable, Iterator

from armnorm.diagnostics import Diagnostic
from armnorm.marketplace.contents.candidates import Candidates
from armnorm.marketplace.contents.members import is_archive
from armnorm.marketplace.contents.scripts import (
    MAX_SCRIPT_BYTES,
    decoded,
    hidden_paths_in,
    is_script,
    mentioned_in,
    words_in,
)
from armnorm.reading.files import file_diagnostic


class Shipment:
    """`named` are the files that are used other than through a `templateLink`, whether or not they ship."""

    def __init__(self, candidates: Candidates) -> None:
        self.files: set[str] = set()
        self.named: set[str] = set()
        self._candidates = candidates
        self._unread: list[str] = []
        self._doubts: list[tuple[list[str], str, str]] = []

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.files:
                self.files.add(name)
                self._unread.append(name)

    def read_scripts(self, *, in_archives: bool) -> None:
        """`in_archives` takes in the scripts inside an archive too, as in a DSC zip."""
        candidates = self._candidates
        while self._unread:
            name = self._unread.pop()
            near, place, start = posixpath.dirname(name), candidates.place_of(name), candidates.start_of(name)
            if is_script(name, start):
                self.add_mentioned(decoded(candidates.start_of(name, MAX_SCRIPT_BYTES)), near, place)
            elif in_archives and is_archive(start):
                own, scripts = set(), []
                for member, data in candidates.members_of(name):
                    own.add(posixpath.basename(member))
                    scripts += [decoded(data)] if member.lower().endswith((".ps1", ".sh")) else []
                self.add_mentioned("\n".join(scripts), near, place, own)

    def add_mentioned(self, script: str, near: str, place: str, at_hand: Container[str] = ()) -> None:
        """The script runs from the folder `near`, stands in the file `place`, and has the files `at_hand` already."""
        candidates, words = self._candidates, words_in(script)
        for names in mentioned_in(words, candidates.index, near):
            names = [name for name in names if posixpath.basename(name) not in at_hand]
            self.named.update(names)
            names = [name for name in names if not candidates.is_excluded(name) and not candidates.is_chosen(name)]
            if not names or not self.files.isdisjoint(names):
                continue
            if names[1:]:
                self._doubts.append((names, f"a file that could be '{names[0]}' or '{names[1]}'", place))
            elif candidates.is_source(name := names[0]):
                self._doubts.append((names, f"'{name}', which is Bicep source", place))
            elif candidates.may_ship(name):
                self.add(names)
            else:
                self._doubts.append((names, f"'{name}', which is {candidates.private_kind(name)}", place))
        for name in filter(candidates.is_unlisted, hidden_paths_in(words, near)):
            self._doubts.append(([name], f"'{name}', which is hidden", place))

    def warnings(self) -> Iterator[Diagnostic]:
        """To be asked last, since something else may have made the file ship."""
        for names, what, place in self._doubts:
            if self.files.isdisjoint(names):
                name = "FILE" if names[1:] else names[0]
                hint = f"if customers may have it, add --include {name}; if not, add --exclude {name}"
                yield file_diagnostic("ARM513", f"this mentions {what} and is left out", place, hint)
