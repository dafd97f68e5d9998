"""The address guard: a crawled page must not lead the crawler into the owner's private network."""

import asyncio
import socket
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Any

from longline.urls import hostname_of, site_of

_NAT64 = IPv6Network("64:ff9b::/96")


class PrivateAddressError(OSError):
    def __init__(self, address: str) -> None:
        super().__init__(f"{address} is not a public address; add its network to crawl.allow_networks")


def _as_routed(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address inside an IPv6 one that stands for it."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


class AddressGuard:
    def __init__(self, seeds: Iterable[str], allowed: Sequence[IPv4Network | IPv6Network]) -> None:
        self._seed_sites = {site_of(seed) for seed in seeds}
        self._allowed = allowed

    def trusts(self, url: str) -> bool:
        """A seed's host may be anywhere: the owner named it."""
        return site_of(url) in self._seed_sites

    def check(self, written: str) -> None:
        address = _as_routed(ip_address(written))
        is_site_local = isinstance(address, IPv6Address) and address.is_site_local
        is_public = address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)
        if not is_public and not any(address in network for network in self._allowed):
            raise PrivateAddressError(str(address))

    def open_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """Checks the very address to be connected to, so a name cannot resolve anew in between."""
        family, kind, protocol, _, address = address_info
        self.check(address[0])
        return socket.socket(family, kind, protocol)

    async def check_name(self, url: str) -> None:
        """For a proxied request, whose connection the proxy makes: check what the name means here."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(hostname_of(url), None)
        except (socket.gaierror, UnicodeError):
            return  # behind a proxy, outside names often resolve only there
        for *_, address in found:
            self.check(str(address[0]))
