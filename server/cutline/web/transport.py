"""One request and its reply, with caps on size and time."""

import asyncio
import socket
import ssl
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import aiohttp
import certifi
import truststore
from yarl import URL

from cutline import limits
from cutline.errors import SourceError
from cutline.messages import say
from cutline.web import guard
from cutline.web.proxies import proxy_for

NATIVE_CERTIFICATES = sys.platform in ("darwin", "win32")
"""Elsewhere OpenSSL's store is the system's, and truststore would read it anew for every connection."""

STALLED_SECONDS = 60
CLOSING_SECONDS = 2
"""How long to wait for a connection whose loop a plugin may be blocking."""


@dataclass(frozen=True)
class Reply:
    url: str
    """The address that answered, after any redirects."""
    status: int
    content_type: str
    """The whole header, with its charset."""
    body: bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Request:
    url: URL
    headers: Mapping[str, str]
    expire: float
    limit: int = limits.PAGE_BYTES
    timeout: float = 20.0
    retries: int = 2
    per_minute: float | None = None
    at_once: int | None = None
    cool_down: float | None = None
    method: str = "GET"
    json: Any = None
    form: Mapping[str, str | bytes] | None = None
    write: Callable[[bytes, int | None], object] | None = None
    """Takes a good reply's body in pieces, which are then not kept."""


class TransientError(SourceError):
    """A failure that another try may not meet. `wait` is the seconds that the host asked for, or 0."""

    def __init__(self, message: str, status: int | None = None, wait: float = 0) -> None:
        super().__init__(message, status)
        self.wait = wait


class Transport:
    """Keeps pools of connections apart, so that one opened to a trusted host serves no guarded request."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[asyncio.AbstractEventLoop, str], aiohttp.ClientSession] = {}

    async def send(self, request: Request, *, trusted: bool) -> tuple[Reply, Mapping[str, str]]:
        """The reply, whatever its status, and its headers. No error holds more of the URL than its host."""
        url, proxy = request.url, await asyncio.to_thread(proxy_for, request.url)
        if proxy and not trusted:
            url = await guard.through_proxy(url)
        # The proxy is the user's own choice, and may well be on this machine.
        guarded = not (trusted or proxy)
        try:
            return await self._send(replace(request, url=url), proxy, guarded)
        except guard.NeedsHttps:
            return await self._send(replace(request, url=guard.over_https(url)), proxy, guarded)

    async def _send(
        self, request: Request, proxy: URL | None, guarded: bool
    ) -> tuple[Reply, Mapping[str, str]]:
        host, scheme = request.url.host, request.url.scheme
        secure = "https" in (scheme, proxy and proxy.scheme)
        try:
            async with self._session(scheme if guarded else "unguarded").request(
                request.method,
                request.url,
                headers=request.headers,
                json=request.json,
                data=_multipart(request.form) if request.form else None,
                allow_redirects=False,
                proxy=proxy,
                ssl=await asyncio.to_thread(_tls_context) if secure else True,
            ) as response:
                if request.write and response.status < 300:
                    body = await _stream(response, request.limit, request.write)
                else:
                    body = await _read(response, request.limit)
                kind = response.headers.get("Content-Type", "")
                return Reply(str(request.url.with_user(None)), response.status, kind, body), response.headers
        except aiohttp.ClientHttpProxyError as refusal:
            cause = "wants a valid password" if refusal.status == 407 else f"did not connect to {host}"
            error = SourceError(f"The proxy {cause} (HTTP {refusal.status}).")
        except aiohttp.ClientConnectorError as failure:
            error = SourceError(_not_connected(failure, request.url, proxy))
        except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError, OSError):
            error = TransientError(f"{host} broke off its reply.")
        except aiohttp.ClientError:
            error = SourceError(f"{host} sent a reply that is not HTTP.")
        except ValueError:
            error = SourceError(f"The request to {host} holds characters that cannot be sent.")
        # Raised out here, since aiohttp's own errors quote the whole address, key and all.
        raise error

    async def close(self) -> None:
        sessions, self._sessions = self._sessions, {}
        closing = [
            asyncio.wrap_future(asyncio.run_coroutine_threadsafe(session.close(), loop))
            for (loop, _), session in list(sessions.items())
            if loop.is_running()
        ]
        if closing:
            await asyncio.wait(closing, timeout=CLOSING_SECONDS)

    def _session(self, pool: str) -> aiohttp.ClientSession:
        key = (asyncio.get_running_loop(), pool)
        if key not in self._sessions:
            guarded = pool != "unguarded"
            resolver = guard.PublicResolver(https=pool == "https") if guarded else aiohttp.ThreadedResolver()
            self._sessions[key] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=resolver, family=socket.AF_UNSPEC, limit=64),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None),
                max_field_size=65_536,  # News sites send very long security policies.
            )
        return self._sessions[key]


def _not_connected(failure: aiohttp.ClientConnectorError, url: URL, proxy: URL | None) -> str:
    at_proxy = proxy is not None and (failure.host, failure.port) == (proxy.raw_host, proxy.port)
    peer = f"the proxy {failure.host}" if at_proxy else url.host or ""
    if isinstance(failure, aiohttp.ClientSSLError):
        return f"No secure connection to {peer}: it has no valid certificate, or does not speak HTTPS."
    if isinstance(failure, aiohttp.ClientConnectorDNSError):
        return say("Could not look up {host}: is this machine online?", host=peer)
    return say("Could not connect to {host}.", host=peer)


@cache
def _tls_context() -> ssl.SSLContext:
    """Trust what the system trusts, such as a company's own authority, and what `SSL_CERT_FILE` names."""
    if NATIVE_CERTIFICATES:
        native = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        native.set_default_verify_paths()
        return native
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # A slim container has no store.
    return context


def _multipart(fields: Mapping[str, str | bytes]) -> aiohttp.FormData:
    form = aiohttp.FormData()
    for name, value in fields.items():
        file = {"filename": "picture.jpg", "content_type": "image/jpeg"} if isinstance(value, bytes) else {}
        form.add_field(name, value, **file)
    return form


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    """Counts bytes after decompression. Of an error's body, the start is enough."""
    too_large = SourceError(f"{response.url.host} sent more than {limit / 2**20:.3g} MB.")
    wanted = response.status < 300
    if wanted and (response.content_length or 0) > limit:
        raise too_large
    body = bytearray()
    async for chunk in response.content.iter_chunked(65_536):
        body += chunk
        if not wanted and len(body) >= 65_536:
            break
        if wanted and len(body) > limit:
            raise too_large
    return bytes(body)


async def _stream(
    response: aiohttp.ClientResponse, limit: int, write: Callable[[bytes, int | None], object]
) -> bytes:
    """Hand the body to `write` in pieces, with its size if that is known. Nothing is left to return."""
    size, received = None if "Content-Encoding" in response.headers else response.content_length, 0
    while chunk := await asyncio.wait_for(response.content.readany(), STALLED_SECONDS):
        received += len(chunk)
        if max(received, size or 0) > limit:
            raise SourceError(f"{response.url.host} sent more than {limit / 2**20:.0f} MB.")
        write(chunk, size)
    return b""
