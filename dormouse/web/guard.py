"""Which addresses a link may lead to: the defence against server-side request forgery."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from dormouse.errors import WebError
from dormouse.lang.translation import _

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# `is_global` passes these, in some or all versions of Python. Cloud hosts serve metadata there.
_CLOUD_METADATA = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def permitted_addresses(host: str, port: int, allowed_hosts: Collection[str]) -> list[str]:
    """Resolves `host` once. The caller must connect to these addresses, and not to the name.

    Otherwise a name could resolve to a public address for the check and to a private one for
    the connection (DNS rebinding).
    """
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise WebError(_("Its host was not found. Check the address and the network.")) from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if host.rstrip(".") in allowed_hosts:
        return addresses
    if public := [address for address in addresses if is_public(ip_address(address))]:
        return public
    raise WebError(
        _(
            "It leads to this machine or a private network. If that host is yours, add it to "
            "DORMOUSE_LINK_HOSTS."
        )
    )


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        is_metadata = any(address in network for network in _CLOUD_METADATA)
        return address.is_global and not address.is_multicast and not is_metadata
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if embedded := address.ipv4_mapped or address.sixtofour:
        return is_public(embedded)
    return address in _GLOBAL_UNICAST and address.is_global
