"""Where a URL from a stranger may lead."""

import ipaddress
import socket
from dataclasses import dataclass

from sandbox.errors import Cause, EndpointRefused

# Ranges that lead inward although some versions of Python call them global: protocol assignments,
# Azure's host agent, and IPv6 forms that wrap an IPv4 address.
_INWARD = tuple(
    map(ipaddress.ip_network, ("192.0.0.0/24", "168.63.129.16/32", "2001::/23", "2002::/16"))
)
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text.partition("%")[0])
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    inward = any(address in network for network in _INWARD)
    return address.is_global and not address.is_multicast and not inward


@dataclass(frozen=True)
class AddressPolicy:
    # The `host:port` pairs that the operator lets through, over plain HTTP too.
    allowed: frozenset[str] = frozenset()
    # Whether this machine may be named, at any port.
    loopback: bool = False

    def _allows(self, host: str, port: int) -> bool:
        if self.loopback and host.lower() in ("localhost", "127.0.0.1", "::1"):
            return True
        return f"{f'[{host}]' if ':' in host else host}:{port}".lower() in self.allowed

    def check_url(self, url: str) -> None:
        """What can be told without the network."""
        import httpx2

        # Read by the parser that will make the request, so that the two cannot disagree.
        try:
            parts = httpx2.URL(url)
            host = parts.raw_host.decode() if parts.host else ""
        except (httpx2.InvalidURL, ValueError):
            raise EndpointRefused(
                "the base URL does not hold a valid host name", Cause.ADDRESS
            ) from None
        if self._allows(host, parts.port or (443 if parts.scheme == "https" else 80)):
            return
        if parts.scheme != "https":
            raise EndpointRefused("the base URL must start with https://", Cause.ADDRESS)
        try:
            private = not is_public(host)
        except ValueError:
            private = f".{host}".rstrip(".").endswith(".localhost")
        if private:
            raise EndpointRefused(f"{host} is not a public address", Cause.ADDRESS)

    def addresses(self, host: str, port: int) -> list[str]:
        """Connect to exactly these, since a second look-up could answer differently."""
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if not self._allows(host, port) and not all(map(is_public, addresses)):
            raise EndpointRefused(f"{host} does not resolve to a public address", Cause.ADDRESS)
        return addresses
