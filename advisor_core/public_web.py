"""Requests to addresses that strangers chose. They may reach the public web, and nothing behind our firewall."""

import asyncio
import re
import socket
import ssl
import threading
import zlib
from collections.abc import Awaitable, Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from advisor_core.errors import BadInput, SourceDown

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

MAX_REDIRECTS = 5
CONNECT_SECONDS = 2.0
"""Long enough to cross the world, and short enough that a blocked network costs little."""
USER_AGENT = "Mozilla/5.0 (compatible; a2a-financial-advisor)"

_HOST = re.compile(r"[\w.:-]+")
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_NOT_PUBLIC = (
    # Some Python releases take these for global: IETF protocol assignments, 6to4 relays and IPv6 documentation.
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("3fff::/20"),
    ip_network("168.63.129.16/32"),  # Azure's platform services answer at this public-looking address.
)


class NotPublic(BadInput):
    """The address is not a public http(s) address."""


class NoAddress(NotPublic):
    """The host's name does not resolve, so nothing is known of where it is."""


def is_public(address: Address) -> bool:
    """Whether this is one machine on the public internet. IPv6 that wraps IPv4 is judged by what it wraps."""
    if isinstance(address, IPv6Address):
        wrapped = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if wrapped is not None:
            return is_public(wrapped)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _NOT_PUBLIC)


async def system_resolver(host: str) -> list[str]:
    """The host's addresses."""
    # A lookup cannot be cancelled. In the loop's own pool a hung one would starve other work and delay the exit.
    result: Future[list[str]] = Future()
    result.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            result.set_result([str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)])
        except (OSError, UnicodeError) as error:
            result.set_exception(OSError(str(error)))

    threading.Thread(target=look_up, daemon=True).start()
    return await asyncio.wrap_future(result)


@dataclass(frozen=True)
class Page:
    """What a web address holds."""

    content: bytes
    media_type: str
    charset: str | None


@dataclass(frozen=True)
class PublicWeb:
    """The guard. `trusted_hosts` are the names, in lower case, that an operator allows to be private."""

    trusted_hosts: Collection[str] = ()
    resolve: Resolver = system_resolver

    async def check(self, url: str | httpx.URL) -> list[Address]:
        """The addresses behind `url`. Raises `NotPublic` unless it is http(s) and all of them are public."""
        host = _host_of(url)
        try:
            addresses = [ip_address(host)]
        except ValueError:
            addresses = await self._look_up(host)
        if host not in self.trusted_hosts and not all(map(is_public, addresses)):
            raise NotPublic(f"{host} is not on the public internet. Give a public address.")
        return addresses

    def transport(self) -> httpx.AsyncBaseTransport:
        """A transport that checks every request, redirects included, and connects only to an address it checked."""
        return _PinnedTransport(self)

    async def fetch(self, url: str, max_bytes: int, seconds: float) -> Page:
        """Get a page. Raises `NotPublic`, or `SourceDown` if it fails or passes a limit."""
        headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
        timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
        host = _host_of(url)
        try:
            async with (
                asyncio.timeout(seconds),
                httpx.AsyncClient(transport=self.transport(), headers=headers, timeout=timeout) as client,
            ):
                return await _follow(client, client.build_request("GET", url), max_bytes)
        except TimeoutError:
            raise SourceDown(f"{host} did not answer in time.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, zlib.error) as error:
            raise SourceDown(f"{host} could not be read ({type(error).__name__}).") from error

    async def _look_up(self, host: str) -> list[Address]:
        with suppress(OSError):
            if found := await self.resolve(host):
                return [ip_address(text) for text in dict.fromkeys(found)]
        raise NoAddress(f"{host} has no address. Check its spelling.")


def _host_of(url: str | httpx.URL) -> str:
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        host = parsed.raw_host.decode("ascii")
        if parsed.scheme in ("http", "https") and _HOST.fullmatch(host) and 0 <= (parsed.port or 0) < 2**16:
            return host
    raise NotPublic("That is not a web address. Give one that starts with http:// or https://.")


@cache
def certificates() -> ssl.SSLContext:
    """They are slow to load, so all clients share them."""
    return httpx.create_ssl_context()


class _PinnedTransport(httpx.AsyncBaseTransport):
    """Puts the checked address in the host's place, so that a second lookup cannot give another."""

    def __init__(self, web: PublicWeb) -> None:
        self._web = web
        # The pool knows a connection by its address alone, so a kept one could serve a name it was not verified for.
        self._inner = httpx.AsyncHTTPTransport(certificates(), limits=httpx.Limits(max_keepalive_connections=0))

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        *others, last = await self._web.check(request.url)
        for address in others:
            with suppress(httpx.ConnectError):
                return await self._send(request, address)
        return await self._send(request, last)

    async def _send(self, request: httpx.Request, address: Address) -> httpx.Response:
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=str(address)),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": _host_of(request.url)},
        )
        return await self._inner.handle_async_request(pinned)

    async def aclose(self) -> None:
        await self._inner.aclose()


async def _follow(client: httpx.AsyncClient, request: httpx.Request, max_bytes: int) -> Page:
    # httpx would follow redirects itself, but it reads their bodies whole.
    for _ in range(MAX_REDIRECTS + 1):
        async with aclosing(await client.send(request, stream=True)) as response:
            if response.next_request is None:
                return await _read(response, max_bytes)
            request = response.next_request
    raise SourceDown(f"{request.url.host} redirects too many times.")


async def _read(response: httpx.Response, max_bytes: int) -> Page:
    host = response.url.host
    if not response.is_success:
        raise SourceDown(f"{host} answered with status {response.status_code}.")
    content = bytearray()
    async for chunk in response.aiter_raw():
        content += chunk
        if len(content) > max_bytes:
            break
    if len(content) <= max_bytes and response.headers.get("Content-Encoding", "").lower() == "gzip":
        # Unpacked here, with a bound: httpx would unpack a small download to any size.
        content = bytearray(zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(content, max_bytes + 1))
    if len(content) > max_bytes:
        raise SourceDown(f"{host} sent a page that is too large.")
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Page(bytes(content), media_type, response.charset_encoding)
