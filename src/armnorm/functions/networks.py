"""CIDR arithmetic, on ranges in their usual form. The engine makes something of nearly any other text."""

import re
from typing import TYPE_CHECKING, Any

from armnorm.functions.characters import as_text
from armnorm.functions.values import INT32, Failure, Undecided, as_int

if TYPE_CHECKING:
    from ipaddress import IPv4Network, IPv6Network

_MAX_BITS = 20  # The engine lists the subnets, and never finishes if they are many.


def _network(value: Any) -> "IPv4Network | IPv6Network":
    from ipaddress import ip_network

    if not re.fullmatch("([0-9.]{7,15}|[0-9A-Fa-f:]{2,39})/(0|[1-9][0-9]{,2})", text := as_text(value)):
        raise Undecided
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise Undecided from None


def _address(network: "IPv4Network | IPv6Network", index: int) -> str:
    """.NET writes some IPv6 addresses with an IPv4 address at their end."""
    address = network[index]
    if address.version == 6 and (int(address) < 2**64 or "5efe" in str(address)):
        raise Undecided
    return str(address)


def parse_cidr(value: Any) -> dict[str, Any]:
    network = _network(value)
    count = network.num_addresses if network.version == 4 else 0
    return {
        "network": _address(network, 0),
        "netmask": str(network.netmask),
        **({"broadcast": _address(network, -1)} if count else {}),
        "firstUsable": _address(network, 1 if count > 2 else 0),
        "lastUsable": _address(network, -2 if count > 1 else -1),
        "cidr": network.prefixlen,
    }


def cidr_subnet(value: Any, prefix: Any, index: Any) -> str:
    prefix, index, network = as_int(prefix), as_int(index, INT32), _network(value)
    if network.prefixlen + _MAX_BITS < prefix <= network.max_prefixlen:
        raise Undecided
    if not network.prefixlen <= prefix <= network.max_prefixlen or not 0 <= index < 2 ** (prefix - network.prefixlen):
        raise Failure("the range has no such subnet")
    return f"{_address(network, index << (network.max_prefixlen - prefix))}/{prefix:d}"


def cidr_host(value: Any, index: Any) -> str:
    index, network = as_int(index, INT32), _network(value)
    if not 0 <= index < 2**_MAX_BITS:
        raise Undecided
    if index >= network.num_addresses - 2:
        raise Failure("the range has no such host")
    return _address(network, index + 1)
