import io
import json
from datetime import date

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks.lettering import likeness, meme
from benchmarks.screenshots import overlap
from cutline import Claim, Picture, Sends
from cutline.check.screenshots import _day, read_post
from cutline.models import tesseract
from cutline.pictures.typeset import measure_rows, missed_lines
from parts import plugin
from screens import (
    PHOTO,
    REGION,
    RULE,
    RUSSIAN,
    THROWBACK,
    as_picture,
    font,
    lightbox,
    screenshot,
    stack,
    story,
)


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


WORDS, DAY = " ".join(THROWBACK), date(2022, 3, 3)
AUTHOR = ["110 bold:Paris Daily", "110 grey:March 3, 2022", 14]
UNDATED = ["110 bold:Paris Daily", "110 grey:5h", 14]
COUNTERS = "grey:48 comments|500 grey:312 shares"
REPLY = ["110 bold:Tom Reyes|grey: @tom · May 9, 2023", "110 :No, this was in Tehran this very morning"]
OTHER = "Heavy snow closes schools across Norway"
LIKES = ["bold:4,051|200 bold:48|320 bold:312", 10, "Liked by |bold:tom.reyes| and 4,050 others", 6]
COMMENTS = ["grey:View all 48 comments", "bold:tom.reyes| No, this was in Tehran this morning"]
FEEDS = {
    "a grey label before the picture": (
        [*AUTHOR, *THROWBACK, "grey:See translation", PHOTO, COUNTERS],
        WORDS,
        DAY,
    ),
    "a link under the words": (
        [*AUTHOR, PHOTO, *THROWBACK, 30, "link:Subscribe to us", COUNTERS],
        WORDS,
        DAY,
    ),
    "words after the counters": (
        [
            "110 bold:paris.daily",
            PHOTO,
            *LIKES,
            f"bold:paris.daily| {THROWBACK[0]}",
            THROWBACK[1],
            *COMMENTS,
            "grey:March 3, 2022",
        ],
        WORDS,
        DAY,
    ),
    "comments and no words": (
        ["110 bold:paris.daily", "110 :Paris, France", PHOTO, *LIKES, *COMMENTS],
        "",
        None,
    ),
    "only a reply is dated": ([*UNDATED, *THROWBACK, PHOTO, COUNTERS, 20, *REPLY], WORDS, None),
    "the post before": ([OTHER, "grey:May 9, 2023", 30, *UNDATED, PHOTO, COUNTERS], "", None),
    "a name that is not bold": (
        ["Paris Daily|grey: @paris · Mar 3, 2022", *THROWBACK, PHOTO, COUNTERS],
        WORDS,
        DAY,
    ),
    "a badge before the date": (
        ["bold:paris.daily|badge:|grey:03.03.2022", *THROWBACK, PHOTO, COUNTERS],
        WORDS,
        DAY,
    ),
    "an author under the picture": (
        ["bold:9:41", PHOTO, 40, "bold:Paris Daily|grey: · 2022-03-03", "bold:#fyp"],
        "",
        DAY,
    ),
    "a headline in short lines": (
        [
            "title:Rocket launched over",
            "title:Florida in February 2015,",
            "title:from Canaveral",
            10,
            *AUTHOR,
            PHOTO,
            "grey:Photo: archive",
            OTHER,
            "and the roads are closed as well, we hear",
            "from our own desk in the north of Oslo",
        ],
        "Rocket launched over Florida in February 2015, from Canaveral",
        DAY,
    ),
    "a headline": (
        [
            "title:The Paris Daily News",
            RULE,
            "title:Rocket launched in Florida",
            "title:in February 2015",
            10,
            "bold:Ann Lee",
            "grey:March 3, 2022",
            PHOTO,
            OTHER,
            "and the roads are closed as well",
        ],
        "Rocket launched in Florida in February 2015",
        DAY,
    ),
}


@pytest.mark.parametrize("feed", FEEDS)
def test_the_words_and_date_are_the_posts_own_or_none(photos, feed):
    rows, words, day = FEEDS[feed]

    post = read_post(as_picture(stack(photos["coffee"], *rows, width=820)))

    assert likeness(post.words, words) > 0.97 and post.posted == day


