"""Files that hold the publisher's own secrets more often than anything that a deployment needs."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO
from zipfile import BadZipFile, ZipFile

from armnorm.diagnostics import Refusal
from armnorm.reading.offers import MAIN
from armnorm.reading.source import load
from armnorm.template.documents import kind_of

KEY, PARAMETERS, PACKAGE = "a key or a certificate", "a parameters file", "an earlier package"
CREDENTIALS, STATE = "a file of credentials", "a state file"

_PRIVATE_FOLDERS = frozenset({"secrets", "credentials", ".ssh", ".azure", ".aws", ".kube"})
_COPY = r"([.~_-](bak|backup|old|orig|copy|save|txt|b64|base64|gz|\d+))*~?"
_DATA = r"(\.(json|ya?ml|toml|ini|xml|txt|csv|cfg|conf|config|properties))?"
_PUBLIC_TOO = r".*\.(pem|crt|cer|cert|der|p7b|p7c|csr|pub|asc|gpg|pgp)"
_KINDS_BY_NAME = {
    KEY: (
        rf"{_PUBLIC_TOO}|.*\.(key|pfx|p12|p8|pk8|pkcs12|pvk|ppk|jks|keystore|keytab|kdbx|snk)"
        r"|(.*[._-])?id_(rsa|dsa|ecdsa|ed25519)[\w-]*"
    ),
    STATE: r".*\.(tfstate(\..*)?|tfplan)|tfplan",
    "an environment file": (
        r".*\.(env|envrc|tfvars|tfvars\.json)|(.*\.env|env)\.(?!(sh|ps1|py|js|ts)$).*|local\.settings\.json"
    ),
    CREDENTIALS: (
        rf"(.*[._-])?(secrets?|credentials?|creds|passwords?|kubeconfig){_DATA}"
        r"|.*\.(publishsettings|ovpn|netrc|npmrc|pypirc|htpasswd|pgpass)"
    ),
    PARAMETERS: r"(.*[._-])?param(eter)?s([._-].*)?\.jsonc?|.*\.bicepparam",
}
_BY_NAME = {kind: re.compile(f"(?:{pattern}){_COPY}", re.DOTALL) for kind, pattern in _KINDS_BY_NAME.items()}
# The header alone is no key: scripts look for it, and write it around a key that they are given.
_PRIVATE_KEY = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]{1,20}: [^\n\\]{0,80}){0,40}+[A-Za-z0-9+/]{20}"
)
_CHUNK, _OVERLAP = 2**20, 4096
_MAX_MEMBERS_READ = 200
_UNREADABLE = (BadZipFile, EOFError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)


def kind_by_name(name: str) -> str | None:
    *folders, base = name.lower().split("/")
    by_folder = (
        CREDENTIALS if not _PRIVATE_FOLDERS.isdisjoint(folders) and re.fullmatch(rf"[^.]*{_DATA}", base) else None
    )
    return next((kind for kind, pattern in _BY_NAME.items() if pattern.fullmatch(base)), by_folder)


def kind_by_content(file: IO[bytes]) -> str | None:
    start = file.read(_CHUNK)
    if start.startswith(b"PK\x03\x04"):
        return _kind_of_zip(file)
    plain = start.replace(b"\0", b"")  # That is enough to read the ASCII in UTF-16.
    if any(map(holds_private_key, _overlapping(start, file))) or plain.lstrip().startswith(b"-----BEGIN CERTIFICATE"):
        return KEY
    if b'"terraform_version"' in plain[:_OVERLAP] and b'"lineage"' in plain[:_OVERLAP]:
        return STATE
    return PARAMETERS if b"{" in plain[:_OVERLAP] and _is_parameters_file(start) else None


def holds_private_key(data: bytes) -> bool:
    return _PRIVATE_KEY.search(data.replace(b"\0", b"")) is not None


def is_package(path: str) -> bool:
    with suppress(*_UNREADABLE), ZipFile(path) as archive:
        return _lists_an_offer(archive)
    return False


def _lists_an_offer(archive: ZipFile) -> bool:
    return MAIN.lower() in map(str.lower, archive.namelist())


def _overlapping(start: bytes, file: IO[bytes]) -> Iterator[bytes]:
    yield start
    for chunk in iter(partial(file.read, _CHUNK), b""):
        yield start[-_OVERLAP:] + chunk
        start = chunk


def _is_parameters_file(data: bytes) -> bool:
    try:
        document = load(data)
    except Refusal:
        return re.search(rb'"\$schema"\s*:\s*"[^"]*deploymentparameters', data.replace(b"\0", b"").lower()) is not None
    entries = document.values() if type(document) is dict else ()
    is_bare = all(type(entry) is dict and entry.keys() in ({"value"}, {"reference"}) for entry in entries)
    return (is_bare and bool(entries)) or kind_of(document) == "parameters"


def _kind_of_zip(file: IO[bytes]) -> str | None:
    """Libraries come with public certificates and with files of any name, so inside a zip less counts as private."""
    with suppress(*_UNREADABLE), ZipFile(file) as archive:
        names = archive.namelist()
        if _lists_an_offer(archive):
            return PACKAGE
        suspects = {name: kind for name in names if (kind := kind_by_name(name)) and not name.endswith("/")}
        public_too = [name for name in suspects if re.fullmatch(_PUBLIC_TOO, name.lower())]
        for name, kind in suspects.items():
            if name not in public_too and kind != PARAMETERS and "." in name.rpartition("/")[2]:
                return f"a zip with {kind} in it"
        for name in [*public_too, *(name for name in suspects if name not in public_too)][:_MAX_MEMBERS_READ]:
            with archive.open(name) as member:
                if holds_private_key(member.read(_CHUNK)):
                    return f"a zip with {KEY} in it"
    return None
