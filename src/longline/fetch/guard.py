"""The address guard: a crawled page must not lead the crawler into the owner's private network."""

import asyncio
import re
import socket
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

from aiohttp import ThreadedResolver
from aiohttp.abc import ResolveResult

from longline.messages import Message
from longline.urls import hostname_of, site_of

_NAT64 = IPv6Network("64:ff9b::/96")
# Clash, Surge and sing-box answer each name with a fake IP from these, and resolve it on connection.
_FAKE_NETWORKS = tuple(map(ip_network, ("198.18.0.0/15", "fc00::/18", "fdfe:dcba:9876::/48")))
_SURELY_PUBLIC_NAME = "example.com"  # only ever resolved
# An address written out, a name of one label, or one under a suffix that only local networks use.
_NO_PUBLIC_NAME = re.compile(
    r"[\d.]+|.*:.*|[^.]*|.*\.(?:local|localhost|localdomain|lan|home|corp|internal|intranet|private|arpa)"
)


def not_public(address: str) -> Message:
    """Return the reason for which an IP address is refused."""
    return Message(
        "ip-not-public",
        "{address} is not a public address; add its network to crawl.allow_networks",
        address=address,
    )


class PrivateAddressError(OSError):
    """The guard refused to connect to an IP address that is not public."""

    def __init__(self, address: str) -> None:
        super().__init__(not_public(address))


def _as_routed(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Return the IPv4 address that a mapped, NAT64 or 6to4 address embeds, or else the address itself."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def is_public(written: str) -> bool:
    """Return whether anyone on the internet could reach this IP address."""
    address = _as_routed(ip_address(written))
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)


async def has_public_name(url: str) -> bool:
    """Return whether a URL's host resolves here, and only to public addresses."""
    addresses = await _addresses_of(hostname_of(url))
    return bool(addresses) and all(map(is_public, addresses))


def _is_fake(written: str) -> bool:
    address = _as_routed(ip_address(written))
    return any(address in network for network in _FAKE_NETWORKS)


def _is_fake_ip_for(name: str, address: str) -> bool:
    """Return whether a fake-IP proxy may have given this address for a public name."""
    return _is_fake(address) and not _NO_PUBLIC_NAME.fullmatch(name.rstrip("."))


async def _addresses_of(name: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, None)
    except (socket.gaierror, UnicodeError):
        return []
    return [str(address[0]) for *_, address in found]


class AddressGuard:
    """The check that connections go only to public addresses, allowed networks or the seeds' hosts."""

    def __init__(self, seeds: Iterable[str], allowed: Sequence[IPv4Network | IPv6Network]) -> None:
        self._seed_sites = {site_of(seed) for seed in seeds}
        self._allowed = allowed
        self._fake_ips: set[str] = set()

    def trusts(self, url: str) -> bool:
        """Return whether `url` is on a seed's site, which may have any address because the owner named it."""
        return site_of(url) in self._seed_sites

    def check(self, written: str) -> None:
        """Raise PrivateAddressError unless this IP address is public or in an allowed network."""
        address = _as_routed(ip_address(written))
        if not is_public(written) and not any(address in network for network in self._allowed):
            raise PrivateAddressError(str(address))

    def open_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """Check the address and create a socket for it. Checking this late defeats DNS rebinding."""
        family, kind, protocol, _, address = address_info
        if address[0] not in self._fake_ips:
            self.check(address[0])
        return socket.socket(family, kind, protocol)

    async def check_name(self, url: str) -> None:
        """Check what a URL's host resolves to here, for a request whose connection a proxy makes."""
        name = hostname_of(url)
        for address in await _addresses_of(name):  # behind a proxy, outside names often resolve only there
            if not _is_fake_ip_for(name, address):
                self.check(address)

    async def note_resolved(self, name: str, addresses: Iterable[str]) -> None:
        """Allow a name's fake IPs if every name resolves to one, as when a proxy takes all traffic."""
        fakes = {address for address in addresses if _is_fake_ip_for(name, address)}
        if fakes - self._fake_ips and any(map(_is_fake, await _addresses_of(_SURELY_PUBLIC_NAME))):
            self._fake_ips |= fakes


class GuardedResolver(ThreadedResolver):
    """A DNS resolver that tells the guard which name each address was found for."""

    def __init__(self, guard: AddressGuard) -> None:
        super().__init__()
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        await self._guard.note_resolved(host, (each["host"] for each in found))
        return found
