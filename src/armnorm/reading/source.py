"""Bytes to JSON and back, in the dialect that ARM reads."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

import orjson

from armnorm.diagnostics import Path, Refusal, diagnostic
from armnorm.diagnostics.limits import MAX_FILE_BYTES, MAX_JSON_DEPTH, MAX_JSON_MARKS

_INDENTED = orjson.OPT_PASSTHROUGH_SUBCLASS | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
_COMMENT = r"//[^\r\n]*+|/\*.*?\*/"
_TRAILING_COMMA = rf",(?=(?>\s++|{_COMMENT})*+[\]}}])"
_JSON_THEN_EXTRA = (
    rf'((?:[^"/,]++|"(?:[^"\\]++|\\.)*+"|(?!{_TRAILING_COMMA}),)*+)(?:({_COMMENT}|{_TRAILING_COMMA})|(.*))'
)
_TOO_DEEP = f"the JSON is nested more than {MAX_JSON_DEPTH} deep"


class _ExactFloat(float):
    """A number that a float may not hold. It is written back as it was read."""

    text: str

    def __new__(cls, text: str) -> "_ExactFloat":
        number = super().__new__(cls, text)
        number.text = text
        return number


class _BigInt(int):
    """An integer past 64 bits, which orjson will not write by itself."""


class _RepeatedKeys(dict[str, Any]):
    repeated: list[str]


def load(data: bytes) -> Any:
    """Reads JSON as ARM does: UTF-8 or UTF-16, comments, trailing commas, and raw newlines in strings."""
    if len(data) > MAX_FILE_BYTES:
        _refuse("ARM005", f"the file is larger than {MAX_FILE_BYTES // 2**20} MB")
    if len(data) > MAX_JSON_MARKS and sum(map(data.count, (b",", b"[", b"{"))) > MAX_JSON_MARKS:
        _refuse("ARM005", f"the file has more than {MAX_JSON_MARKS:,} commas and opening brackets")
    try:
        document = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            _refuse("ARM005", _TOO_DEEP)
    else:
        # orjson drops repeated keys and rounds long numbers in silence, so trust it only if it can give the text back.
        if dump(document).translate(None, b" ") == data.translate(None, b" \t\r\n"):
            return document
    return _load_exactly(plain_text(data))


def dump(value: Any, *, indent: bool = False) -> bytes:
    try:
        return orjson.dumps(value, _exact_form, _INDENTED if indent else orjson.OPT_PASSTHROUGH_SUBCLASS)
    except orjson.JSONEncodeError as error:
        if "surrogate" in str(error):
            _refuse("ARM002", "a string holds half of a surrogate pair", hint="remove the stray \\uD800-\\uDFFF escape")
        if "Recursion" in str(error):
            _refuse("ARM005", _TOO_DEEP)
        raise


def private_copy(value: Any) -> Any:
    """A caller's data as plain JSON types, sharing nothing with `value` or within itself."""
    try:
        return load(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode())
    except RecursionError:
        _refuse("ARM005", _TOO_DEEP)
    except Refusal:
        raise
    except (TypeError, ValueError) as error:
        _refuse("ARM002", f"the value is not JSON: {error}", hint="pass dicts, lists, strings, numbers and None only")


def unshared(value: Any) -> Any:
    """A copy of what is plain JSON already, sharing nothing with `value` or within itself."""
    return load(dump(value))


def plain_text(data: bytes) -> str:
    """The decoded text, with comments and trailing commas blanked so that every position stays true."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        message = f"the file is not valid {encoding.upper().removesuffix('-SIG')} text"
        _refuse("ARM002", message, before, "save it as UTF-8")

    def blank(match: re.Match[str]) -> str:
        return match[1] + (re.sub(r"[^\r\n]", " ", match[2]) if match[2] else match[3])

    return re.sub(_JSON_THEN_EXTRA, blank, text, flags=re.DOTALL)


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def _load_exactly(text: str) -> Any:
    repeats: list[_RepeatedKeys] = []

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) == len(pairs):
            return members
        repeats.append(noted := _RepeatedKeys(members))
        noted.repeated = [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]
        return noted

    def not_a_number(name: str) -> NoReturn:
        outside_strings = re.match(rf'(?:"(?:[^"\\]++|\\.)*+"|(?!{name})[^"])*+', text, re.DOTALL)
        _refuse("ARM002", f"{name} is not a JSON number", outside_strings[0] if outside_strings else "")

    if not text.strip():
        _refuse("ARM002", "the file is empty", hint="check the step that writes it")
    try:
        document = json.loads(
            text,
            strict=False,
            object_pairs_hook=as_object,
            parse_float=_ExactFloat,
            parse_int=lambda digits: int(digits) if len(digits) < 19 else _long_integer(digits),
            parse_constant=not_a_number,
        )
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        reason = "the file ends before the JSON does" if cut_off else f"not JSON: {error.msg.removesuffix(' at')}"
        _refuse("ARM002", reason, text[: error.pos])
    except RecursionError:
        _refuse("ARM005", _TOO_DEEP)
    except Refusal:
        raise
    except ValueError:
        _refuse("ARM005", "a number has too many digits", hint="write it as a string")
    written = dump(document)  # What cannot be written is refused now.
    if not repeats:
        return document
    if repeated := [
        diagnostic("ARM202", f"'{keys[-1]}' is declared twice", keys) for keys in _repeated_symbols(document, ())
    ]:
        raise Refusal(repeated)
    return _load_exactly(written.decode())  # Elsewhere ARM takes the last of two equal keys.


def _long_integer(digits: str) -> int:
    return number if -(2**63) <= (number := int(digits)) < 2**63 else _BigInt(number)


def _repeated_symbols(value: Any, keys: Path) -> Iterator[Path]:
    """The repeated keys among a template's resources."""
    if isinstance(value, _RepeatedKeys):
        holders = [str(key).lower() for key in keys[-2:]]
        if holders in (["resources"], ["template", "resources"]):
            yield from ((*keys, symbol) for symbol in value.repeated)
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ():
        yield from _repeated_symbols(child, (*keys, key))


def _exact_form(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(value)
    return orjson.Fragment(value.text if isinstance(value, _ExactFloat) else str(int(value)))


def _refuse(code: str, message: str, text_before: str = "", hint: str = "") -> NoReturn:
    line, column = line_and_column(text_before, len(text_before))
    raise Refusal([diagnostic(code, message, hint=hint)._replace(line=line, column=column)]) from None
