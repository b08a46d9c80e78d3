"""Files that hold the publisher's own secrets more often than anything that a deployment needs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import IO
from zipfile import ZipFile

from armnorm.diagnostics import Refusal
from armnorm.marketplace.contents.members import UNREADABLE, is_archive, members_of
from armnorm.marketplace.contents.secrets import secret_in
from armnorm.reading.offers import MAIN
from armnorm.reading.source import load
from armnorm.template.documents import kind_of

KEY, PARAMETERS, PACKAGE = "a key or a certificate", "a parameters file", "an earlier package"
CREDENTIALS, STATE = "a file of credentials", "a state file"

_PRIVATE_FOLDERS = frozenset({"secrets", "credentials"})
_TOOLS_FOLDERS = frozenset({".ssh", ".azure", ".aws", ".kube"})
_LIBRARY_FOLDERS = frozenset({"node_modules", "site-packages", "templates"})  # A Helm chart's secret.yaml is a form.
_COPY = r"([.~_-](bak|backup|old|orig|copy|save|txt|b64|base64|enc|gz|\d+))*~?"
_DUPLICATE = re.compile(r" ?\(\d+\)|( -)? copy\b( \d+)?")  # As browsers and file managers name one.
_DATA = r"\.(json|ya?ml|toml|ini|xml|txt|csv|cfg|conf|config|properties)"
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
        r"(.*[._-])?(secrets?|credentials?|creds|passwords?|kubeconfig|token|accesstokens|api[_-]?key|azureauth)"
        rf"([._-](dev|test|stag(e|ing)|prod(uction)?|local))?({_DATA})?"
        r"|.*\.(publishsettings|pubxml(\.user)?|ovpn|netrc|npmrc|pypirc|htpasswd|pgpass)"
    ),
    PARAMETERS: r"(.*[._-])?param(eter)?s([._-].*)?\.jsonc?|.*\.bicepparam",
}
_BY_NAME = {kind: re.compile(f"(?:{pattern}){_COPY}", re.DOTALL) for kind, pattern in _KINDS_BY_NAME.items()}
# PKCS #12, PKCS #8 and RSA in binary form, and a Java key store.
_BINARY_KEY = re.compile(rb"\x30\x82..\x02\x01(\x03\x30|\x00\x30|\x00\x02)|\xfe\xed\xfe\xed", re.DOTALL)
_CHUNK, _OVERLAP = 2**20, 4096
_MAX_ARCHIVE_DEPTH = 3


def kind_by_name(name: str) -> str | None:
    *folders, base = _DUPLICATE.sub("", name.lower()).split("/")
    is_data_of_secrets = not _PRIVATE_FOLDERS.isdisjoint(folders) and re.fullmatch(rf"[^.]*({_DATA})?", base)
    by_folder = CREDENTIALS if is_data_of_secrets or not _TOOLS_FOLDERS.isdisjoint(folders) else None
    return next((kind for kind, pattern in _BY_NAME.items() if pattern.fullmatch(base)), by_folder)


def kind_by_content(file: IO[bytes]) -> str | None:
    if is_archive(start := file.read(_CHUNK)):
        if found := _private_member(file, _MAX_ARCHIVE_DEPTH):
            return f"an archive that holds {found}"
        return PACKAGE if is_package(file) else None
    if secret := next(filter(None, map(secret_in, _overlapping(start, file))), None):
        return f"a file with {secret} in it"
    plain = start[:_OVERLAP].replace(b"\0", b"")
    if _BINARY_KEY.match(start) or plain.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"-----BEGIN CERTIFICATE"):
        return KEY
    if b'"terraform_version"' in plain and b'"lineage"' in plain:
        return STATE
    return PARAMETERS if b"{" in plain and _is_parameters_file(start) else None


def is_package(file: str | IO[bytes]) -> bool:
    with suppress(*UNREADABLE), ZipFile(file) as archive:
        return MAIN.lower() in map(str.lower, archive.namelist())
    return False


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


def _private_member(file: IO[bytes], depth: int) -> str | None:
    for name, data in members_of(file):
        if is_archive(data) and depth > 1:
            found = _private_member(BytesIO(data), depth - 1)
        else:
            found = KEY if _BINARY_KEY.match(data) else secret_in(data) or kind_when_embedded(name)
        if found:
            return f"{found} ('{name}')" if name else found
    return None


def kind_when_embedded(name: str) -> str | None:
    """Inside an archive or a template, less counts: they hold public certificates, and libraries of any name."""
    *folders, base = name.lower().split("/")
    if ".git" in folders[:2]:
        return "a Git repository"
    is_vague = "." not in base or re.fullmatch(rf"{_PUBLIC_TOO}|.*\.xml", base) or _LIBRARY_FOLDERS & set(folders)
    kind = None if is_vague and _TOOLS_FOLDERS.isdisjoint(folders) else kind_by_name(name)
    return None if kind == PARAMETERS else kind
