"""`uri`, `parseUri` and `buildUri`, for addresses in their usual form."""

import re
from typing import Any, NamedTuple

from armnorm.functions.characters import as_text
from armnorm.functions.encodings import escaped
from armnorm.functions.members import spelling_in
from armnorm.functions.values import Failure, Undecided, as_dict, as_int

_MAX_LENGTH = 2_000
_USUAL_PORTS = {"http": 80, "https": 443, "sb": None, "abfss": None, "wasbs": None}
_PLAIN = r"(?:[\w.~!$&'()*+,;=:@/-]|%(?:2[0BFbf]|3[ADad]))"
_HOST = r"(?:[a-z0-9][a-z0-9-]{,62}\.){,8}[a-z][a-z0-9-]{,62}"
_REFERENCE = rf"(?a)({_PLAIN}*)(\?(?:{_PLAIN}|\?)*)?(#{_PLAIN}*)?"
_ABSOLUTE = rf"(?ai)({'|'.join(_USUAL_PORTS)})://([a-z0-9:-]+@)?({_HOST})(?::([1-9][0-9]{{,3}}))?([/?#].*)?"


class _Address(NamedTuple):
    scheme: str
    user: str
    host: str
    port: int | None
    path: str
    query: str
    fragment: str

    def __str__(self) -> str:
        port = f":{self.port}" if self.port else ""
        return f"{self.scheme}://{self.user}{self.host}{port}{self.path}{self.query}{self.fragment}"


def _groups(pattern: str, text: str) -> tuple[str, ...]:
    if len(text) > _MAX_LENGTH or not (found := re.fullmatch(pattern, text)):
        raise Undecided
    return found.groups("")


def _escaped(text: str) -> str:
    """Spaces inside the text, and the letters of Latin-1."""
    return escaped("(?<=[!-~]) (?=[!-~])|[\xc0-\xff]", text)


def _without_dots(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if "" in segments[:-1] and {".", ".."} & {*segments}:
        raise Undecided
    return "/" + "/".join([*kept, ""] if path.endswith(("/.", "/..")) else kept)


def _address(text: str) -> _Address:
    if not re.search(r"[:\\]|^\s*/", text):
        raise Failure("the text is not an absolute URI")
    scheme, user, host, port, rest = _groups(_ABSOLUTE, text)
    path, query, fragment = _groups(_REFERENCE, rest)
    number = int(port) if port and int(port) != _USUAL_PORTS[scheme.lower()] else None
    return _Address(scheme.lower(), user, host.lower(), number, _without_dots(path), query, fragment)


def uri(base: Any, relative: Any) -> str:
    relative = as_text(relative)
    address = _address(as_text(base))
    if "://" in relative.partition("?")[0]:
        return str(_address(relative))
    path, query, fragment = _groups(_REFERENCE, _escaped(relative))
    if not relative:
        if "%" in base:  # .NET unescapes the base, and reads it again.
            raise Undecided
        return str(address)
    if ":" in relative.partition("/")[0] or path.startswith("//"):
        raise Undecided
    if not path:
        return str(address._replace(query=query or address.query, fragment=fragment))
    whole = path if path.startswith("/") else f"{address.path.rpartition('/')[0]}/{path}"
    return str(address._replace(path=_without_dots(whole), query=query, fragment=fragment))


def parse_uri(value: Any) -> dict[str, Any]:
    address = _address(_escaped(as_text(value)))
    if address.fragment or address.query == "?":
        raise Undecided
    result: dict[str, Any] = {"scheme": address.scheme, "host": address.host, "port": address.port}
    return result | {name: part for name, part in (("path", address.path), ("query", address.query)) if part[1:]}


def build_uri(components: Any) -> str:
    given = {
        name: components[key]
        for name in ("scheme", "host", "port", "path", "query")
        if (key := spelling_in(as_dict(components), name)) is not None
    }
    if "scheme" not in given:
        raise Failure("the scheme is missing")
    if len(given) < len(components) or given.get("port", 0) is None:
        raise Undecided
    scheme, host, path, query = (as_text(given.get(name, "")) for name in ("scheme", "host", "path", "query"))
    port = f":{as_int(given['port'])}" if "port" in given else ""
    if re.search(r"[^\w.-]", scheme + host) or re.search("[%#]", path + query) or "?" in path or query == "?":
        raise Undecided
    if path.startswith("//"):
        raise Undecided
    return str(_address(f"{scheme}://{host}{port}/{path.removeprefix('/')}{query and '?'}{query.removeprefix('?')}"))
