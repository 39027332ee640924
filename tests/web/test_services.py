"""What is particular to each web source."""

import asyncio
import base64
import hashlib
import io
import random
import re
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from aiohttp import web as server
from PIL import Image

from cutline import Picture, Query, SourceError
from cutline.testing import drawn_picture
from cutline_plugins.address import Address
from cutline_plugins.commons import Commons
from web import standins
from web.standins import article, copy_of

pytestmark = pytest.mark.usefixtures("caption_only")


@pytest.mark.parametrize("name", ["ddgs", "searxng", "serpapi"])
async def test_a_site_that_refuses_everything_is_still_matched_by_the_thumbnail(
    request, web, claim, check, name
):
    if name == "ddgs":
        service = request.getfixturevalue("duckduckgo")
    else:
        service = {"searxng": standins.SearXNG, "serpapi": standins.SerpApi}[name](web, claim.picture)
    page = web.url("/similar") if name == "serpapi" else service.page
    service.similar = [{"link": page, "image": service.picture, "thumbnail": service.thumbnail}]
    for path in ("/2015/floods", "/similar", "/photos/market-square.jpg"):
        web.reply(path, status=403)

    report = await check(service)

    (copy,) = [item for item in report.evidence if item.same_image and item.url == page]
    assert (copy.image_url, copy.thumbnail_url) == (service.picture, "")
    assert "refused the request (HTTP 403)" in copy.fetch_error
    assert "could not be read" in report.summary


async def test_one_failed_search_keeps_the_results_of_the_others(web, claim, check):
    class NoNews(standins.SearXNG):
        async def answer(self, request, found):
            if request.query["categories"] == "news":
                return server.Response(status=500)
            return await super().answer(request, found)

    report = await check(NoNews(web, claim.picture))

    assert report.evidence[0].same_image
    assert report.plugins[0].status == "failed"
    assert report.plugins[0].detail.startswith("1 of 3 searches failed")


