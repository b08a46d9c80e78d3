"""Hashes, base64 and URIs."""

import base64
import re
import struct
import uuid
from typing import Any
from urllib.parse import quote, unquote_plus, urljoin

from armnorm.evaluation.errors import Undecided
from armnorm.evaluation.functions.formatting import parse_json
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.values import expect

_GUID_NAMESPACE = uuid.UUID("11fb06fb-712d-4ddd-98c7-e71bbd588830")
_WORD = 2**32
# Per lane: two multipliers, the rotation between them, the lane's own rotation, and its addend.
_LANES = ((0x239B961B, 0xAB0E9789, 15, 19, 0x561CCD1B), (0xAB0E9789, 0x239B961B, 17, 13, 0x0BCAA747))


def _seed(first: Any, rest: tuple[Any, ...]) -> str:
    return "-".join(expect(value, str) for value in (first, *rest))


@builtin("guid")
def _guid(first: Any, *rest: Any) -> str:
    return str(uuid.uuid5(_GUID_NAMESPACE, _seed(first, rest)))


@builtin("uniqueString")
def _unique_string(first: Any, *rest: Any) -> str:
    return base64.b32encode(_murmur64(_seed(first, rest).encode()).to_bytes(8))[:13].decode().lower()


def _murmur64(data: bytes) -> int:
    """The two-lane, 32-bit variant of MurmurHash3 that ARM uses."""

    def rotated(word: int, bits: int) -> int:
        word %= _WORD
        return (word << bits | word >> (32 - bits)) % _WORD

    def spread(word: int) -> int:
        for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
            word = (word ^ word >> shift) * multiplier % _WORD
        return word

    state = [0, 0]
    for number, block in enumerate(struct.iter_unpack("<II", data + bytes(-len(data) % 8))):
        for lane, (before, after, between, turn, addend) in enumerate(_LANES):
            state[lane] ^= rotated(block[lane] * before, between) * after % _WORD
            if number < len(data) // 8:
                state[lane] = ((rotated(state[lane], turn) + state[1 - lane]) * 5 + addend) % _WORD
    low, high = (word ^ len(data) for word in state)
    low, high = spread((low + high) % _WORD), spread((low + 2 * high) % _WORD)
    return (low + 2 * high) % _WORD << 32 | (low + high) % _WORD


@builtin("base64", derives=True)
def _base64(value: Any) -> str:
    return base64.b64encode(expect(value, str).encode()).decode()


@builtin("base64ToString", derives=True)
def _base64_to_string(value: Any) -> str:
    return base64.b64decode("".join(expect(value, str).split()), validate=True).decode(errors="replace")


builtin("base64ToJson", derives=True)(lambda value: parse_json(_base64_to_string(value)))
builtin("dataUri", derives=True)(lambda value: f"data:text/plain;charset=utf-8;base64,{_base64(value)}")
builtin("uriComponent", derives=True)(lambda value: quote(expect(value, str), safe=""))
builtin("uriComponentToString", derives=True)(lambda value: unquote_plus(expect(value, str)))


@builtin("dataUriToString", derives=True)
def _data_uri_to_string(value: Any) -> str:
    header, data = expect(value, str).split(",", 1)
    return _base64_to_string(data) if header.endswith(";base64") else unquote_plus(data)


@builtin("uri", derives=True)
def _uri(base: Any, relative: Any) -> str:
    if "://" not in expect(base, str):
        raise ValueError
    joined: str = urljoin(base, expect(relative, str))
    # .NET also normalises hosts, ports and escapes. Where it would, the result stays symbolic.
    plain = re.fullmatch(r"(https?://[a-z0-9.-]+)(/[\w./~$@:=&?+,;-]*)?", joined, re.ASCII)
    if not plain or "//" in base[8:] or "//" in relative or (base + relative).endswith(("?", "#")):
        raise Undecided
    return joined if plain[2] else joined + "/"
