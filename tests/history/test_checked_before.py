"""A picture that comes back shows the user's earlier checks of it."""

import asyncio
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from PIL import ImageDraw, ImageOps

from cutline import Checker, Claim, Part, Picture, export_case
from cutline.check import recall
from cutline.home import looks
from cutline.home.history import History
from cutline.models import Models

FIXTURES = Path(__file__).parents[1] / "release" / "fixtures"


def edited(picture, edit):
    buffer = io.BytesIO()
    edit(picture.image()).save(buffer, "JPEG", quality=60)
    return Picture(buffer.getvalue())


def smaller(image):
    return image.resize((image.width * 2 // 3, image.height * 2 // 3))


def larger(image):
    return image.resize((image.width * 2, image.height * 2))


def cropped(image):
    image = image.crop((image.width // 4, image.height // 8, image.width, image.height))
    ImageDraw.Draw(image).text((10, 10), "BREAKING NEWS", "white", font_size=30)
    return image


async def check(checker, picture, caption="A photo.", **claim):
    started = await checker.start(Claim(picture=picture, caption=caption, **claim), [])
    await started.wait()
    return started


async def earlier(check):
    return [entry["id"] for entry in (await check.as_json())["checked_before"]]


@pytest.fixture
async def checker(pipeline, models, photos):
    await models.embed_pictures([photos["rocket"]])
    return pipeline()


@pytest.mark.parametrize("edit", [smaller, ImageOps.mirror, cropped])
async def test_a_copy_shows_the_earlier_check_and_no_other(checker, photos, edit):
    checks = {name: await check(checker, photo) for name, photo in photos.items()}
    again = await check(checker, edited(photos["rocket"], edit))

    assert await earlier(again) == [checks["rocket"].id]
    assert [await earlier(one) for one in checks.values()] == [[]] * len(photos)


async def test_a_rating_is_shown_as_it_now_stands_and_is_no_evidence(checker, photos):
    first, second = [await check(checker, photos["rocket"]) for _ in range(2)]
    third = await check(checker, edited(photos["rocket"], smaller))
    assert await earlier(third) == [second.id, first.id]

    await first.set_rating("False")
    await first.set_note("Asked Zanzibar.")
    report = await (await check(checker, photos["rocket"])).as_json()

    top = (await third.as_json())["checked_before"][0]
    assert (top["id"], top["rating"], top["note"]) == (first.id, "False", "Asked Zanzibar.")
    assert (report["verdict"], report["evidence"], report["rating"]) == ("unverified", [], "")
    for format in ("json", "html", "reply"):
        assert "Zanzibar" not in await export_case(third, format)


async def test_a_rated_check_is_found_behind_any_number_of_closer_copies(tmp_path, photos, monkeypatch):
    def sized(width):
        return edited(photos["rocket"], lambda image: image.resize((width, width * 2 // 3)))

    async with Checker(home=tmp_path, plugins=[], models=Models(tmp_path / "no models")) as checker:
        rated = await check(checker, edited(photos["rocket"], lambda image: image.crop((12, 8, 640, 427))))
        await rated.set_rating("False")
        for width in range(301, 346):
            await check(checker, sized(width))
        monkeypatch.setattr(checker.matcher, "compare", compare := AsyncMock(wraps=checker.matcher.compare))

        listed = await earlier(await check(checker, sized(300)))

    assert (listed[0], len(listed)) == (rated.id, 20)
    assert len({call.args[1].digest for call in compare.call_args_list}) == 21


async def test_a_deleted_check_is_forgotten(checker, photos):
    first = await check(checker, photos["rocket"])
    again = await check(checker, edited(photos["rocket"], smaller))
    assert await earlier(again) == [first.id]

    await first.delete()

    assert await earlier(again) == []
    assert photos["rocket"].digest.encode() not in (checker.home / "history.sqlite").read_bytes()


async def test_a_still_finds_the_video_that_showed_it(checker, photos):
    cover, scene = list(photos.values())[:2]
    frames = tuple(Part(kind="frame", picture=one, seconds=at) for at, one in enumerate([cover, scene]))
    video = await check(checker, cover, parts=frames)

    assert await earlier(await check(checker, edited(scene, smaller))) == [video.id]


async def test_without_the_image_model_a_resized_copy_is_found_and_no_model_is_loaded(tmp_path, photos):
    async with Checker(home=tmp_path, plugins=[], models=Models(tmp_path / "no models")) as checker:
        first = await check(checker, photos["rocket"])

        assert await earlier(await check(checker, edited(photos["rocket"], smaller))) == [first.id]


def restore(version, home):
    if version == 1:
        with closing(sqlite3.connect(home / "history.sqlite")) as db:
            db.executescript((FIXTURES / "home-1" / "history.sql").read_text(encoding="utf-8"))
    else:
        shutil.copy(FIXTURES / f"home-{version}" / "history.sqlite", home)


@pytest.mark.parametrize("version", [1, 2])
async def test_a_check_from_an_older_history_is_found_by_a_copy(tmp_path, version):
    restore(version, tmp_path)
    async with Checker(home=tmp_path, plugins=[]) as checker:
        (old,) = (await checker.history(verdict="misleading", rated=False)).checks
        picture = await (await checker.open(old.id)).picture()

        assert await earlier(await check(checker, edited(picture, larger))) == [old.id]


async def test_a_server_indexes_older_checks_by_itself(tmp_path, models, photos, monkeypatch):
    async with Checker(home=tmp_path, plugins=[], models=Models(tmp_path / "no models")) as before:
        first = await check(before, photos["rocket"])
    monkeypatch.setattr(recall, "_AT_ONCE", 0)
    await models.embed_pictures([photos["rocket"]])
    async with Checker(home=tmp_path, plugins=[]) as checker, asyncio.timeout(120):
        await checker.warm_up()
        while looks.lacking(History(tmp_path), models.image_model, 1):
            await asyncio.sleep(0.05)

        assert await earlier(await check(checker, edited(photos["rocket"], cropped))) == [first.id]


async def test_a_history_of_version_3_opens_whole(tmp_path):
    """Never regenerate this fixture: add the next version's."""
    restore(3, tmp_path)
    async with Checker(home=tmp_path, plugins=[]) as checker:
        (first,) = (await checker.history("tip.jpg agency", rating="falso")).checks
        (second,) = (await checker.history(rated=False)).checks
        rated = await checker.open(first.id)
        review = json.loads(await export_case(rated, "claimreview"))

        assert await earlier(await checker.open(second.id)) == [first.id]
        assert (review["reviewRating"]["alternateName"], review["author"]["name"]) == ("Falso", "La Mesa")
        assert [finding.quote for finding in (await rated.report()).findings] == ["Chennai"]
        again = await check(checker, edited(await rated.picture(), ImageOps.mirror))
        assert await earlier(again) == [first.id, second.id]
