"""The keyless web search, through the real ddgs library."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from ddgs.engines import ENGINES
from ddgs.engines.mojeek import Mojeek

from cutline import BadInput, Checker
from cutline.web import Http
from cutline_plugins.ddgs import Ddgs, cutline_settings
from web.standins import CHENNAI

pytestmark = pytest.mark.usefixtures("caption_only")


async def test_ddgs_goes_on_to_the_next_engine(duckduckgo, web, check, monkeypatch):
    monkeypatch.setitem(ENGINES["text"], "mojeek", Mojeek)  # Whether or not this release has it switched on.
    duckduckgo.mode = "rate-limit"
    hit = f'<li><h2><a href="{duckduckgo.page}">Floods</a></h2><p class="s">Rain</p></li>'
    web.reply("/www.mojeek.com/search", f'<html><ul class="results">{hit}</ul></html>')

    report = await check(duckduckgo, text_engines="duckduckgo, mojeek")

    assert [(item.same_image, item.caption) for item in report.evidence] == [(True, CHENNAI)]


async def test_ddgs_passes_over_an_engine_that_the_library_switched_off(duckduckgo, check, monkeypatch):
    monkeypatch.delitem(ENGINES["text"], "mojeek", raising=False)
    duckduckgo.mode = "none"

    (outcome,) = (await check(duckduckgo, text_engines="duckduckgo, mojeek")).plugins

    assert outcome.detail == "The engines gave no results, which is also how they answer when they block."


def test_ddgs_takes_a_switched_off_engine_only_beside_one_that_works(tmp_path, monkeypatch):
    monkeypatch.delitem(ENGINES["text"], "mojeek", raising=False)
    checker = Checker(home=tmp_path, plugins=["ddgs"])

    checker.configure("ddgs", {"text_engines": "mojeek, duckduckgo"})
    with pytest.raises(BadInput, match="no text engine 'mojeek': use duckduckgo"):
        checker.configure("ddgs", {"text_engines": "mojeek"})


def test_ddgs_takes_its_own_defaults():
    engines = [setting for setting in cutline_settings() if setting.key.endswith("_engines")]

    assert [setting.check(setting.default) for setting in engines] == [s.default for s in engines] != []


async def test_ddgs_takes_no_advertisement_for_a_result(duckduckgo):
    duckduckgo.advertisements = ["https://duckduckgo.com/y.js?ad_domain=umbrellas.example"]
    source = Ddgs(SimpleNamespace(settings=duckduckgo.settings | {"region": "us-en"}))

    hits = await asyncio.to_thread(source._ask, "text", "duckduckgo", CHENNAI)

    assert [hit["href"] for hit in hits] == [duckduckgo.page]


async def test_ddgs_with_an_unknown_engine_sends_the_words_to_no_other(duckduckgo, web, check):
    report = await check(duckduckgo, text_engines="nope", news_engines="nope", images_engines="nope")

    assert "no" in report.plugins[0].detail and "'nope'" in report.plugins[0].detail
    assert web.requests == []


async def test_ddgs_never_remembers_that_it_found_nothing(duckduckgo, check):
    duckduckgo.mode = "none"
    await check(duckduckgo)
    duckduckgo.mode = "results"

    assert (await check(duckduckgo)).evidence[0].same_image


async def test_ddgs_keeps_the_escapes_in_an_address(duckduckgo, web, check):
    duckduckgo.page = web.url("/a%20b%2Fc?title=rain%26wind")
    duckduckgo.picture = web.url("/photos/market-square.jpg?crop=1%2C2&sig=a%2Bb%3D")

    report = await check(duckduckgo)

    assert {item.url for item in report.evidence} == {duckduckgo.page}
    assert duckduckgo.picture in {item.image_url for item in report.evidence}
    assert {request.query.get("sig") for request in web.requests} == {None, "a+b="}


async def test_ddgs_asks_an_engine_one_at_a_time_and_counts_each_request(duckduckgo, check, monkeypatch):
    turns, pace = [], Http.pace
    monkeypatch.setattr(Http, "pace", lambda *asked: turns.append(asked[1]) or pace(*asked))

    await check(duckduckgo)

    assert duckduckgo.crowd.most == 1
    assert turns == ["ddgs duckduckgo"] * len(duckduckgo.requests)


async def test_ddgs_leaves_an_engine_that_blocks_alone_for_a_while(duckduckgo, pipeline, claim, monkeypatch):
    checker = pipeline({"ddgs": duckduckgo.settings | {"timeout": 120}})
    duckduckgo.mode = "rate-limit"
    await checker.check(claim)
    asked, duckduckgo.mode = len(duckduckgo.requests), "results"

    (outcome,) = (await checker.check(claim)).plugins
    assert ("refused the search" in outcome.detail, len(duckduckgo.requests)) == (True, asked)

    monkeypatch.setattr("cutline_plugins.ddgs.time", SimpleNamespace(monotonic=lambda: time.monotonic() + 61))
    assert (await checker.check(claim)).evidence[0].same_image


async def test_ddgs_without_a_proxy_of_its_own_takes_the_environments(
    duckduckgo, private, check, monkeypatch
):
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("HTTP_PROXY", private.url())

    await check(duckduckgo, proxy=None)

    assert private.requests and not duckduckgo.requests
