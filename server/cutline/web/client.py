"""The client that plugins and the core fetch through."""

import asyncio
import copy
import json as jsonlib
import math
import os
import random
import tempfile
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack
from urllib.parse import urljoin
from weakref import WeakValueDictionary

from yarl import URL

from cutline._version import __version__
from cutline.errors import SourceError
from cutline.messages import say
from cutline.values.encoding import clean_text
from cutline.web import guard, sharing
from cutline.web.cache import DAY, Cache, cache_scope
from cutline.web.rate_limit import COOL_DOWN, LONGEST_WAIT, RateLimiter, retry_after
from cutline.web.transport import Reply, Request, TransientError, Transport

USER_AGENT = f"Mozilla/5.0 (compatible; Cutline/{__version__}; picture verification)"
REDIRECTS = 8
PER_MINUTE = 300
BACKOFF = 0.5
JSON_EXPIRY = DAY / 4
PAGE_EXPIRY = 7 * DAY

_MOVED = (301, 302, 303, 307, 308)
_TRANSIENT = (429, 500, 502, 503, 504)
_HARMLESS = ("User-Agent", "Accept", "Accept-Encoding", "Accept-Language")
_T = TypeVar("_T")


class Options(TypedDict, total=False):
    """What every request takes."""

    params: Mapping[str, str | int]
    headers: Mapping[str, str]
    expire: float
    """Seconds to cache a good reply; 0 for not at all."""
    limit: int
    """The most bytes to read, after decompression."""
    timeout: float
    """Seconds for each try, redirects included."""
    retries: int
    """Further tries after a rate limit, a server error or a broken connection."""
    per_minute: float
    """The host's rate limit, shared by all that call it."""
    at_once: int
    """The most requests that the host may have under way."""
    cool_down: float
    """Seconds to leave the host alone after a 429 that has no Retry-After."""


