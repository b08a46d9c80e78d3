"""A path to its line and column. Only files with something to report pay for this."""

import json
import re
from contextlib import suppress

from armnorm.diagnostics import Diagnostic, Path
from armnorm.reading.source import plain_text

_GAP = re.compile(r"[\s,:]*")
_read_value = json.JSONDecoder(strict=False).raw_decode


class _AllFound(Exception):
    pass


def located(diagnostics: list[Diagnostic], data: bytes) -> list[Diagnostic]:
    """Fills in the line and column at which each diagnostic's path, or as much of it as exists, starts."""
    wanted = {found.keys[:end] for found in diagnostics if not found.line for end in range(len(found.keys) + 1)}
    if not wanted:
        return diagnostics
    # A repeated name is reported where it repeats, so that search cannot stop at the first match.
    stop_early = all(found.code != "ARM202" for found in diagnostics)
    if json.detect_encoding(data) != "utf-8":
        data = plain_text(data).encode()
    try:
        offsets = _offsets(data, wanted, stop_early)
    except ValueError:
        offsets = _offsets(data := plain_text(data).encode(), wanted, stop_early)

    places: dict[Path, tuple[int, int]] = {}
    line, column, previous = 1, 1, 0
    for keys, offset in sorted(offsets.items(), key=lambda entry: entry[1]):
        line += data.count(b"\n", previous, offset)
        if line_start := data.rfind(b"\n", previous, offset) + 1:
            column, previous = 1, line_start
        column += len(data[previous:offset].decode())
        places[keys], previous = (line, column), offset

    def place(found: Diagnostic) -> Diagnostic:
        keys = found.keys
        while keys not in places:
            keys = keys[:-1]
        return found._replace(line=places[keys][0], column=places[keys][1])

    return [found if found.line else place(found) for found in diagnostics]


def _offsets(data: bytes, wanted: set[Path], stop_early: bool) -> dict[Path, int]:
    """Raises `ValueError` at a comment or a trailing comma."""
    text = data.decode("latin-1")  # One character a byte: much cheaper to decode, and the structure is the same.
    offsets: dict[Path, int] = {}

    def skip_gap(offset: int) -> int:
        gap = _GAP.match(text, offset)
        return gap.end() if gap else offset

    def scan(keys: Path, key_start: int, offset: int) -> int:
        """Returns the end of the value at `offset`. What is not wanted is skipped at the speed of C."""
        opener = text[offset]
        if keys in wanted:
            if opener == "/":
                raise ValueError("a comment")
            offsets[keys] = key_start
            if stop_early and len(offsets) == len(wanted):
                raise _AllFound
        if keys not in wanted or opener not in "[{":
            return _read_value(text, offset)[1]
        offset, index = skip_gap(offset + 1), 0
        while text[offset] not in "]}":
            key, value_start = _read_value(text, offset) if opener == "{" else (index, offset)
            if type(key) is str and not key.isascii():
                key = _read_value(data[offset:value_start].decode())[0]
            offset, index = skip_gap(scan((*keys, key), offset, skip_gap(value_start))), index + 1
        return offset + 1

    with suppress(_AllFound):
        scan((), skip_gap(0), skip_gap(0))
    return offsets
