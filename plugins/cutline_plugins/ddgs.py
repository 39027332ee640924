"""Text, news and image search through DuckDuckGo and other engines, with no key."""

from __future__ import annotations

import asyncio
import os
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from urllib.parse import unquote

from cutline import Evidence, Host, Query, Sends, Setting, SourceError, hookimpl, say

PER_MINUTE = 30
"""Requests to each engine, one at a time. None of them documents a limit."""
REST = 60.0
"""Seconds for which an engine that blocked or did not answer is passed over."""
TOR_BROWSER = "socks5h://127.0.0.1:9150"
ADVERTISEMENT = "https://duckduckgo.com/y.js?"
"""The library lets these through when DuckDuckGo wraps them in its redirect."""
EXPIRY = 6 * 3_600
# Pages cost far more to examine than pictures, so only the likeliest wordings look for them.
CATEGORIES = {
    "question": ("text", "news"),
    "caption": ("images", "text", "news"),
    "general": ("images", "text"),
    "labels": ("images",),
    "printed": ("images", "text"),
}

# The library blocks, and must not use up the threads that decode pictures.
_threads = ThreadPoolExecutor(8, thread_name_prefix="cutline-ddgs")


@hookimpl
def cutline_settings() -> list[Setting]:
    return [
        _engines_setting("text", "duckduckgo,brave,mojeek"),
        _engines_setting("news", "duckduckgo,bing"),
        _engines_setting("images", "duckduckgo,bing"),
        Setting(
            "region", "Country and language of the results, as in de-de.", default="us-en", check=_region
        ),
        Setting("results", "Pictures to take from each search. Pages: a third.", "integer", 15, minimum=1),
        Setting(
            "proxy", "An HTTP or SOCKS5 proxy for the searches.", "secret", check=_proxy, destination=False
        ),
        Setting("wait", "Seconds to wait for one engine.", "number", 8, minimum=1),
    ]


def _engines_setting(category: str, default: str) -> Setting:
    def check(names: str) -> str:
        _usable_engines(category, names)
        return names

    about = say("The engines to use, tried in this order.")
    return Setting(f"{category}_engines", about, default=default, check=check, destination=True)


def _usable_engines(category: str, names: str) -> list[str]:
    """The engines of a setting, less those that this release of the library has switched off as broken."""
    from ddgs.base import BaseSearchEngine
    from ddgs.engines import ENGINES

    known = {engine.name for engine in BaseSearchEngine.__subclasses__() if engine.category == category}
    wanted = [name.strip() for name in names.split(",") if name.strip()] or [names]
    usable = [name for name in wanted if name in ENGINES[category]]
    if refused := [name for name in wanted if name not in known or not usable]:
        raise SourceError(
            f"ddgs has no {category} engine {refused[0]!r}: use {', '.join(ENGINES[category])}."
        )
    return usable


def _region(text: str) -> str:
    if not re.fullmatch(r"[a-z]{2}-[a-z]{2,3}", region := text.lower().replace("_", "-")):
        raise ValueError("write a country and a language, as in de-de")
    return region


def _proxy(text: str) -> str:
    # "tb" stands for Tor Browser's proxy.
    if not re.fullmatch(r"tb|((https?|socks[45][ah]?)://\S+|[\w.-]+:\d+)", text):
        raise ValueError("write an address that starts with http://, https:// or socks5://")
    return text


class EmptyOrBlocked(Exception):
    """A page without results may also be a challenge, or markup that the library no longer reads."""


class Unavailable(SourceError):
    """The engine blocked the search, or did not answer."""