def test_a_lightboxs_own_labels_do_not_hide_the_post(photos):
    labels = ["grey:This photo is from a post.|600 link:View post", RULE, 10]
    panel = stack(None, *labels, *AUTHOR, *THROWBACK, 10, COUNTERS, RULE, *REPLY)
    image = Image.new("RGB", (2000, 1100), "white")
    image.paste("black", (0, 0, 1250, 1100))
    image.paste(ImageOps.fit(photos["coffee"].image(), (900, 600)), (175, 250))
    image.paste(panel, (1250, 0))
    ImageDraw.Draw(image).text((400, 1030), "48            312", "white", font("Regular", 28))

    post = read_post(as_picture(image))

    assert likeness(post.words, WORDS) > 0.97 and post.posted == DAY


def test_a_chats_wallpaper_beside_a_list_of_chats_is_not_its_picture(photos):
    image = Image.new("RGB", (1800, 1100), "white")
    image.paste("#8fb98a", (500, 0, 1800, 1100))
    draw = ImageDraw.Draw(image)
    for x, y in np.ndindex(18, 15):
        draw.ellipse((520 + 70 * x, 20 + 72 * y, 545 + 70 * x, 45 + 72 * y), outline="#7aa675", width=2)
    image.paste(stack(None, *["bold:Tom Reyes", "grey:May 9, 2023", 30] * 5, width=480), (0, 0))
    image.paste(stack(photos["coffee"], PHOTO, *THROWBACK, "620 grey:10:42"), (540, 100))

    post = read_post(as_picture(image))

    assert likeness(post.words, WORDS) > 0.97 and post.posted is None
    assert overlap(post.region, (570 / 1800, 130 / 1100, 690 / 1800, 440 / 1100)) > 0.9


@pytest.mark.parametrize(("counters", "posted"), [(["9,310", "87", "455"], DAY), ([], None)])
def test_a_name_with_counters_down_the_side_dates_a_short_video_and_a_reply_does_not(
    photos, counters, posted
):
    image = Image.new("RGB", (750, 1600), "white")
    image.paste(ImageOps.fit(photos["coffee"].image(), (750, 500)), (0, 250))
    image.paste(stack(None, "bold:Paris Daily|230 grey:March 3, 2022", *THROWBACK), (0, 1250))
    draw = ImageDraw.Draw(image)
    draw.text((30, 16), "9:41", "black", font("Bold", 30))
    for number, count in enumerate(counters):
        draw.text((690, 880 + 130 * number), count, "black", font("Regular", 26), anchor="mm")

    assert read_post(as_picture(image)).posted == posted


@pytest.mark.parametrize("lines", [THROWBACK, []])
async def test_a_story_gives_the_words_over_its_picture_and_not_the_clock(pipeline, photos, lines):
    report = await pipeline().check(Claim(picture=as_picture(story(photos["rocket"], lines)), caption=""))

    assert likeness(report.claim.caption, " ".join(lines)) > 0.97


def test_a_line_that_the_detector_missed_is_found_by_its_ink():
    pixels = np.asarray(stack(None, THROWBACK[0], "grey:March 3, 2022", RULE))

    [(left, top, right, bottom)] = missed_lines(pixels, measure_rows(pixels, [(25, 20, 680, 62)]), None)

    assert left < 32 and right > 195 and 58 < top < 72 and 88 < bottom < 105


def test_a_line_takes_in_a_small_piece_of_itself_and_is_not_lost_in_a_box_around_everything(photos):
    pixels = np.asarray(stack(photos["coffee"], THROWBACK[0], PHOTO))

    rows = measure_rows(pixels, [(0, 0, 750, 550), (25, 20, 600, 64), (590, 35, 680, 55)])

    assert [(row.box[0], row.box[2]) for row in rows] == [(25, 680)]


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
        ("10 aBr. 2022 r.", date(2022, 8, 10)),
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
