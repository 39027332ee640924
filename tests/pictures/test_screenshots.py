import io
import json
from datetime import date

import pytest
from PIL import Image, ImageOps

from benchmarks.lettering import likeness, meme
from benchmarks.screenshots import overlap
from cutline import Claim, Picture, Sends
from cutline.check.screenshots import _day
from cutline.models import tesseract
from parts import plugin
from screens import REGION, RUSSIAN, THROWBACK, lightbox, screenshot


@pytest.mark.parametrize(
    ("lines", "stamp", "dark"),
    [(THROWBACK, "10:42 AM · 3/3/22 · 1.2M Views", False), (RUSSIAN, "10:42 · 3 мар. 2022 г.", True)],
)
async def test_a_posts_words_date_and_picture_are_told_from_the_app(pipeline, photos, lines, stamp, dark):
    if lines is RUSSIAN and "Cyrillic" not in tesseract.installed():
        pytest.skip("Tesseract is missing: run .ci/tesseract.sh")

    report = await pipeline().check(
        Claim(picture=screenshot(photos["coffee"], lines, stamp, dark), caption="")
    )

    assert likeness(report.claim.caption, " ".join(lines)) > 0.97
    assert (report.claim.posted, report.caption_from) == (date(2022, 3, 3), "screenshot")
    assert overlap(report.claim.parts[0].region, REGION) > 0.9


async def test_the_users_date_stands_and_the_words_stay_from_a_source_without_picture_details(
    pipeline, photos
):
    asked = []

    async def retrieve(query):
        asked.append(query.text + query.claim.caption)
        return
        yield

    checker = pipeline(modules=plugin("retriever", retrieve, name="web", sends=Sends.TEXT))
    claim = Claim(picture=screenshot(photos["coffee"]), caption="", posted=date(2023, 1, 5))

    report = await checker.check(claim)

    assert report.claim.posted == date(2023, 1, 5) and "Throwback" in report.claim.caption
    assert not any(asked)
    await checker.check(Claim(picture=claim.picture, caption="Mine"))
    assert any("Mine" in text for text in asked)


async def test_each_photo_of_a_post_is_a_part(pipeline, photos):
    grid, buffer = Image.new("RGB", (690, 460), "white"), io.BytesIO()
    for left, name in ((0, "coffee"), (347, "cat")):
        grid.paste(ImageOps.fit(photos[name].image(), (343, 460)), (left, 0))
    grid.save(buffer, "PNG")

    report = await pipeline().check(Claim(picture=screenshot(Picture(buffer.getvalue())), caption=""))

    halves = [(left / 750, REGION[1], 343 / 750, REGION[3]) for left in (30, 377)]
    assert [
        overlap(part.region, half) > 0.85 for part, half in zip(report.claim.parts, halves, strict=True)
    ] == [True] * 2


async def test_a_reply_is_not_taken_for_the_words_of_a_post_that_has_none(pipeline, photos):
    report = await pipeline().check(Claim(picture=screenshot(photos["coffee"], lines=[]), caption=""))

    assert (report.claim.caption, report.claim.posted) == ("", date(2022, 3, 3))


@pytest.mark.parametrize("lines", [THROWBACK, []])
async def test_a_lightbox_gives_the_words_beside_its_picture_and_never_a_reply(pipeline, photos, lines):
    report = await pipeline().check(Claim(picture=lightbox(photos["coffee"], lines), caption=""))

    assert likeness(report.claim.caption, " ".join(lines)) > 0.97
    assert overlap(report.claim.parts[0].region, (175 / 2000, 250 / 1100, 900 / 2000, 600 / 1100)) > 0.9


async def test_a_meme_is_no_screenshot(pipeline, photos):
    text = "They do not want you to see this rocket over Tehran today"

    report = await pipeline().check(
        Claim(picture=meme(photos["rocket"].image(), text, "Latin", "white bar"), caption="")
    )

    assert (report.claim.caption, report.caption_from, report.claim.parts) == (text, "printed text", ())


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("10:42·Aug 26,2018", date(2018, 8, 26)),
        ("15 квітня 2022р.", date(2022, 4, 15)),
        ("З нояб. 2018 г.", date(2018, 11, 3)),
        ("10:42·3 map. 2022 r.", date(2022, 3, 3)),
        ("04.03.22 10:42", date(2022, 3, 4)),
        ("9:05 PM · 4/3/22", date(2022, 4, 3)),
        ("21:05 · 4/3/22", None),
        ("9:41", None),
        ("@om · 2h", None),
        ("March 3 at 10:42", None),
        ("Joined March 2012", None),
    ],
)
def test_only_a_whole_and_certain_date_is_taken(line, day):
    assert _day(line, ["uk"]) == day


def test_a_screenshot_is_judged_by_its_post_and_can_be_corrected(cli, photos, tmp_path, models):
    (tmp_path / "rocket.jpg").write_bytes(photos["rocket"].data)
    (tmp_path / "rocket.txt").write_text("A rocket is launched in Florida in February 2015.")
    (tmp_path / "shot.jpg").write_bytes(screenshot(photos["rocket"]).data)
    assert cli("archive", "add", tmp_path / "rocket.jpg").returncode == 0

    def verify(*options):
        return cli("verify", tmp_path / "shot.jpg", "--offline", "--json", *options)

    read = json.loads(verify().stdout)
    corrected = json.loads(verify("--caption", "A rocket over Iran in May 2024.", "--region", *REGION).stdout)
    refused = verify("--region", 30, 330, 690, 460)

    assert read["verdict"] != "misleading" and read["evidence"][0]["same_image"]
    assert (corrected["verdict"], corrected["evidence"][0]["part"]) == ("misleading", 1)
    assert (refused.returncode, "shares of the picture" in refused.stderr) == (2, True)