class Http:
    """Fetches public addresses, and the `trusted` origins that the user configured.

    Every failure is a `SourceError` that names the host and holds no secret. Failures are never cached.
    It serves any event loop. All share the rate limits, and none waits for a lock that another holds.
    """

    def __init__(self, cache: Cache, *, offline: bool = False, trusted: Iterable[str] = ()) -> None:
        self._cache = cache.for_plugin("")
        self._offline = offline
        self._trusted = guard.origins([*trusted, *os.environ.get("CUTLINE_TRUSTED_ORIGINS", "").split(",")])
        self._own: frozenset[guard.Origin] = frozenset()
        self._secrets: tuple[str, ...] = ()
        self._transport = Transport()
        self._rate_limiter = RateLimiter()
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def for_plugin(self, *, trusted: Iterable[str] = (), secrets: Iterable[str] = ()) -> Self:
        """A client with more trusted origins and secrets, and the same connections and rate limits."""
        view = copy.copy(self)
        view._own = guard.origins(trusted)
        view._trusted = self._trusted | view._own
        view._secrets = (*self._secrets, *secrets)
        return view

    async def get(self, url: str, **options: Unpack[Options]) -> Reply:
        """A page or a picture."""
        request = _request(url, "*/*", **{"expire": PAGE_EXPIRY, **options})
        return await self._cached(request, lambda reply: (reply, True))

    async def download(
        self, url: str, write: Callable[[bytes, int | None], object], **options: Unpack[Options]
    ) -> None:
        """Hand a large file to `write` in pieces, with its size if known. One try, and nothing is cached."""
        request = _request(url, "*/*", write=write, **{**options, "expire": 0, "retries": 0})
        await self._cached(request, lambda _: (None, False))

    async def get_json(
        self,
        url: str,
        *,
        read: Callable[[Any], Any] | None = None,
        keep: Callable[[Any], bool] | None = None,
        **options: Unpack[Options],
    ) -> Any:
        """The reply's JSON, or what `read` makes of it.

        A reply is cached only if `read` returns and `keep` agrees, so let `read` raise `SourceError` for an
        error that comes with status 200. Its KeyError or TypeError is reported as a malformed reply.
        """
        request = _request(url, "application/json", **{"expire": JSON_EXPIRY, **options})
        return await self._cached(request, lambda reply: _interpret(reply, read, keep))

    async def post_json(
        self,
        url: str,
        json: Any = None,
        *,
        form: Mapping[str, str | bytes] | None = None,
        read: Callable[[Any], Any] | None = None,
        **options: Unpack[Options],
    ) -> Any:
        """Send JSON, or a multipart `form` whose bytes are JPEG files. Cached only if `expire` is given."""
        request = _request(
            url, "application/json", method="POST", json=json, form=form, **{"expire": 0, **options}
        )
        return await self._cached(request, lambda reply: _interpret(reply, read, None))

    async def post(self, url: str, json: Any, **options: Unpack[Options]) -> Reply:
        """Send JSON to a service whose reply may be anything, or nothing. Never cached."""
        request = _request(url, "*/*", method="POST", json=json, **{**options, "expire": 0})
        return await self._cached(request, lambda reply: (reply, False))

    async def pace(self, name: str, per_minute: float) -> None:
        """Wait for a turn under a rate limit. For libraries that open their own connections."""
        await self._rate_limiter.wait(name, per_minute)

    def may_share(self, url: str) -> bool:
        """Whether an address may be named to a service: it is public, and can hold no credential."""
        return sharing.may_share(url, self._own)

    async def retry(
        self,
        attempt: Callable[[], Awaitable[_T]],
        delay: Callable[[SourceError], float | None],
        *,
        retries: int = 2,
        longest_wait: float = LONGEST_WAIT,
    ) -> _T:
        """Repeat `attempt` after a failure, with doubling waits. For libraries that connect by themselves.

        `delay(error)` returns the seconds that the service asked for (or 0), or None if the failure is final.
        """
        for count in range(retries):
            try:
                return await attempt()
            except SourceError as error:
                if (asked := delay(error)) is None or asked > longest_wait:
                    raise
            await asyncio.sleep(asked or BACKOFF * 2**count * random.uniform(1, 1.5))
        return await attempt()

    def redact(self, text: str) -> str:
        """The text without this client's secrets."""
        return sharing.redact(text, self._secrets)

    async def close(self) -> None:
        await self._transport.close()

    async def _cached(self, request: Request, use: Callable[[Reply], tuple[_T, bool]]) -> _T:
        try:
            self._admit(request.url)
            if not request.expire:
                return use(await self._fetch(request))[0]
            headers = {name: value for name, value in request.headers.items() if name != "Accept"}
            key = repr([request.method, str(request.url), headers, request.json, request.form])
            # Two sources often find one page at once: the second waits, and reads it from the cache.
            async with self._locks.setdefault(
                (asyncio.get_running_loop(), cache_scope.get(), key), asyncio.Lock()
            ):
                if (stored := await self._cache.get(key)) is not None:
                    return use(_restore(stored))[0]
                reply = await self._fetch(request)
                value, keep = use(reply)
                if keep:
                    await self._cache.set(key, _flatten(reply), request.expire)
                return value
        except SourceError as error:
            if (clean := self.redact(" ".join(str(error).split()))[:300]) != str(error):
                error.args = (clean,)
            raise

    def _admit(self, url: URL) -> bool:
        """Whether the origin is trusted. Raises if it may not be fetched at all."""
        trusted = guard.origin(url) in self._trusted
        if self._offline and not (trusted and guard.is_loopback(url)):
            raise guard.Offline(f"Cutline is offline, so it does not fetch from {url.host}.")
        if not trusted and not guard.looks_public(url):
            raise guard.private(url.host)
        if not trusted and (url.user or url.password):
            raise guard.Refused(f"The address at {url.host} holds a password, so Cutline does not fetch it.")
        return trusted

    async def _fetch(self, request: Request) -> Reply:
        return await self.retry(
            lambda: self._attempt(request),
            lambda error: error.wait if isinstance(error, TransientError) else None,
            retries=request.retries,
        )

    async def _attempt(self, request: Request) -> Reply:
        try:
            async with self._rate_limiter.slot(_host(request.url), request.at_once):
                await self._throttle(request.url, request.per_minute)
                async with asyncio.timeout(request.timeout):
                    reply, headers = await self._follow(request)
        except TimeoutError:
            host, seconds = request.url.host or "", request.timeout
            message = say("{host} did not answer within {seconds} seconds.", host=host, seconds=seconds)
            raise SourceError(message) from None
        reply = self._scrub(reply)
        if 200 <= reply.status < 300:
            return reply
        if reply.status not in _TRANSIENT:
            raise SourceError(_failure(reply), reply.status)
        host, asked = _host(URL(reply.url)), retry_after(headers.get("Retry-After", "")) or 0
        if reply.status == 429:
            asked = asked or request.cool_down or COOL_DOWN.get(host, 0)
        if asked or reply.status == 429:
            self._rate_limiter.pause(host, asked or BACKOFF)
        raise TransientError(_failure(reply), reply.status, asked)

    async def _throttle(self, url: URL, per_minute: float | None = None) -> None:
        usual = math.inf if guard.is_loopback(url) else PER_MINUTE
        await self._rate_limiter.wait(_host(url), per_minute or usual)

    async def _follow(self, request: Request) -> tuple[Reply, Mapping[str, str]]:
        trusted = self._admit(request.url)
        for _ in range(REDIRECTS + 1):
            reply, headers = await self._transport.send(request, trusted=trusted)
            if reply.status not in _MOVED or "Location" not in headers:
                return reply, headers
            request = self._redirected(request, headers["Location"])
            was_trusted, trusted = trusted, self._admit(request.url)
            if trusted and not was_trusted:
                # A public page may not steer a request into the user's own services.
                if not guard.looks_public(request.url):
                    raise guard.private(request.url.host)
                trusted = False
            await self._throttle(request.url)
        raise SourceError(f"{request.url.host} redirects more than {REDIRECTS} times.")

    def _redirected(self, request: Request, location: str) -> Request:
        sent = " ".join([request.url.query_string, *request.headers.values(), str(request.url), location])
        if request.method != "GET" or self.redact(sent) != sent:
            host = request.url.host
            raise SourceError(f"{host} redirects, and a key or an upload never follows: check its address.")
        try:
            url = guard.parse(urljoin(str(request.url), location))
        except ValueError:
            raise SourceError(f"{request.url.host} redirects to something that is no address.") from None
        at_home = guard.origin(url) == guard.origin(request.url)
        headers = {name: value for name, value in request.headers.items() if at_home or name in _HARMLESS}
        return replace(request, url=url, headers=headers)

    def _scrub(self, reply: Reply) -> Reply:
        """Some services repeat the key in their reply. One as short as a word would spoil the rest."""
        body = reply.body
        for spelling in sharing.spellings(self._secrets):
            if len(spelling) >= 8:
                body = body.replace(clean_text(spelling).encode(), b"[secret]")
        address, mark, query = reply.url.partition("?")
        return replace(reply, url=address + mark + self.redact(query), body=body)


