"""Base64, data URIs and percent-encoding."""

import re
from binascii import a2b_base64, b2a_base64
from typing import Any

from armnorm.functions.characters import as_text, check_size
from armnorm.functions.formatting import to_string
from armnorm.functions.parsing import parse_json
from armnorm.functions.values import Failure, Undecided, known

_DATA_URI = r"(?s)data:(?:(?:text/plain|application/json)(?:;charset=(?:utf-?8|UTF-8))?)?(;base64)?,(.*)"


def _encoded(text: str) -> str:
    return b2a_base64(text.encode(), newline=False).decode()


def base64(value: Any) -> str:
    check_size(len(encoded := _encoded(as_text(value))))
    return encoded


def base64_to_string(value: Any) -> str:
    digits = re.sub("[ \t\r\n]", "", as_text(value))
    if len(digits) % 4 or not re.fullmatch("[A-Za-z0-9+/]*={,2}", digits):
        raise Failure("the text is not base64")
    return a2b_base64(digits).decode(errors="replace")


def base64_to_json(value: Any) -> Any:
    return parse_json(base64_to_string(value))


def data_uri(value: Any) -> str:
    if isinstance(known(value), float):
        raise Undecided
    kind = "text/plain" if isinstance(value, str) else "application/json"
    return as_text(f"data:{kind};charset=utf-8;base64,{_encoded(to_string(value))}")


def data_uri_to_string(value: Any) -> str:
    if not (found := re.fullmatch(_DATA_URI, text := as_text(value))):
        raise Undecided if "," in text else Failure("the text is not a data URI")
    if not found[1]:
        return uri_component_to_string(found[2])
    if re.search(r"[%\s]", found[2]):
        raise Undecided
    return base64_to_string(found[2])


def escaped(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda run: "%" + run[0].encode().hex("%").upper(), text)


def uri_component(value: Any) -> str:
    return as_text(escaped("[^A-Za-z0-9_.~-]+", as_text(value)))


def uri_component_to_string(value: Any) -> str:
    if "%u" in (text := as_text(value).replace("+", " ")):
        raise Undecided
    return re.sub("(?:%[0-9A-Fa-f]{2})+", _unescaped, text)


def _unescaped(run: re.Match[str]) -> str:
    return bytes.fromhex(run[0].replace("%", "")).decode(errors="replace")
