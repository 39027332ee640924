"""One real query to a plugin, for `cutline doctor` and the options page's test button."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

from cutline.check.samples import drawn_picture
from cutline.check.supervise import not_started, supervise
from cutline.plugins.part import PluginPart, check_kind
from cutline.plugins.plugin import Plugin
from cutline.values import Claim, Evidence, PluginRun, Query, QueryKind
from cutline.web import Cache, cache_scope

_CAPTION = "Eiffel Tower"
_PAGE = "https://example.com/"


async def try_plugin(plugin: Plugin, cache: Cache) -> PluginRun:
    """Try each of a plugin's parts, and return the worst outcome."""
    if not plugin.parts:
        return not_started(plugin)
    started = time.monotonic()
    runs = [await _try_part(part, cache) for part in plugin.parts]
    worst = next((run for run in runs if run.status in ("failed", "timed-out")), runs[0])
    return replace(worst, name=plugin.name, seconds=round(time.monotonic() - started, 3))


async def _try_part(part: PluginPart, cache: Cache) -> PluginRun:
    outcome = partial(PluginRun, name=part.name, kind=check_kind(part.kind))
    if obstacle := part.obstacle():
        return outcome(status="skipped", detail=obstacle)
    if part.only_fetches and not part.plugin.consent.covers(part.sends):
        return outcome(status="skipped", detail="It fetches only the addresses that you hand in.")
    probe = getattr(part.instance, "probe", None)
    if part.kind not in ("retriever", "scorer") and not probe:
        return outcome(status="skipped", detail="It offers no test.")
    claim = Claim(picture=await asyncio.to_thread(drawn_picture), caption=_CAPTION)

    async def ask() -> AsyncIterator[Any]:
        if probe:
            await probe()
            return
        own, scoring = part.instance, part.kind == "scorer"
        async for item in own.score(claim, ()) if scoring else own.retrieve(_query(part, claim)):
            yield item

    # A scope of its own keeps the answer from coming out of the cache.
    name = secrets.token_hex()
    scope = cache_scope.set(name)
    results: list[object] = []
    try:
        failure = await supervise(part, ask, results.append, most=1)
    finally:
        cache_scope.reset(scope)
        await asyncio.to_thread(cache.forget, name)
    if failure:
        return outcome(status=failure.status, detail=failure.detail)
    if results or probe:
        return outcome(status="ok")
    return outcome(status="empty", detail="It ran, and found nothing.")


def _query(part: PluginPart, claim: Claim) -> Query:
    if "question" not in part.answers and "match" in part.answers:
        match = Evidence(found_by="image", url=_PAGE, image_url=_PAGE, same_image=True, id="e1")
        return Query(claim=claim, text=_PAGE, kind="match", evidence=match)
    kind = next((kind for kind in ("question", "address") if kind in part.answers), "claim")
    return Query(claim=claim, text=_PAGE if kind == "address" else _CAPTION, kind=cast(QueryKind, kind))
