"""CIDR arithmetic."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

from armnorm.evaluation.errors import Undecided
from armnorm.evaluation.functions.registry import builtin
from armnorm.evaluation.values import expect


def _network(value: Any) -> IPv4Network | IPv6Network:
    if "/" not in expect(value, str):  # ARM guesses a prefix from the address class.
        ip_network(value)
        raise Undecided
    return ip_network(value, strict=False)


@builtin("parseCidr", derives=True)
def _parse_cidr(value: Any) -> dict[str, Any]:
    network = _network(value)
    reserved = int(network.version == 4 and network.num_addresses > 2)
    return {
        "network": str(network[0]),
        "netmask": str(network.netmask),
        **({"broadcast": str(network[-1])} if network.version == 4 else {}),
        "firstUsable": str(network[reserved]),
        "lastUsable": str(network[-2 if network.version == 4 and network.num_addresses > 1 else -1]),
        "cidr": network.prefixlen,
    }


@builtin("cidrSubnet", derives=True)
def _cidr_subnet(value: Any, prefix: Any, index: Any) -> str:
    network = _network(value)
    if not network.prefixlen <= expect(prefix, int) <= network.max_prefixlen or expect(index, int) < 0:
        raise ValueError
    return f"{network[index << (network.max_prefixlen - prefix)]}/{prefix}"


@builtin("cidrHost", derives=True)
def _cidr_host(value: Any, index: Any) -> str:
    network = _network(value)
    if not 0 <= expect(index, int) < network.num_addresses - (2 if network.version == 4 else 1):
        raise ValueError
    return str(network[index + 1])