@dataclass(frozen=True)
class Ddgs:
    host: Host
    name: str = "ddgs"
    sends: Sends = Sends.TEXT
    timeout: float = 60
    _turns: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    _resting: dict[tuple[str, str], tuple[float, str]] = field(default_factory=dict)
    """For a category's engine, until when it is passed over, and why."""

    async def retrieve(self, query: Query) -> AsyncIterator[Evidence]:
        unsure = found = False

        async def search(category: str, text: str) -> list[Evidence]:
            nonlocal unsure
            try:
                return await self._search(category, text)
            except EmptyOrBlocked:
                unsure = True
                return []

        def plan(text: str, wording: str) -> Iterator[Awaitable[list[Evidence]]]:
            for category in CATEGORIES[wording]:
                yield search(category, text)

        async for evidence in self.host.searches.spread(query, plan):
            found = True
            yield evidence
        if unsure and not found:
            raise SourceError("The engines gave no results, which is also how they answer when they block.")

    async def _search(self, category: str, text: str) -> list[Evidence]:
        """Try each engine in turn."""
        settings = self.host.settings
        engines = await asyncio.to_thread(_usable_engines, category, settings[f"{category}_engines"])
        count = settings["results"] if category == "images" else -(-settings["results"] // 3)
        key = repr([category, text, engines, settings["region"], count])
        if cached := await self.host.cache.get(key):
            return [_evidence(category, hit) for hit in cached]
        failure: Exception = EmptyOrBlocked()
        for engine in engines:
            try:
                hits = (await self._ask_in_turn(category, engine, text))[:count]
            except SourceError as error:
                failure = error
                continue
            if hits:
                await self.host.cache.set(key, hits, EXPIRY)
                return [_evidence(category, hit) for hit in hits]
        raise failure

    async def _ask_in_turn(self, category: str, engine: str, text: str) -> list[dict[str, Any]]:
        async with self._turns[engine]:
            until, why = self._resting.get((category, engine), (0, ""))
            if time.monotonic() < until:
                raise Unavailable(why)
            # For pictures and news, DuckDuckGo is first asked for a token.
            for _ in range(2 if engine == "duckduckgo" and category != "text" else 1):
                await self.host.http.pace(f"ddgs {engine}", PER_MINUTE)
            try:
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(_threads, self._ask, category, engine, text)
            except Unavailable as error:
                self._resting[category, engine] = time.monotonic() + REST, str(error)
                raise

    def _ask(self, category: str, engine: str, text: str) -> list[dict[str, Any]]:
        """Ask the library's engine itself: `DDGS` would report a refusal as a search without results."""
        from ddgs.engines import ENGINES
        from ddgs.exceptions import DDGSException, TimeoutException

        _keep_addresses_whole()
        settings = self.host.settings
        proxy = settings["proxy"] or os.environ.get("DDGS_PROXY")
        refused = f"{engine} refused the search, as it does after many in a row."
        try:
            client = ENGINES[category][engine](
                TOR_BROWSER if proxy == "tb" else proxy, round(settings["wait"])
            )
            results = client.search(text, region=settings["region"])
        except TimeoutException:
            raise Unavailable(f"{engine} did not answer within {settings['wait']:g} seconds.") from None
        except DDGSException as error:
            if error.__cause__ is None:  # The page came, and held no token.
                raise Unavailable(refused) from None
            raise SourceError(f"Could not connect to {engine}: is this machine online?") from None
        except Exception:  # The library's parsers raise nearly anything on a page that has changed.
            raise SourceError(f"{engine} sent a malformed reply.") from None
        if results is None:
            raise Unavailable(refused)
        hits = [
            dict(hit)
            for hit in map(vars, results)
            if (address := hit.get("url") or hit.get("href")) and not address.startswith(ADVERTISEMENT)
        ]
        # Bing's dates are guessed from words such as "3y", which the library takes for three days.
        return hits if engine == "duckduckgo" else [{**hit, "date": ""} for hit in hits]


def _keep_addresses_whole() -> None:
    """Stop the library from unquoting addresses, which breaks `%20`, `%2F`, `%26` and every signature."""
    from ddgs.results import BaseResult

    addresses = dict.fromkeys(("href", "url", "image", "thumbnail"), _out_of_redirect)
    BaseResult._normalizers = {**BaseResult._normalizers, **addresses}


def _out_of_redirect(address: str) -> str:
    """An address that the library cut from a redirect's query is still escaped once, scheme and all."""
    return unquote(address) if re.match("https?%3A", address, re.IGNORECASE) else address


def _evidence(category: str, hit: dict[str, Any]) -> Evidence:
    published = None
    with suppress(ValueError):
        published = date.fromisoformat(str(hit.get("date"))[:10])
    return Evidence(
        found_by="caption",
        url=str(hit.get("url") or hit["href"]),
        title=str(hit.get("title") or ""),
        text=str(hit.get("body") or ""),
        published=published,
        # A story's thumbnail is only one of its pictures, so the core looks in the page itself.
        image_url=str(hit.get("image") or "") if category == "images" else "",
        thumbnail_url=str(hit.get("thumbnail") or ""),
    )


@hookimpl
def cutline_retrievers(host: Host) -> list[Ddgs]:
    return [Ddgs(host)]
