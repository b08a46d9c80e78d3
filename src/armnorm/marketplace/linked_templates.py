"""Converts a template and those that it links to, so that each still gets from the others what it got before.

A linked template is converted as a module is, and its callers are told how its interface changed.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from armnorm.analysis.interface import BOX_MARK, Interface
from armnorm.analysis.level import Level
from armnorm.analysis.output_reads import reads_from_afar
from armnorm.conversion.levels import Conversion
from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import refuse_if_needed, render
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.marketplace.borrowed_modules import with_own_modules
from armnorm.marketplace.certification import stumbles_on_comments
from armnorm.marketplace.contents.candidates import Candidates
from armnorm.marketplace.contents.selection import Link, Loaded, Selection
from armnorm.marketplace.leaks import leaks
from armnorm.marketplace.origin import Origin
from armnorm.marketplace.preparing import prepare
from armnorm.marketplace.remedies import IDLE_MODULE
from armnorm.reading.offers import MAIN, UI, Offer
from armnorm.reading.source import dump
from armnorm.template.documents import require_template
from armnorm.template.modules import levels_in
from armnorm.template.structure import Resource, Template, deployment_properties, lower_keys


class Converted(NamedTuple):
    """`templates` and `origins` lack those that were refused."""

    templates: dict[str, bytes]
    diagnostics: list[Diagnostic]
    origins: dict[str, Origin]


@deep_input_allowed()
def converted_templates(offer: Offer, options: Options) -> dict[str, bytes]:
    """The templates that `package` would write, by their names in the offer. Nothing is certified."""
    source = offer.input(main := offer.main())
    with source.placing_refusals():
        require_template(document := source.load())
    ui = (
        offer.input(name).load()
        if (name := offer.find(posixpath.join(posixpath.dirname(main), UI)) or offer.find(UI))
        else None
    )
    selection = Selection(Candidates(offer, main, name), Loaded(source, document), ui)
    templates, diagnostics, _ = convert_all(selection, document, ui, options, compact=False)
    refuse_if_needed(diagnostics, options)
    return {main if name == MAIN else name: data for name, data in templates.items()}


def convert_all(selection: Selection, main: Any, ui: Any, options: Options, *, compact: bool) -> Converted:
    """`main` takes the place of the main template's document. `ui` is None if arm-ttk will not see it."""
    converter = _Converter(selection, main, ui, options._replace(strict=False))
    converter.convert(MAIN)
    templates = {}
    for name, done in converter.done.items():
        source, document = selection.templates[name]
        is_as_written = done.template is document and not compact and not stumbles_on_comments(name, source.data)
        templates[name] = source.data if is_as_written else render(done.template, compact=compact)
    for name, data in with_own_modules(templates, compact=compact).items():
        templates[name] = data
        converter.diagnostics += selection.templates[name].source.placed([IDLE_MODULE.note(("resources",))])
    origins = {name: Origin(done.template, selection.templates[name].document) for name, done in converter.done.items()}
    return Converted(templates, [*converter.diagnostics, *converter.unadapted_readers()], origins)


def leaks_across(selection: Selection, origins: dict[str, Origin], options: Options) -> Iterator[Diagnostic]:
    """A secret is followed into the templates that a link may lead to, and back out of them."""

    def targets(name: str, deployment: Resource) -> list[str]:
        meant = _links_meant(deployment, selection.links.get(name, {}))
        return sorted({target for link in meant.values() for target in link.targets})

    by_file: dict[str, list[Diagnostic]] = {}
    for name, found in leaks(origins, targets, root_only=options.root_only):
        by_file.setdefault(name, []).append(found)
    for name, of_file in by_file.items():
        yield from selection.templates[name].source.placed(of_file)


