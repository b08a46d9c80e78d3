"""Whether Partner Center would accept an offer, as it stands."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from armnorm.diagnostics import Diagnostic, as_written
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.marketplace.inspection.documents import Document
from armnorm.marketplace.inspection.offer import Inspected
from armnorm.marketplace.rules import RULES, language_version
from armnorm.marketplace.tracing import Tracer
from armnorm.reading.files import Input


class OfferFile(NamedTuple):
    """`data` is what ships. `source` is the user's file, and `original` its document if `data` was made from that."""

    data: bytes
    source: Input
    original: Any = None


def certify(
    files: Mapping[str, OfferFile], *, service_catalog: bool = False, nested_2_0: bool = True
) -> list[Diagnostic]:
    """The placed findings on an offer's JSON files, which are given by their names in the package.

    `nested_2_0` accepts modules that are 2.0, as conversion leaves them only when it is told to.
    """
    originals = {name: file.original for name, file in files.items()}
    by_file: dict[str, list[Diagnostic]] = {}
    for name, found in findings({name: file.data for name, file in files.items()}, originals, service_catalog):
        if not (nested_2_0 and is_nested_2_0(found)):
            by_file.setdefault(name, []).append(found)
    return [each for name, found in by_file.items() for each in files[name].source.placed(dict.fromkeys(found))]


def stumbles_on_comments(name: str, data: bytes) -> bool:
    """Whether a template has a finding that only a comment or a trailing comma causes."""
    return bool(Document(name, data).asides) and any(found.line for _, found in findings({name: data}, {}))


def is_nested_2_0(found: Diagnostic) -> bool:
    return found.code == language_version.RULE.code and len(found.keys) > 1


def findings(
    files: Mapping[str, bytes], originals: Mapping[str, Any], service_catalog: bool = False
) -> Iterator[tuple[str, Diagnostic]]:
    """Each with its file's name, and with keys into that file's original, if it has one."""
    with deep_input_allowed():
        offer = Inspected(files, by_arm_ttk=not service_catalog)
        shipped = {document.name: document.value for document in offer.documents}
        tracers = {name: Tracer(shipped[name], each) for name, each in originals.items() if each is not None}
        for rule in (rule for rule in RULES if rule.everywhere or not service_catalog):
            for name, keys, message, hint, text, line, _ in rule.match(offer):
                found = Diagnostic(rule.code, message, keys, hint or rule.meaning.hint, rule=rule.meaning)
                if line:
                    yield name, found._replace(line=line, column=1)
                elif name not in tracers:
                    yield name, as_written(shipped[name], found)
                else:
                    yield name, found._replace(keys=tracers[name].path(keys, text))
