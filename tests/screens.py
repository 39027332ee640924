"""Draws screenshots of posts, with an app and replies around them."""

import io
import re

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from cutline import Picture

THROWBACK = ["Throwback to this rocket launch in Florida", "in February 2015. What a night."]
RUSSIAN = ["Вспоминаю запуск этой ракеты во Флориде", "в феврале 2015 года."]
REGION = (30 / 750, 330 / 1334, 690 / 750, 460 / 1334)


def screenshot(photo, lines=THROWBACK, stamp="10:42 AM · Mar 3, 2022 · 1.2M Views", dark=False):
    ground, ink, grey = ("#000", "#e7e9ea", "#71767b") if dark else ("#fff", "#0f1419", "#536471")
    image = Image.new("RGB", (750, 1334), ground)
    texts = [
        (30, 16, "9:41", ink, "Bold"),
        (610, 16, "LTE 87%", ink, "Bold"),
        (130, 110, "Paris Daily", ink, "Bold"),
        (130, 148, "@parisdaily", grey, "Regular"),
        *((30, 220 + 42 * number, line, ink, "Regular") for number, line in enumerate(lines)),
        (30, 810, stamp, grey, "Regular"),
        (30, 880, "312 Reposts     4,051 Likes", grey, "Regular"),
        (130, 970, "Tom Reyes", ink, "Bold"),
        (130, 1010, "No, this was in Tehran this very morning,", ink, "Regular"),
        (130, 1052, "my cousin watched it from her own roof", ink, "Regular"),
    ]
    for x, y, text, colour, weight in texts:
        ImageDraw.Draw(image).text((x, y), text, colour, font(weight, 30))
    image.paste(ImageOps.fit(photo.image(), (690, 460)), (30, 330))
    return as_picture(image)


def lightbox(photo, lines=THROWBACK):
    """The same post's header and words in a column, beside its picture on a black mat."""
    post = screenshot(photo, lines, "48 comments").image(2048)
    image = Image.new("RGB", (2000, 1100), "white")
    image.paste("black", (0, 0, 1250, 1100))
    image.paste(ImageOps.fit(photo.image(), (900, 600)), (175, 250))
    image.paste(post.crop((0, 90, 750, 320)), (1250, 0))
    image.paste(post.crop((0, 800, 750, 1200)), (1250, 240))
    return as_picture(image)


STYLES = {
    "": ("#0f1419", "Regular", 30),
    "bold": ("#0f1419", "Bold", 30),
    "grey": ("#65676b", "Regular", 26),
    "link": ("#1d7fd6", "Regular", 30),
    "badge": ("#1d9bf0", "Bold", 30),
    "title": ("#0f1419", "Bold", 42),
}
PHOTO, RULE = "photo", "rule"


def stack(photo, *rows, width=750):
    """Draw rows from the top down. Each is `PHOTO`, `RULE`, a gap, or pieces such as "bold:Tom|grey: 2h".

    A piece that opens with a number, as in "110 bold:Tom", starts at that distance from the left.
    """
    image, y = Image.new("RGB", (width, 1500), "white"), 20
    draw = ImageDraw.Draw(image)
    for row in rows:
        if row == PHOTO:
            image.paste(ImageOps.fit(photo.image(), (width - 60, 440)), (30, y + 10))
            y += 465
        elif row == RULE:
            draw.line((0, y + 12, width, y + 12), "#ccc", 2)
            y += 24
        elif isinstance(row, int):
            y += row
        else:
            x, tallest = 30, 0
            for piece in row.split("|"):
                left, style, text = re.fullmatch(r"(?:(\d*) ?([a-z]*):)?(.*)", piece).groups("")
                colour, weight, size = STYLES[style]
                x, tallest = int(left or x), max(tallest, size)
                if style == "badge":
                    draw.ellipse((x + 8, y + 2, x + 42, y + 36), colour)
                    draw.line((x + 16, y + 20, x + 23, y + 27, x + 34, y + 11), "white", 3)
                    x += 48
                    continue
                draw.text((x, y), text, colour, font(weight, size))
                x += draw.textlength(text, font(weight, size))
            y += round(1.4 * tallest)
    return image.crop((0, 0, width, y + 30))


def story(photo, lines):
    """A picture that fills a phone, under its clock, its author and its words."""
    image = ImageOps.fit(photo.image(), (750, 1624))
    texts = [(90, 40, "18:07", 30), (190, 140, "paris.daily 5h", 28), (190, 1550, "Send message", 30)]
    for x, y, text, size in texts + [(375, 800 + 48 * n, line, 34) for n, line in enumerate(lines)]:
        ImageDraw.Draw(image).text(
            (x, y), text, "white", font("Bold", size), "mm", stroke_width=2, stroke_fill="black"
        )
    return image


def font(weight, size):
    try:
        return ImageFont.truetype(f"NotoSans-{weight}.ttf", size)
    except OSError:
        pytest.skip("the fonts are missing: run .ci/tesseract.sh")


def as_picture(image):
    image.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return Picture(buffer.getvalue())
