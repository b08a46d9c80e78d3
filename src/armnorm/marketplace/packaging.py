"""`package`: the zip that Partner Center and the service catalog take."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from armnorm.conversion.options import Options
from armnorm.conversion.pipeline import refuse_if_needed
from armnorm.diagnostics import Diagnostic, Refusal, diagnostic
from armnorm.diagnostics.limits import MAX_FILE_BYTES, deep_input_allowed
from armnorm.marketplace import archive
from armnorm.marketplace.certification import OfferFile, certify
from armnorm.marketplace.contents.bicep_loads import private_loads
from armnorm.marketplace.contents.candidates import Candidates
from armnorm.marketplace.contents.secrets import secret_in
from armnorm.marketplace.contents.selection import Loaded, Selection
from armnorm.marketplace.leaks import beyond_arm_ttk
from armnorm.marketplace.linked_templates import convert_all, leaks_across
from armnorm.marketplace.offer_folder import Choice, choose
from armnorm.marketplace.tracking import deployment_name, with_tracking
from armnorm.reading.compiling import compiling
from armnorm.reading.files import file_diagnostic, file_refusal, readable
from armnorm.reading.offers import MAX_UNPACKED_BYTES, UI, VIEW, Folder
from armnorm.template.documents import kind_of, require_template

# After these, the zip would be unsafe to unpack, or would deploy something else.
_BEYOND_IGNORING = ("ARM505", "ARM510", "ARM517")


class PackageOptions(NamedTuple):
    main: str | None = None
    ui: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    tracking_id: str | None = None
    service_catalog: bool = False
    compact: bool = False
    no_restore: bool = False


class Package(NamedTuple):
    """`main` and `ui` are the user's files. `left_out` has the reason for each, unless it is that nothing names it."""

    main: str
    ui: str
    packed: list[str]
    left_out: dict[str, str]
    diagnostics: list[Diagnostic]


