"""`package`: the zip that Partner Center and the service catalog take."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from armnorm.conversion.pipeline import Options, lower, refuse_if_needed, render
from armnorm.diagnostics import Diagnostic, Problem, Refusal, as_written, diagnostic
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.marketplace import offer_rules
from armnorm.marketplace.offer_folder import MAIN, UI, files_to_pack, is_parameters_file
from armnorm.reading.files import Input, file_diagnostic, file_refusal, read_bytes, write_atomically
from armnorm.template.documents import kind_of
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template, lower_keys

_SNIFFED_BYTES = 4096


class _Converted(NamedTuple):
    source: Input
    document: Any
    template: Template
    diagnostics: list[Diagnostic]


def package(
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    allow: Iterable[str] = (),
    root_only: bool = False,
    strict: bool = False,
    compact: bool = False,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> list[str]:
    """Writes the offer in `folder` to the zip `output`, and returns the names in it.

    The options are those of `convert`. On `Refusal`, nothing is written.
    """
    options = Options.of(allow, root_only, strict)
    _require_fit_output(Path(output))
    offer = _Offer(options._replace(strict=False), compact)
    with deep_input_allowed():
        for name, path in files_to_pack(Path(folder), Path(output), offer.diagnostics.append).items():
            offer.add(name, path)
        offer.review()
    refuse_if_needed(offer.diagnostics, options)
    write_atomically(os.fspath(output), _zipped(offer.contents))
    if on_warning:
        for found in offer.diagnostics:
            on_warning(found)
    return sorted(offer.contents)


def _require_fit_output(output: Path) -> None:
    if str(output) == "-":
        raise file_refusal("ARM006", "the package cannot go to standard output", "<stdout>", "name a .zip file")
    if output.suffix.lower() != ".zip" and output.is_file():
        raise file_refusal("ARM006", "the package would replace another kind of file", str(output), "name a .zip file")


class _Offer:
    def __init__(self, options: Options, compact: bool) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.contents: dict[str, bytes] = {}
        self._options, self._compact = options, compact
        self._templates: dict[str, _Converted] = {}
        self._ui: tuple[Input, Any] | None = None

    def add(self, name: str, path: Path) -> None:
        source = Input(str(path))
        try:
            with source.placing_refusals():
                if name == MAIN:
                    self._add_template(name, source, source.load())
                elif name == UI:
                    self._add_ui(source, source.load())
                else:
                    self._add_other(name, source, _document_if_json(source))
        except Refusal as refusal:
            self.diagnostics += refusal.diagnostics

    def review(self) -> None:
        for name, converted in self._templates.items():
            found = (
                self._unsettled(converted)
                + offer_rules.missing_links(converted.template, name, self.contents)
                + (self._review_main(converted.template) if name == MAIN else [])
            )
            self.diagnostics += converted.source.placed(as_written(converted.document, each) for each in found)

    def _add_template(self, name: str, source: Input, document: Any) -> None:
        result = lower(document, self._options)
        self._templates[name] = _Converted(source, document, normalized(result.template), result.diagnostics)
        is_rewritten = result.changed or self._compact
        self.contents[name] = render(result.template, compact=self._compact) if is_rewritten else source.data

    def _add_ui(self, source: Input, document: Any) -> None:
        if kind_of(document) != "ui" and not offer_rules.ui_outputs(document):
            hint = "write one that has `parameters.outputs`"
            raise Refusal([diagnostic("ARM003", "this is not a UI definition", hint=hint)])
        self._ui, self.contents[UI] = (source, document), source.data

    def _add_other(self, name: str, source: Input, document: Any) -> None:
        if kind_of(document) != "template" and is_parameters_file(Path(source.path), document):
            message = "this is taken for a parameters file, and left out"
            self.diagnostics.append(file_diagnostic("ARM507", message, source.path))
        elif _is_linked_template(document):
            self._add_template(name, source, document)
        else:
            self.contents[name] = read_bytes(source.path) if document is None else source.data

    def _unsettled(self, converted: _Converted) -> list[Diagnostic]:
        """Conversion's warnings, less those that packaging settles."""
        others = [name for name in self._templates if name != MAIN]
        links_out = True
        with suppress(Problem):
            links_out = offer_rules.links_to_others(converted.template, others)

        def is_settled(found: Diagnostic) -> bool:
            is_link = found.code == "ARM302" and str(found.keys[-1]).lower() == "templatelink"
            return found.code == "ARM304" or (is_link and not links_out)

        return [found for found in converted.diagnostics if not is_settled(found)]

    def _review_main(self, template: Template) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        if self._ui:
            source, ui = self._ui
            self.diagnostics += source.placed(offer_rules.unmatched_outputs(ui, template))
            found += offer_rules.unmatched_parameters(ui, template)
        try:
            return found + offer_rules.missing_attribution(template)
        except Problem as problem:
            return [*found, problem.at(("resources",))]


def _document_if_json(source: Input) -> Any:
    """What is not JSON is packed as it is, unless it is a template or its parameters gone wrong."""
    start = read_bytes(source.path, _SNIFFED_BYTES).replace(b"\0", b"").lower()
    is_json = source.path.lower().endswith((".json", ".jsonc"))
    is_arm = b"deploymenttemplate.json" in start or b"deploymentparameters.json" in start
    try:
        return source.load() if is_json or is_arm else None
    except Refusal:
        if is_json and is_arm:
            raise
        return None


def _is_linked_template(document: Any) -> bool:
    members = lower_keys(document)
    return kind_of(document) == "template" and ("contentversion" in members or "languageversion" in members)


def _zipped(contents: dict[str, bytes]) -> bytes:
    """No time, owner, mode or order of the file system gets in, so the same input gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(contents):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, contents[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
