"""`guid`, `uniqueString` and `getRoleAssignmentName`."""

import re
from typing import Any

from armnorm.functions.characters import as_text, check_size, folded, size
from armnorm.functions.members import member
from armnorm.functions.values import Undecided

_GUID_NAMESPACE = bytes.fromhex("11fb06fb712d4ddd98c7e71bbd588830")
_GUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NAME = "[a-z0-9][a-z0-9_.-]*"
_ASSIGNMENT = {
    "scope": rf"/providers/microsoft\.management/managementgroups/{_NAME}"
    rf"|/subscriptions/{_GUID}(/resourcegroups/{_NAME}(/providers/[a-z]+\.[a-z]+(/(?!providers/)[a-z]+/{_NAME})+)?)?",
    "principalId": _GUID,
    "roleDefinitionId": rf"(/subscriptions/{_GUID})?/providers/microsoft\.authorization/roledefinitions/{_GUID}",
}
_BASE_32 = "abcdefghijklmnopqrstuvwxyz234567"
_WORD = 2**32
# Per lane: two multipliers, the rotation between them, the lane's own rotation, and its addend.
_LANES = ((0x239B961B, 0xAB0E9789, 15, 19, 0x561CCD1B), (0xAB0E9789, 0x239B961B, 17, 13, 0x0BCAA747))


def _seed(values: tuple[Any, ...]) -> bytes:
    length = -1
    for value in values:
        check_size(length := length + 1 + size(as_text(value)))
    return "-".join(values).encode()


def guid(*values: Any) -> str:
    """A version 5 UUID."""
    from hashlib import sha1

    digits = sha1(_GUID_NAMESPACE + _seed(values), usedforsecurity=False).hexdigest()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-5{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:32]}"


def role_assignment_name(assignment: Any) -> str:
    """The engine checks the form of each part, so only the usual forms are decided."""
    scope, principal, role = (folded(as_text(member(assignment, name))).lower() for name in _ASSIGNMENT)
    if len(assignment) > len(_ASSIGNMENT):
        raise Undecided
    if not all(map(re.fullmatch, _ASSIGNMENT.values(), (scope, principal, role))):
        raise Undecided
    return guid(scope, principal, role.rpartition("/")[2])


def unique_string(*values: Any) -> str:
    bits = _murmur64(_seed(values)) << 1
    return "".join(_BASE_32[bits >> shift & 31] for shift in range(60, -1, -5))


def _rotated(word: int, bits: int) -> int:
    word %= _WORD
    return (word << bits | word >> (32 - bits)) % _WORD


def _spread(word: int) -> int:
    for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        word = (word ^ word >> shift) * multiplier % _WORD
    return word


def _murmur64(data: bytes) -> int:
    """The two-lane, 32-bit variant of MurmurHash3."""
    state = [0, 0]
    for start in range(0, len(data), 8):
        for lane, (before, after, between, turn, addend) in enumerate(_LANES):
            word = int.from_bytes(data[start + 4 * lane : start + 4 * lane + 4], "little")
            state[lane] ^= _rotated(word * before, between) * after % _WORD
            if start + 8 <= len(data):
                state[lane] = ((_rotated(state[lane], turn) + state[1 - lane]) * 5 + addend) % _WORD
    low, high = (word ^ len(data) for word in state)
    low, high = _spread((low + high) % _WORD), _spread((low + 2 * high) % _WORD)
    return (low + 2 * high) % _WORD << 32 | (low + high) % _WORD