async def test_searxng_with_its_engines_down_is_not_empty(web, claim, check):
    service = standins.SearXNG(web, claim.picture)
    web.reply("/search", json={"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]})

    (outcome,) = (await check(service)).plugins

    assert outcome.status == "failed"
    assert "google: CAPTCHA" in outcome.detail


async def test_searxng_pages_until_it_has_enough(web, claim, check):
    class Paged(standins.SearXNG):
        async def answer(self, request, found):
            page = request.query["pageno"]
            hits = [{"url": web.url(f"/{page}/{n}"), "title": "Rain"} for n in range(2)]
            return {"results": hits if request.query["categories"] == "general" else []}

    report = await check(Paged(web, claim.picture), results=9)

    assert sorted(item.url[-3:] for item in report.evidence) == ["1/0", "1/1", "2/0"]


async def test_commons_is_asked_by_the_files_hash_with_the_users_contact(web, claim, check):
    service = standins.Commons(web, claim.picture)

    (match,) = (await check(service, contact="desk@news.example", picture_details=True)).evidence

    digest = hashlib.sha1(claim.picture.data).hexdigest()
    assert digest in [request.query.get("gaisha1") for request in service.requests]
    assert all("desk@news.example" in request.headers["User-Agent"] for request in service.requests)
    assert (match.taken, match.location, match.source) == (date(2015, 12, 1), (13.08, 80.27), "unlisted")


async def test_commons_is_searched_one_at_a_time_and_downloaded_from_two_at_a_time(web, claim, check):
    class Many(standins.Commons):
        async def answer(self, request, found):
            files = [self.file(f"Flood{n}") for n in range(6)]
            for n, file in enumerate(files):
                file["imageinfo"][0]["thumburl"] = web.url(f"/thumb/{request.query['iiurlwidth']}px-{n}.jpg")
            return {"batchcomplete": True, "query": {"pages": files}}

    async def download(_):
        async with downloads.joined():
            return server.Response(body=claim.picture.data)

    service, downloads = Many(web, claim.picture), standins.Crowd()
    web.route("*", download)

    report = await check(service, contact="desk@news.example", picture_details=True)

    assert [item.same_image for item in report.evidence] == [True] * 6
    assert (service.crowd.most, downloads.most <= 2) == (1, True)
    assert all("desk@news.example" in request.headers["User-Agent"] for request in web.requests)
    assert sum(request.path.startswith("/thumb/960px-") for request in web.requests) == 6


@pytest.mark.parametrize("contact", [None, "https://news.example/desk"])
async def test_commons_keeps_to_ten_searches_a_minute_without_a_contact(
    web, claim, pipeline, monkeypatch, contact
):
    monkeypatch.setattr("cutline_plugins.commons.ANONYMOUS_WAIT", 1.5)
    service = standins.Commons(web, claim.picture)
    service.mode = "none"
    source = Commons(pipeline({"commons": service.settings | {"contact": contact}}).host("commons"))

    async def search(text):
        return [item async for item in source.retrieve(Query(claim=claim, text=text, kind="question"))]

    outcomes = await asyncio.gather(*(search(f"Flood{n}") for n in range(12)), return_exceptions=True)

    if contact:
        assert outcomes == [[]] * 12
    else:
        assert len(service.requests) <= 10
        assert "10 searches a minute. Give your own address" in str(outcomes[-1])


async def test_wayback_is_left_alone_for_a_minute_after_a_rate_limit(web, claim, pipeline):
    wayback = standins.Wayback(web, claim.picture)
    wayback.mode = "rate-limit"
    checker = pipeline({"wayback": wayback.settings})

    for _ in range(2):
        (outcome,) = (await checker.check(replace(claim, image_url=wayback.picture))).plugins

    assert re.search(r"try again in \d\d seconds", outcome.detail)
    assert len(wayback.requests) == 1


async def test_commons_follows_its_continuation(web, claim, check):
    class Paged(standins.Commons):
        async def answer(self, request, found):
            offset = int(request.query.get("gsroffset", 0))
            reply = {"batchcomplete": True, "query": {"pages": [self.file(f"Flood{offset}")]}}
            return reply | {"continue": {"gsroffset": offset + 1, "continue": "gsroffset||"}}

    report = await check(Paged(web, claim.picture), results=2)

    assert {item.title for item in report.evidence} == {"Flood0", "Flood1"}


async def test_a_fresh_upload_to_commons_supports_nothing(web, claim, check):
    service = standins.Commons(web, claim.picture)
    service.uploaded = datetime.now(UTC).isoformat()

    assert not (await check(service)).evidence[0].independent


@pytest.mark.parametrize(
    ("kind", "reply", "said"),
    [
        (standins.Commons, {"error": {"code": "ratelimited", "info": "Slow down."}}, "Slow down"),
        (standins.Vision, {"responses": [{"error": {"code": 3, "message": "Bad image data."}}]}, "Bad image"),
        (standins.SerpApi, {"error": "Invalid image format."}, "Invalid image"),
    ],
)
async def test_an_error_that_comes_with_status_200_fails_and_is_not_cached(
    web, claim, check, kind, reply, said
):
    service = kind(web, claim.picture)
    web.reply(service.paths[0], json=reply)
    (outcome,) = (await check(service)).plugins
    assert outcome.status == "failed"
    assert said in outcome.detail

    assert (await check(kind(web, claim.picture))).evidence[0].same_image


async def test_vision_gets_no_metadata_and_gives_its_entities(web, claim, check):
    service = standins.Vision(web, claim.picture)
    exif = Image.Exif()
    exif[0x013B] = "A secret author"
    tagged = io.BytesIO()
    claim.picture.image().save(tagged, "JPEG", exif=exif)

    (match,) = (await check(service, claim=replace(claim, picture=Picture(tagged.getvalue())))).evidence

    sent = base64.b64decode(service.requests[0].json()["requests"][0]["image"]["content"])
    assert sent.startswith(b"\xff\xd8") and b"secret author" not in sent
    assert (match.found_by, match.entities) == ("image", ("chennai floods", "Chennai"))


async def test_serpapi_uploads_a_large_picture_within_its_limit(web, claim, check):
    noise = io.BytesIO()
    Image.frombytes("RGB", (1024, 1024), random.Random(1).randbytes(3 * 1024**2)).save(noise, "PNG")
    picture = Picture(noise.getvalue())
    assert len(picture.jpeg(1024, 80)) > 500_000
    service = standins.SerpApi(web, claim.picture)
    service.mode = "none"

    assert (await check(service, claim=replace(claim, picture=picture))).plugins[0].status == "empty"


async def test_serpapi_never_passes_a_look_alike_off_as_the_picture(web, claim, check):
    service = standins.SerpApi(web, claim.picture)
    web.reply("/other.jpg", drawn_picture(7).data)
    service.similar = [
        {"title": "Another", "link": web.url("/another"), "image": web.url("/other.jpg")},
        {"title": "Gone", "link": web.url("/gone"), "image": web.url("/gone.jpg")},
    ]

    report = await check(service)

    assert [(item.title, item.shows_picture) for item in report.evidence] == [
        ("Floods reach Chennai", True),
        ("Another", False),
    ]
    assert report.evidence[0].entities == ("Chennai",)


@pytest.mark.parametrize("dated", ["9 years ago", "Dec 2, 2015"])
async def test_serpapi_keeps_the_oldest_of_more_matches_than_it_takes(web, claim, check, dated):
    class Viral(standins.SerpApi):
        async def answer(self, request, found):
            reply = await super().answer(request, found)
            for hit in reply.pop("exact_matches", []):
                late = [{"link": web.url(f"/late/{n}"), "date": "3 days ago"} for n in range(70)]
                reply["exact_matches"] = [*late, hit | {"date": dated}]
            return reply

    report = await check(Viral(web, claim.picture))

    assert len(report.evidence) == 20
    assert [item.published for item in report.evidence if item.same_image] == [date(2015, 12, 2)]


async def test_fact_checks_are_paged_and_keep_their_rating(web, claim, check):
    report = await check(standins.FactCheck(web, claim.picture))

    assert [(item.source, item.review.rating) for item in report.evidence] == [
        ("unlisted", "Miscaptioned")
    ] * 2


@pytest.mark.parametrize(
    ("address", "by_address", "sent"),
    [
        ("https://cdn.example/a.jpg", True, True),
        ("https://cdn.example/a.jpg", False, False),
        ("http://intranet/a.jpg", True, False),
        ("https://me:word@cdn.example/a.jpg", True, False),
    ],
)
async def test_only_a_public_address_is_named_to_a_service(web, claim, check, address, by_address, sent):
    service = standins.FactCheck(web, claim.picture)

    await check(service, claim=replace(claim, image_url=address), by_address=by_address)

    assert any("imageUri" in request.query for request in service.requests) == sent


async def test_wayback_dates_a_match_that_another_source_found(web, claim, check):
    report = await check(standins.Vision(web, claim.picture), standins.Wayback(web, claim.picture))

    assert [(item.published, item.archived) for item in report.evidence] == [
        (date(2015, 12, 2), date(2015, 12, 3))
    ]


async def test_wayback_does_not_date_a_picture_by_what_its_address_once_held(web, claim, check):
    wayback = standins.Wayback(web, claim.picture)
    wayback.capture(wayback.picture, drawn_picture(7).data)

    report = await check(standins.Vision(web, claim.picture), wayback)

    assert [item.archived for item in report.evidence] == [None]


@pytest.mark.parametrize(
    ("then", "archived"), [("market-square.jpg", date(2015, 12, 3)), ("other.jpg", None)]
)
async def test_a_pages_first_capture_counts_only_if_the_picture_was_on_it(web, claim, check, then, archived):
    wayback = standins.Wayback(web, claim.picture)
    wayback.captured.clear()
    wayback.capture(wayback.page, article(f"/photos/{then}"))

    report = await check(standins.Vision(web, claim.picture), wayback)

    assert [item.archived for item in report.evidence] == [archived]


async def handed_in(pipeline, claim, url):
    source = Address(pipeline({"address": {}}).host("address"))
    return [item async for item in source.retrieve(Query(claim=claim, text=url, kind="address"))]


async def test_an_address_that_is_handed_in_vouches_for_nothing(web, pipeline, claim):
    page, picture = standins.publish(web, claim.picture)

    (as_page,) = await handed_in(pipeline, claim, f" {page}\n")
    (as_picture,) = await handed_in(pipeline, claim, picture)

    assert (as_page.url, as_page.shows_picture) == (page, False)
    assert as_picture.picture == copy_of(claim.picture)


async def test_a_dead_private_or_unreadable_address_fails_by_name(web, private, pipeline, claim):
    web.reply("/report.pdf", b"%PDF-1.7", headers={"Content-Type": "application/pdf"})
    causes = {
        web.url("/gone"): "no such page",
        private.url("/"): "not a public",
        web.url("/report.pdf"): "pdf",
    }

    for url, cause in causes.items():
        with pytest.raises(SourceError, match=cause):
            await handed_in(pipeline, claim, url)
    assert private.requests == []