class _Converter:
    def __init__(self, selection: Selection, main: Any, ui: Any, options: Options) -> None:
        self.done: dict[str, Conversion] = {}
        self.diagnostics: list[Diagnostic] = []
        self._selection, self._main, self._ui, self._options = selection, main, ui, options
        self._started: set[str] = set()
        self._met_unconverted = set(selection.named)

    def convert(self, name: str) -> None:
        """Those that it links to come first."""
        self._started.add(name)
        links = self._selection.links.get(name, {})
        targets = sorted({target for link in links.values() for target in link.targets})
        for target in targets:
            if target in self._selection.templates and target not in self._started:
                self.convert(target)
        self._met_unconverted.update(target for target in targets if target not in self.done)
        try:
            self.done[name] = done = self._for_every_target(name, links)
            # The sizes before and after pruning say nothing about a template that ships as it was.
            found = [each for each in done.diagnostics if done.changed or each.code != "ARM309"]
        except Refusal as refusal:
            found = list(refusal.diagnostics)
        self.diagnostics += self._placed(name, [each for each in found if not _is_settled(each, links)])

    def unadapted_readers(self) -> Iterator[Diagnostic]:
        """Only the template that links to another knows how its interface changed."""
        changed = {name for name, done in self.done.items() if done.interface.is_changed}
        for name in sorted(changed & self._met_unconverted):
            message = "this template's interface has to change, and it is also used as a file, or links to itself"
            yield from self._placed(name, [diagnostic("ARM517", message)])
        if len(self.done) < 2:
            return
        levels = {name: levels_in(self._selection.templates[name].document) for name in self.done}
        of_linked = {output for name in changed for output in self.done[name].interface.changed_outputs}
        of_modules = {name: _outputs_not_kept(levels[name], done) for name, done in self.done.items()}
        message = "this may read a deployment of another file or module, whose output is changed or pruned"
        hint = "have that deployment's parent pass the value on"
        for name in self.done:
            if outputs := of_linked.union(*(names for other, names in of_modules.items() if other != name)):
                reads = (
                    (*path, *keys)
                    for path, level in levels[name]
                    for keys in reads_from_afar(Level.read(level), outputs)
                )
                yield from self._placed(name, [diagnostic("ARM517", message, keys, hint) for keys in reads])

    def _for_every_target(self, name: str, links: dict[Path, Link]) -> Conversion:
        """Where a link can lead to several interfaces, the result has to be the same for each of them."""
        document = self._main if name == MAIN else self._selection.templates[name].document
        open_links: dict[Path, int] = {}

        def converted(turn: int) -> Conversion:
            def interface_of(resource: Resource, _: Template) -> Interface:
                meant = _links_meant(resource, links)
                interfaces = self._interfaces(list(meant.values()))
                if interfaces[1:]:
                    open_links[next(iter(meant))] = len(interfaces)
                return interfaces[turn % len(interfaces)]

            options = self._options._replace(as_module=name != MAIN, links=interface_of if links else None)
            return prepare(document, options, self._ui if name == MAIN else None)

        first = converted(0)
        turns = range(1, max(open_links.values(), default=1))
        if any(dump(converted(turn).template) != dump(first.template) for turn in turns):
            message = "this link can lead to templates whose nullable or `any` values take different forms"
            raise Refusal(diagnostic("ARM517", message, keys) for keys in open_links)
        return first

    def _interfaces(self, links: list[Link]) -> list[Interface]:
        """A template outside the package stays as it is."""
        names = sorted({name for link in links for name in link.targets})
        found = [self.done[name].interface if name in self.done else Interface() for name in names]
        found += [Interface()] if not found or any(link.may_leave for link in links) else []
        if found[1:]:  # What only some of them promise is not to be relied on.
            found = [interface._replace(declared=None, sure_outputs={}) for interface in found]
        return [interface for at, interface in enumerate(found) if interface not in found[:at]]

    def _placed(self, name: str, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        source, document = self._selection.templates[name]
        return source.placed(as_written(document, each) for each in diagnostics)


def _outputs_not_kept(original: list[tuple[Path, Template]], done: Conversion) -> set[str]:
    """The outputs of a file's modules that are gone, or have another form. Only that file's readers are adapted."""

    def forms(levels: list[tuple[Path, Template]]) -> Counter[tuple[str, str, bool]]:
        return Counter(
            (name.lower(), declared.get("type", "").lower(), BOX_MARK in lower_keys(declared.get("value")))
            for _, level in levels[1:]
            for name, declared in level.get("outputs", {}).items()
        )

    return {name for name, _, _ in forms(original) - forms(levels_in(done.template))} if done.changed else set()


def _links_meant(resource: Resource, links: dict[Path, Link]) -> dict[Path, Link]:
    """Pruning may have rewritten the deployment. Then it is any link of that name, or any link at all."""
    written = deployment_properties(resource)["templateLink"]
    alike = {keys: link for keys, link in links.items() if link.written == written}
    return alike or {keys: link for keys, link in links.items() if link.deployment == resource.get("name")} or links


def _is_settled(found: Diagnostic, links: dict[Path, Link]) -> bool:
    """Certification judges the tracking id, and a link that stays in the package is converted."""
    if found.code == "ARM302":
        return any(not link.may_leave and str(keys).lower() == str(found.keys).lower() for keys, link in links.items())
    return found.code == "ARM304"
