"""Downloads a file from an address that a service has named, and which could be any."""

import ipaddress
import socket
import time
from contextlib import suppress

import httpx
import socksio

from pubsift.errors import ServiceError
from pubsift.formats.streams import limits
from pubsift.sources.service import new_client

_LONGEST = 300  # seconds for one file
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def download(address: str, named_by: str) -> bytes:
    """`named_by` is the service's own address. A link leads to no other private host."""
    own = httpx.URL(named_by).host

    def check(request: httpx.Request) -> None:  # also at each redirect
        host = request.url.host
        is_near = host == own or (own in _LOOPBACK and host in _LOOPBACK)
        if not is_near and not all(one.is_global for one in _addresses(host)):
            raise ServiceError(f"{host} is on a private network")

    content, end = bytearray(), time.monotonic() + _LONGEST
    try:
        host = httpx.URL(address).host
        with new_client(host) as client:
            client.event_hooks["request"].append(check)
            with client.stream("GET", address, headers={"Accept": "application/pdf,*/*"}) as reply:
                if not reply.is_success:
                    raise ServiceError(f"{host} answered HTTP {reply.status_code}")
                for block in reply.iter_bytes():
                    content += block
                    if len(content) > limits.DOCUMENT_BYTES or time.monotonic() > end:
                        raise ServiceError(f"the file at {host} is too large, or comes too slowly")
    except (httpx.HTTPError, httpx.InvalidURL, socksio.SOCKSError, UnicodeError):
        raise ServiceError("its open copy can't be reached") from None
    return bytes(content)


def _addresses(host: str) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    """Behind a proxy, a name may resolve to none here."""
    with suppress(OSError):
        return [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    return []
