"""`check` on an offer's folder or zip."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from armnorm.conversion.options import Options
from armnorm.diagnostics import Diagnostic, diagnostic, has_errors
from armnorm.diagnostics.limits import MAX_FILE_BYTES
from armnorm.marketplace.certification import OfferFile, certify
from armnorm.marketplace.inspection.documents import MAIN_NAMES
from armnorm.reading.compiling import compiling
from armnorm.reading.files import file_diagnostic
from armnorm.reading.offers import MAIN, UI, Offer, open_offer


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
    main = offer.main()
    files = {name: _read(offer, name) for name in offer.names if name.lower().endswith((".json", ".jsonc"))}
    for name in files if service_catalog else ():  # For the Marketplace, a rule reports what cannot be read.
        if name in (main, offer.find(UI)):
            files[name].source.load()
    missing = [] if offer.find(UI) else [UI]
    if main not in files:
        (source := offer.input(main)).load()
        files[MAIN] = OfferFile(source.data, source)
    elif main.lower() not in MAIN_NAMES:
        files[MAIN] = files.pop(main)
        missing.append(MAIN)
    found = [file_diagnostic("ARM501", f"the offer has no {name}", offer.place_of(name)) for name in missing]
    found += certify(
        files, service_catalog=service_catalog, nested_2_0=options.root_only or "nested-2.0" in options.allow
    )
    found = [each for each in found if each.code not in options.ignore]
    if options.strict and not has_errors(found) and found:
        failure = diagnostic("ARM308", f"--strict turns the warning {found[0].code} into a failure", found[0].keys)
        found.append(failure._replace(file=found[0].file, line=found[0].line, column=found[0].column))
    return Certification(not has_errors(found), found)


def _read(offer: Offer, name: str) -> OfferFile:
    source = offer.input(name)
    with offer.open(name) as file:
        source.data = file.read(MAX_FILE_BYTES + 1)
    return OfferFile(source.data, source)
