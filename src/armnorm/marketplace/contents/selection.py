"""Chooses the files of the package, by following what the template names."""

import posixpath
from collections.abc import Iterable
from typing import Any, NamedTuple

from armnorm.diagnostics import Diagnostic, Path, Problem, Refusal, as_written, diagnostic
from armnorm.marketplace.contents import private
from armnorm.marketplace.contents.built_ins import literal
from armnorm.marketplace.contents.candidates import Candidates
from armnorm.marketplace.contents.file_index import has_extension, is_all_computed
from armnorm.marketplace.contents.namings import Naming, Role, follow_namings
from armnorm.marketplace.contents.scripts import (
    decoded,
)
from armnorm.marketplace.contents.secrets import decoded_runs
from armnorm.marketplace.contents.shipment import Shipment
from armnorm.marketplace.contents.urls import names_in, without_urls
from armnorm.marketplace.contents.values import HOLE, ROOT, Doubt, texts_within
from armnorm.reading.files import Input
from armnorm.reading.offers import MAIN, UI, VIEW
from armnorm.template.documents import require_template
from armnorm.template.structure import deployment_properties, lower_keys

_USE_A_MODULE = "make it a `module`, or link to its compiled JSON"


class Loaded(NamedTuple):
    source: Input
    document: Any


class Link(NamedTuple):
    """The templates that a `templateLink` may lead to, and whether it may lead out of the package instead."""

    targets: frozenset[str] = frozenset()
    may_leave: bool = False
    deployment: Any = None  # its name, as written
    written: Any = None


