"""The files that could go into the package, under the names that they would have there."""

import os
import posixpath
from collections.abc import Container, Iterable, Iterator, Sequence

from armnorm.diagnostics import Diagnostic, diagnostic
from armnorm.marketplace.contents import private
from armnorm.marketplace.contents.file_index import FileIndex
from armnorm.marketplace.contents.globs import Glob
from armnorm.marketplace.contents.members import members_of
from armnorm.marketplace.contents.values import HOLE
from armnorm.reading.files import Input, file_diagnostic, file_refusal
from armnorm.reading.offers import MAIN, UI, VIEW, Folder, Offer
from armnorm.reading.zips import MARKETPLACE_BYTES, unpacks_outside


class Candidates:
    """The main template's folder becomes the top of the package. Files outside it keep their paths.

    `main` and `ui` are the files that ship under the fixed names, if they are in the offer.
    """

    def __init__(
        self, offer: Offer, main: str | None, ui: str | None, include: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._offer, self._home = offer, _folder_of(main)
        self._taken = {name for name in (main, ui) if name}
        self._include, self._exclude = ([Glob(each, offer.path) for each in globs] for globs in (include, exclude))
        self._kinds: dict[str, str | None] = {}
        asked_for = (start + glob.path for glob in self._include for start in ("", self._home))
        names = [*offer.names, *filter(self._is_hidden_file, asked_for)]
        self.origins = {name: name for name in names if not name.startswith(self._home)}
        self.origins |= {name.removeprefix(self._home): name for name in names if name.startswith(self._home)}
        self._settle_fixed_names()
        if VIEW not in self.origins and (beside_the_ui := offer.find(_folder_of(ui) + VIEW)):
            self.origins = {name: each for name, each in self.origins.items() if each != beside_the_ui}
            self.origins[VIEW] = beside_the_ui
        self.index = FileIndex(self.origins)
        self.included = [name for glob in self._include for name in self._included_by(glob)]
        for glob in self._exclude:
            if not any(map(glob.excludes, [*names, *self.origins])) and "/." not in f"/{glob.path}":
                message = f"--exclude '{glob.written}' matches no file"
                self.diagnostics.append(file_diagnostic("ARM518", message, offer.path))

    def origins_of(self, names: Iterable[str]) -> set[str]:
        """With those of the template and the UI definition."""
        return self._taken | {self.origins[name] for name in names if name != MAIN}

    def place_of(self, name: str) -> str:
        return self._offer.place_of(self.origins[name])

    def input(self, name: str) -> Input:
        return self._offer.input(self.origins[name])

    def start_of(self, name: str, most: int = 4096) -> bytes:
        with self._offer.open(self.origins[name]) as file:
            return file.read(most)

    def members_of(self, name: str) -> Iterator[tuple[str, bytes]]:
        with self._offer.open(self.origins[name]) as file:
            yield from members_of(file)

    def is_excluded(self, name: str) -> bool:
        return any(glob.excludes(name) or glob.excludes(self.origins[name]) for glob in self._exclude)

    def is_unlisted(self, name: str) -> bool:
        """A hidden file of the folder that no option speaks of."""
        origin = self._home + name
        is_excluded = any(glob.excludes(name) or glob.excludes(origin) for glob in self._exclude)
        return name not in self.origins and not is_excluded and self._is_hidden_file(origin)

    def is_chosen(self, name: str) -> bool:
        """As the template or the UI definition."""
        return self.origins[name] in self._taken

    def is_source(self, name: str) -> bool:
        return name.lower().endswith((".bicep", "bicepconfig.json")) or self.is_chosen(name)

    def may_ship(self, name: str, also: Container[str] = ()) -> bool:
        """`also` are private kinds that are wanted here."""
        if self.is_excluded(name):
            return False
        if self._offer.size_of(self.origins[name]) > MARKETPLACE_BYTES:
            message = f"the file is larger than {MARKETPLACE_BYTES // 2**30} GB, the most that Partner Center takes"
            raise file_refusal("ARM005", message, self.place_of(name), "download it at deployment time instead")
        return self.is_named_outright(name) or (kind := self.private_kind(name)) is None or kind in also

    def is_named_outright(self, name: str) -> bool:
        return any(glob.path in (name, self.origins[name]) for glob in self._include)

    def private_kind(self, name: str) -> str | None:
        if name not in self._kinds:
            origin = self.origins[name]
            kind = private.kind_by_name(origin) or private.kind_by_name(self._real_name(name))
            if kind in (None, private.PARAMETERS):
                with self._offer.open(origin) as file:
                    kind = private.kind_by_content(file) or kind
            self._kinds[name] = kind
        return self._kinds[name]

    def reason_left_out(self, origin: str) -> str:
        """Without reading the file, if that has not happened yet. Empty if nothing names it."""
        name = origin.removeprefix(self._home)
        if name in self.origins and self.is_excluded(name):
            return "excluded"
        return (
            self._kinds.get(name)
            or private.kind_by_name(origin)
            or ("Bicep source" if origin.endswith(".bicep") else "")
        )

    def why_not_shipped(self, name: str) -> Diagnostic:
        """For a name that a template needs."""
        shown = name.replace(HOLE, "*")
        if unpacks_outside(name):
            return diagnostic("ARM510", f"'{shown}' is outside the package", hint="move it below the main template")
        if name in self.displaced:
            message = f"the deployment needs '{self.displaced[name]}', and another file is packed under that name"
            return diagnostic("ARM505", message, hint="rename it")
        for match in self.index.matching(name):
            if self.is_excluded(match):
                return diagnostic("ARM511", f"the deployment needs '{match}', and --exclude leaves it out")
            if kind := self.private_kind(match):
                hint = f"if every customer may have it, add --include {match}"
                return diagnostic("ARM514", f"the deployment needs '{match}', which is {kind}", hint=hint)
        message, hint = f"the package has no '{shown}'", "add the file, or correct the name"
        if other := self.index.in_other_case(name):
            hint = f"the folder has '{other}', and letter case counts in a URL"
        elif posixpath.splitext(name)[0] + ".bicep" in self.origins:
            hint = "compile its Bicep source, or make that a `module`"
        elif HOLE not in name and self._is_hidden_file(self._home + name):
            hint = f"it is hidden; if every customer may have it, add --include {self._home}{name}"
        elif HOLE not in name and os.path.exists(self._offer.place_of(self._home + name)):
            hint = "a link leads out of the folder there; copy the file in"
        elif HOLE not in name and (elsewhere := self.index.ending_in(name, "")):
            hint = f"there is '{self.origins[elsewhere[0]]}'; a name starts at the template's folder, or at the offer's"
        return diagnostic("ARM501", message, hint=hint)

    def _real_name(self, name: str) -> str:
        """A link must not pass a file off under another name."""
        real = os.path.relpath(os.path.realpath(self.place_of(name)), os.path.realpath(self._offer.path))
        return real.replace(os.sep, "/")

    def _is_hidden_file(self, name: str) -> bool:
        if "/." not in f"/{name}" or unpacks_outside(name) or not os.path.isfile(path := self._offer.place_of(name)):
            return False
        return isinstance(self._offer, Folder) and self._offer.holds(path)

    def _settle_fixed_names(self) -> None:
        """The template and the UI definition are chosen elsewhere, and no other file may take their names."""
        fixed = [name for name in self.origins if name.lower() in (MAIN.lower(), UI.lower(), VIEW.lower())]
        origins = {name: self.origins.pop(name) for name in fixed}
        self.displaced = {name: origins[name] for name in (MAIN, UI) if origins.get(name) not in (None, *self._taken)}
        for origin in (origin for name, origin in origins.items() if name.lower() == VIEW.lower()):
            if self.origins.setdefault(VIEW, origin) != origin:
                message = f"another file is packed as {VIEW} too"
                self.diagnostics.append(file_diagnostic("ARM505", message, self._offer.place_of(origin)))

    def _included_by(self, glob: Glob) -> list[str]:
        names = [name for name, origin in self.origins.items() if glob.includes(name) or glob.includes(origin)]
        if "bicep" not in glob.path.lower():  # A folder or `**` is not meant to publish the offer's own source.
            names = [name for name in names if not self.is_source(name) or self.is_named_outright(name)]
        if not names and not any(map(glob.includes, self._offer.names)):
            code = "ARM513" if glob.has_wildcard else "ARM501"
            message, hint = f"--include '{glob.written}' matches no file", "give a path from the offer's folder"
            self.diagnostics.append(file_diagnostic(code, message, self._offer.path, hint))
        return names


def _folder_of(name: str | None) -> str:
    """With its closing slash."""
    return name[: name.rfind("/") + 1] if name else ""
