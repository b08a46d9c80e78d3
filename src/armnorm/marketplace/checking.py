"""`check` on an offer's folder or zip."""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from armnorm.conversion.options import Options
from armnorm.diagnostics import Diagnostic, Refusal, has_errors, strict_failure
from armnorm.diagnostics.limits import MAX_FILE_BYTES
from armnorm.marketplace.certification import OfferFile, certify
from armnorm.marketplace.inspection.documents import MAIN_NAMES
from armnorm.marketplace.offer_folder import main_name, ui_name
from armnorm.reading.compiling import compiling
from armnorm.reading.files import file_diagnostic
from armnorm.reading.offers import MAIN, UI, Folder, Offer, open_offer


class Certification(NamedTuple):
    """`ok`: nothing was found that blocks the upload."""

    ok: bool
    diagnostics: list[Diagnostic]


def check_offer(
    offer: str | os.PathLike[str],
    *,
    service_catalog: bool = False,
    allow: Iterable[str] = (),
    root_only: bool = False,
    strict: bool = False,
    ignore: Iterable[str] = (),
    no_restore: bool = False,
) -> Certification:
    """Judges a folder or a zip as it stands. Raises `Refusal` only if it cannot be read, or has no main template."""
    options = Options.of(allow, root_only, strict, ignore)
    with compiling(no_restore=no_restore, strict=strict, ignore=options.ignore) as compilation:
        result = judged(open_offer(os.fspath(offer)), options, service_catalog)
        return result._replace(diagnostics=compilation.take_warnings() + result.diagnostics)


def judged(offer: Offer, options: Options, service_catalog: bool) -> Certification:
    """The template's folder is taken for the top of the package."""
    template = main_of(offer)
    home = template.removesuffix(main := posixpath.basename(template))
    names = [name for name in offer.names if name.startswith(home) and name.lower().endswith((".json", ".jsonc"))]
    files = {name.removeprefix(home): _read(offer, name) for name in names}
    missing = [] if offer.find(home + UI) else [UI]
    if missing and isinstance(offer, Folder):
        with suppress(Refusal):
            files[UI] = _read(offer, ui_name(offer, home))
            missing = missing if main in files else []  # Bicep source is not what gets uploaded.
    for name in files if service_catalog else ():  # For the Marketplace, a rule reports what cannot be read.
        if name.lower() in (main.lower(), UI.lower()):
            files[name].source.load()
    if main not in files:
        (source := offer.input(template)).load()
        files[MAIN] = OfferFile(source.data, source)
    elif main.lower() not in MAIN_NAMES:
        files[MAIN] = files.pop(main)
        missing.append(MAIN)
    hint = "put it there, or build the zip with `armnorm package`, which finds and renames it"
    found = [
        file_diagnostic("ARM501", f"the offer has no {name}", offer.place_of(home + name), hint) for name in missing
    ]
    found += certify(
        files, service_catalog=service_catalog, nested_2_0=options.root_only or "nested-2.0" in options.allow
    )
    found = [each for each in found if each.code not in options.ignore]
    if options.strict and not has_errors(found) and found:
        found.append(strict_failure(found[0]))
    return Certification(not has_errors(found), found)


def main_of(offer: Offer) -> str:
    """A zip has its template at the top. In a folder it is wherever `package` finds it."""
    if isinstance(offer, Folder):
        hint = "name the folder that holds the template, or check the zip that `armnorm package --main FILE` builds"
        return main_name(offer, hint)
    return main_name(offer, "put the template at the top of the zip, and not in a folder")


def _read(offer: Offer, name: str) -> OfferFile:
    source = offer.input(name)
    with offer.open(name) as file:
        source.data = file.read(MAX_FILE_BYTES + 1)
    return OfferFile(source.data, source)