class Selection:
    """All names are those in the package. `files` ship as they are, unless they are `templates` too.

    `named` are the files that are used other than through a `templateLink`.
    """

    def __init__(self, candidates: Candidates, main: Loaded, ui: Any) -> None:
        self.templates = {MAIN: main}
        self._shipment = Shipment(candidates)
        self.files, self.named = self._shipment.files, self._shipment.named
        self.links: dict[str, dict[Path, Link]] = {}
        self.diagnostics: list[Diagnostic] = []
        self._candidates, self._index, self._ui = candidates, candidates.index, ui
        self._loaded: dict[str, Loaded | Refusal] = {}
        self._reported: set[tuple[str, str]] = set()
        self._folders: dict[str, Naming] = {}
        self._used: set[str] = set()
        self._passing: list[Naming] = []
        try:
            follow_namings(MAIN, main.document, self._follow)
            for naming in self._passing:
                self._take_unused(naming)
        except Problem as problem:
            raise Refusal(main.source.placed([problem.at(())])) from None
        self._shipment.add(filter(candidates.may_ship, [*self._index.matching(VIEW), *candidates.included]))
        if VIEW in self._index.names and VIEW not in self.files and not candidates.is_excluded(VIEW):
            self.diagnostics += candidates.input(VIEW).placed([candidates.why_not_shipped(VIEW)])
        self._shipment.read_scripts(in_archives=bool(self._folders))  # Without a folder's URL, one downloads nothing.
        self.diagnostics += self._shipment.warnings()
        self._report_empty_folders()

    def _follow(self, naming: Naming) -> dict[str, Any]:
        if naming.role == "passing":
            self._passing.append(naming)
            return {}
        return self._take(names_in(naming.texts), naming)

    def _take_unused(self, naming: Naming) -> None:
        """A whole name in a parameter or a variable counts, even if it could not be followed to its use."""
        names = {name.rstrip(HOLE): doubt for name, doubt in names_in(naming.texts).items()}
        self._take(
            {name: doubt for name, doubt in names.items() if has_extension(name) and name not in self._used}, naming
        )

    def _take(self, names: dict[str, Doubt], naming: Naming) -> dict[str, Any]:
        self._used.update(name.rstrip(HOLE) for name in names)
        taken = {name: self._taken(name, naming) for name in names if not _says_too_little(name, names)}
        found = [file for files in taken.values() for file in files]
        if computed := [name for name in names if name not in taken]:
            found += self._chosen_in_ui(naming.role)
            if not found and naming.role == "template":
                found = self._taken(computed[0], naming)
        for name, files in taken.items():
            if not files and (HOLE not in name or not found):
                self._report_unshipped(name, names[name], naming, is_alone=not found)
        if naming.role == "artifact" and ((computed and not found) or any(map(self._is_folder, taken))):
            self._hand_over([name for name in taken if self._is_folder(name)], naming)
        if computed and not found and not self._candidates.included:
            self._report(naming, diagnostic("ARM512", "the whole name of this file of the package is computed"))
        if naming.role == "template":
            return self._link(naming, found)
        self._shipment.add(found)
        self.named.update(found if naming.role != "passing" else ())
        return {}

    def _taken(self, name: str, naming: Naming) -> list[str]:
        """The files that `name` can stand for, and that may ship for this use."""
        if name == MAIN and name not in self._candidates.displaced:
            return [MAIN] if naming.role == "template" else []
        matches = self._index.matching(name)
        is_spelled_out = matches == [name.rstrip(HOLE)]
        return [each for each in matches if self._fits(each, naming.role, is_spelled_out=is_spelled_out)]

    def _fits(self, name: str, role: Role, *, is_spelled_out: bool) -> bool:
        candidates = self._candidates
        if candidates.is_excluded(name):
            return False
        if role == "template":
            # Terraform's state has `resources` too.
            return candidates.private_kind(name) != private.STATE if is_spelled_out else self._is_template(name)
        if is_spelled_out:
            return candidates.may_ship(name, also=(private.PARAMETERS, private.PACKAGE))
        if role == "parameters":
            return candidates.private_kind(name) == private.PARAMETERS
        return not candidates.is_source(name) and candidates.may_ship(name)

    def _chosen_in_ui(self, role: Role) -> list[str]:
        texts = {each.pattern for each in texts_within(literal(self._ui)) if has_extension(each.pattern)}
        names = (name for each in sorted(texts) for name in self._index.ending_in(each, ""))
        return [name for name in names if self._fits(name, role, is_spelled_out=False)]

    def _link(self, naming: Naming, names: list[str]) -> dict[str, Any]:
        links = self.links.setdefault(naming.file, {})
        known = links.get(naming.keys, Link())
        is_lost = not names and all(each.doubt == Doubt.GUESS for each in naming.texts)
        may_leave = known.may_leave or is_lost or any(ROOT not in each.pattern for each in naming.texts)
        resource = naming.resource or {}
        written = deployment_properties(resource).get("templateLink")
        links[naming.keys] = Link(known.targets.union(names), may_leave, resource.get("name"), written)
        for name in names:
            if name not in self.templates:
                if isinstance(loaded := self._load(name), Refusal):
                    self.diagnostics += loaded.diagnostics
                else:
                    self.templates[name] = loaded
        return {name: self.templates[name].document for name in names if name in self.templates}

    def _load(self, name: str) -> Loaded | Refusal:
        if name not in self._loaded:
            source = self._candidates.input(name)
            try:
                with source.placing_refusals():
                    if source.is_bicep:
                        raise Refusal([diagnostic("ARM003", "ARM cannot deploy a link to Bicep", hint=_USE_A_MODULE)])
                    require_template(document := source.load())
                self._loaded[name] = Loaded(source, document)
            except Refusal as refusal:
                self._loaded[name] = refusal
        return self._loaded[name]

    def _is_template(self, name: str) -> bool:
        """By its `$schema`. One that is damaged counts too, so that it is reported."""
        if self._candidates.is_source(name) or not name.lower().endswith((".json", ".jsonc", ".template")):
            return False
        if isinstance(loaded := self._load(name), Refusal):
            return "deploymenttemplate.json" in decoded(self._candidates.start_of(name)).lower()
        return "deploymenttemplate.json" in str(lower_keys(loaded.document).get("$schema")).lower()

    def _is_folder(self, name: str) -> bool:
        return self._index.is_folder(name.removesuffix("/")) or (HOLE in name and name.endswith("/"))

    def _hand_over(self, folders: list[str], naming: Naming) -> None:
        """A resource that is given a folder's URL finds its files by the names in its other texts."""
        self._folders |= {folder: naming for folder in folders if HOLE not in folder}
        beside = without_urls(naming.texts)
        beside = "\n".join([beside, *map(decoded, decoded_runs(beside.encode(errors="replace")))])
        for near in folders or [""]:
            self._shipment.add_mentioned(beside, near.removesuffix("/"), self.templates[naming.file].source.name)

    def _report_unshipped(self, name: str, doubt: Doubt, naming: Naming, *, is_alone: bool) -> None:
        is_link = naming.role in ("template", "parameters")
        is_there = name.rstrip(HOLE) in (MAIN, UI) and name not in self._candidates.displaced
        if not is_link and (is_there or self._is_folder(name)):
            return
        if doubt == Doubt.GUESS and not self._index.matching(name):
            return
        if any(each.startswith(f"{name} ") for each in self._index.matching(f"{name} {HOLE}")):
            return  # The rest of the name came after a space.
        found = self._candidates.why_not_shipped(name)
        if found.code == "ARM501" and doubt == Doubt.GUARDED_CHOICE and not is_alone:
            found = diagnostic("ARM513", f"{found.message}, which some parameter values may ask for", hint=found.hint)
        self._report(naming, found)

    def _report_empty_folders(self) -> None:
        for folder, naming in self._folders.items():
            if folder and not _any_below(folder, [*self.files, *self.templates]):
                message = f"this names the folder '{folder}', and nothing names a file in it"
                self._report(naming, diagnostic("ARM513", message))

    def _report(self, naming: Naming, found: Diagnostic) -> None:
        """A name passes through several places, and the first is where it is used."""
        if (found.code, found.message) not in self._reported:
            self._reported.add((found.code, found.message))
            source, document = self.templates[naming.file]
            self.diagnostics += source.placed([as_written(document, found._replace(keys=naming.keys))])


def _says_too_little(name: str, names: dict[str, Doubt]) -> bool:
    """A folder that is only one parameter's default, and a file that is another's, do not name the whole folder."""
    is_any_file = posixpath.basename(name) == HOLE and names[name] >= Doubt.GUARDED_CHOICE
    return is_all_computed(name) or (is_any_file and any(HOLE not in other for other in names))


def _any_below(folder: str, names: Iterable[str]) -> bool:
    return any(name.startswith(folder.removesuffix("/") + "/") for name in names)