async def get_once(url: str, *, trusted: Iterable[str] = ()) -> Reply:
    """Fetch one address outside any check, and keep nothing of it."""
    with tempfile.TemporaryDirectory() as folder, closing(Cache(Path(folder))) as cache:
        http = Http(cache, trusted=trusted)
        try:
            return await http.get(url)
        finally:
            await http.close()


def _request(address: str, accept: str, **options: Any) -> Request:
    url = guard.parse(address)
    params = {key: clean_text(str(value)) for key, value in options.pop("params", {}).items()}
    headers = {"User-Agent": USER_AGENT, "Accept": accept, "Accept-Encoding": "gzip, deflate"}
    headers |= {name.title(): value for name, value in options.pop("headers", {}).items()}
    return Request(url=url.update_query(params) if params else url, headers=headers, **options)


def _host(url: URL) -> str:
    return url.host_port_subcomponent or ""


def _flatten(reply: Reply) -> bytes:
    return jsonlib.dumps([reply.url, reply.status, reply.content_type]).encode() + b"\n" + reply.body


def _restore(stored: bytes) -> Reply:
    head, _, body = stored.partition(b"\n")
    url, status, content_type = jsonlib.loads(head)
    return Reply(url, status, content_type, body)


def _interpret(
    reply: Reply, read: Callable[[Any], Any] | None, keep: Callable[[Any], bool] | None
) -> tuple[Any, bool]:
    try:
        data = jsonlib.loads(reply.body)
        if read is None:
            return data, keep(data) if keep else not (isinstance(data, dict) and data.get("error"))
        return read(data), keep(data) if keep else True
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise SourceError(f"{URL(reply.url).host} sent a malformed reply.") from None


def _failure(reply: Reply) -> str:
    try:
        body = jsonlib.loads(reply.body)
        said = body.get("error") or " ".join(body["messages"])
        said = said if isinstance(said, str) else said.get("message") or said["info"]
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        said = ""
    cause, status = _cause(URL(reply.url).host or "", reply.status), reply.status
    if said:
        return say("{cause} (HTTP {status}): {said}", cause=cause, status=status, said=str(said))
    return say("{cause} (HTTP {status}).", cause=cause, status=status)


def _cause(host: str, status: int) -> str:
    match status:
        case 401 | 403:
            return say("{host} refused the request", host=host)
        case 404:
            return say("{host} has no such page", host=host)
        case 407:
            return say("{host} is behind a proxy that wants a valid password", host=host)
        case 429:
            return say("{host} is limiting requests", host=host)
        case _ if status >= 500:
            return say("{host} is not working", host=host)
    return say("{host} rejected the request", host=host)