def package(
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    main: str | os.PathLike[str] | None = None,
    ui: str | os.PathLike[str] | None = None,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    tracking_id: str | None = None,
    service_catalog: bool = False,
    allow: Iterable[str] = (),
    ignore: Iterable[str] = (),
    root_only: bool = False,
    strict: bool = False,
    compact: bool = False,
    no_restore: bool = False,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> list[str]:
    """Writes the offer in `folder` to the zip `output`, and returns the names in it.

    The options are those of the command. `on_warning` is also given a note for each file that is left out.
    On `Refusal`, nothing is written.
    """
    main, ui = (None if path is None else os.fspath(path) for path in (main, ui))
    include, exclude = ([globs] if isinstance(globs, str) else list(globs) for globs in (include, exclude))
    own = PackageOptions(main, ui, include, exclude, tracking_id, service_catalog, compact, no_restore)
    built = build(os.fspath(folder), os.fspath(output), Options.of(allow, root_only, strict, ignore), own)
    if on_warning:
        for found in built.diagnostics:
            on_warning(found)
        for name, reason in built.left_out.items():
            on_warning(
                file_diagnostic("ARM507", f"left out: {reason or 'nothing names it'}", os.path.join(folder, name))
            )
    return built.packed


@deep_input_allowed()
def build(path: str, output: str, options: Options, own: PackageOptions) -> Package:
    tracking = None if own.tracking_id is None else deployment_name(own.tracking_id)
    archive.require_fit_output(output)
    folder = Folder(path)
    main_choice, ui_choice, found = choose(folder, own.main, own.ui)
    with compiling(no_restore=own.no_restore) as compilation:
        main, ui = _loaded(main_choice, require_template), _loaded(ui_choice, _require_ui)
    with main.source.placing_refusals():
        tracked = with_tracking(main.document, tracking) if tracking else main.document

    candidates = Candidates(folder, main_choice.name, ui_choice.name, own.include, own.exclude)
    selection = Selection(candidates, main, ui.document)
    copied = {name: candidates.origins[name] for name in sorted(selection.files.difference(selection.templates))}
    sources = candidates.origins_of([*selection.files, *selection.templates])
    archive.require_no_file_of_the_offer(output, folder, sources)
    if sum(map(folder.size_of, copied.values())) > MAX_UNPACKED_BYTES:
        raise file_refusal("ARM005", f"the package's files add up to more than {MAX_UNPACKED_BYTES // 2**30} GB", path)

    tested_ui = None if own.service_catalog else ui.document
    templates, of_templates, origins = convert_all(selection, tracked, tested_ui, options, compact=own.compact)
    found += [*compilation.take_warnings(), *candidates.diagnostics, *selection.diagnostics, *of_templates]
    found += [*archive.unfit_names(folder, [UI, *templates, *copied]), *_placeholders(candidates, copied)]
    if len(templates) < len(selection.templates) or any(each.code in _BEYOND_IGNORING for each in found):
        raise Refusal(each for each in found if each.code not in options.ignore or each.severity == "error")
    made = {name: OfferFile(data, *selection.templates[name]) for name, data in templates.items()}
    made[UI] = OfferFile(ui.source.data, ui.source)
    found += _embedded_secrets(made)
    found += private_loads(main.source.path) if main.source.is_bicep else ()
    made |= _json_files(folder, {VIEW: copied[VIEW]} if VIEW in copied else {})
    certified = certify(made | dict(_json_files(folder, copied)), service_catalog=own.service_catalog)
    found += beyond_arm_ttk(leaks_across(selection, origins, options), certified) + certified
    found = refuse_if_needed(list(dict.fromkeys(found)), options)

    contents: dict[str, archive.Content] = {name: partial(folder.open, origin) for name, origin in copied.items()}
    contents |= {name: _in_utf_8(file.data) for name, file in made.items()}
    left_out = _left_out(folder, candidates, sources, output)
    size = archive.write_zip(output, contents, service_catalog=own.service_catalog)
    if size > archive.SERVICE_CATALOG_BYTES and "ARM515" not in options.ignore:
        found.append(file_diagnostic("ARM515", "the package is past the 120 MB that the service catalog takes", output))
    return Package(main.source.name, ui.source.name, sorted(contents), left_out, found)


def _loaded(choice: Choice, require: Callable[[Any], object]) -> Loaded:
    document = choice.source.load()
    with choice.source.placing_refusals():
        require(document)
    return Loaded(choice.source, document)


def _require_ui(document: Any) -> None:
    """Certification says what an incomplete one lacks."""
    if type(document) is not dict or kind_of(document) in ("template", "parameters"):
        hint = "write one that has `parameters.outputs`"
        raise Refusal([diagnostic("ARM003", "this is not a UI definition", hint=hint)])


def _json_files(folder: Folder, copied: dict[str, str]) -> Iterator[tuple[str, OfferFile]]:
    for name, origin in copied.items():
        if name.lower().endswith((".json", ".jsonc")) and folder.size_of(origin) <= MAX_FILE_BYTES:
            yield name, OfferFile((source := folder.input(origin)).read(), source)


def _embedded_secrets(files: dict[str, OfferFile]) -> Iterator[Diagnostic]:
    """Bicep's `loadTextContent` puts a file into the template."""
    for file in files.values():
        if secret := secret_in(file.data):
            yield file_diagnostic("ARM516", f"this holds {secret}", file.source.name)


def _in_utf_8(data: bytes) -> bytes:
    """Windows PowerShell saves UTF-16, which the portal is not known to read."""
    encoding = json.detect_encoding(data)
    return data if encoding.startswith("utf-8") else data.decode(encoding, errors="replace").encode()


def _placeholders(candidates: Candidates, names: Iterable[str]) -> Iterator[Diagnostic]:
    """A checkout without Git LFS, as is the default in CI, has these in place of the large files."""
    for name in names:
        if candidates.start_of(name).startswith(b"version https://git-lfs.github.com/spec/"):
            hint = "run `git lfs pull`, or give actions/checkout `lfs: true`"
            yield file_diagnostic("ARM501", "this is a Git LFS pointer, not the file", candidates.place_of(name), hint)


def _left_out(folder: Folder, candidates: Candidates, sources: set[str], output: str) -> dict[str, str]:
    own_output = os.path.relpath(os.path.realpath(output), os.path.realpath(folder.path)).replace(os.sep, "/")
    reasons = {name: candidates.reason_left_out(name) for name in folder.names if name not in sources}
    reasons |= dict.fromkeys(folder.stray_links, "a link to no visible file of the folder")
    return {readable(name): reasons[name] for name in sorted(reasons) if name != own_output}
