"""Draws a screenshot of a post, with an app and a reply around it."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from cutline import Picture

THROWBACK = ["Throwback to this rocket launch in Florida", "in February 2015. What a night."]
RUSSIAN = ["Вспоминаю запуск этой ракеты во Флориде", "в феврале 2015 года."]
REGION = (30 / 750, 330 / 1334, 690 / 750, 460 / 1334)


def screenshot(photo, lines=THROWBACK, stamp="10:42 AM · Mar 3, 2022 · 1.2M Views", dark=False):
    ground, ink, grey = ("#000", "#e7e9ea", "#71767b") if dark else ("#fff", "#0f1419", "#536471")
    image, buffer = Image.new("RGB", (750, 1334), ground), io.BytesIO()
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
        try:
            ImageDraw.Draw(image).text((x, y), text, colour, ImageFont.truetype(f"NotoSans-{weight}.ttf", 30))
        except OSError:
            pytest.skip("the fonts are missing: run .ci/tesseract.sh")
    image.paste(ImageOps.fit(photo.image(), (690, 460)), (30, 330))
    image.save(buffer, "JPEG", quality=85)
    return Picture(buffer.getvalue())


def lightbox(photo, lines=THROWBACK):
    """The same post's header and words in a column, beside its picture on a black mat."""
    post = screenshot(photo, lines, "48 comments").image(2048)
    image, buffer = Image.new("RGB", (2000, 1100), "white"), io.BytesIO()
    image.paste("black", (0, 0, 1250, 1100))
    image.paste(ImageOps.fit(photo.image(), (900, 600)), (175, 250))
    image.paste(post.crop((0, 90, 750, 320)), (1250, 0))
    image.paste(post.crop((0, 800, 750, 1200)), (1250, 240))
    image.save(buffer, "JPEG", quality=85)
    return Picture(buffer.getvalue())
