"""Secrets that can be told by their form alone, wherever they stand."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator

PRIVATE_KEY = "a private key"

# Each pattern starts with plain text, which keeps the search of a large file fast.
_FORMS = [
    (name, re.compile(pattern))
    for name, pattern in (
        # The header alone is no key: scripts look for it, and write it around a key that they are given.
        (
            PRIVATE_KEY,
            rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]{1,20}: [^\n\\]{0,80}){0,40}+[A-Za-z0-9+/]{20}",
        ),
        # How PKCS #12, PKCS #8, RSA and elliptic keys start in base64, for a key whose header stands apart.
        (PRIVATE_KEY, rb"MI(?:I[\w+/]{3}IBA(?:zCC|DANBgkqhkiG|AK[BC])|GHAgEAMBMGByqGSM49)[\w+/]{20}"),
        (PRIVATE_KEY, rb"MHcCAQEEI[\w+/]{40}"),
        (PRIVATE_KEY, rb"b3BlbnNzaC1rZXktdjEAAAAA[\w+/]{20}"),
        (PRIVATE_KEY, rb"Private-Lines: \d+\s+[\w+/]{20}"),  # PuTTY
        ("a storage account's key", rb"AccountKey=(?!Eby8vdM02xNO)[\w+/]{86}=="),  # The emulator's is public.
        ("an application's client secret", rb"Q~(?<=[\w~.-]{3}[78]Q~)[\w~.-]{31,34}(?![\w~.-])"),
        ("a GitHub token", rb"gh(?<!\wgh)[pousr]_(?![xX]{8})[A-Za-z0-9]{36}\b"),
        ("a GitHub token", rb"github_pat_(?![xX]{8})\w{82}"),
    )
]
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{40,}")
# Base64 spells a text in one of three ways, by where it starts.
_HEADER_IN_BASE64 = [b64encode(b"PRIVATE KEY-----"[start : start + 12]) for start in range(3)]


def secret_in(data: bytes) -> str | None:
    """What kind it is."""
    plain = data.replace(b"\0", b"")  # That is enough to read the ASCII in UTF-16.
    if any(header in plain for header in _HEADER_IN_BASE64):
        plain = b"\n".join([plain, *decoded_runs(plain)])
    return next((name for name, form in _FORMS if form.search(plain)), None)


def decoded_runs(data: bytes) -> Iterator[bytes]:
    """What stands in `data` as base64, the way Bicep's `loadFileAsBase64` puts a file into a template."""
    for run in _BASE64.findall(data):
        yield b64decode((run[:-1] if len(run) % 4 == 1 else run) + b"==")
