"""Reads the words, the date and the picture of a post from its screenshot."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np

from cutline.errors import BadInput
from cutline.inputs.dates import find_dates, parse_date
from cutline.language.text import languages
from cutline.matching import cropped
from cutline.models import ocr
from cutline.pictures import Picture
from cutline.pictures.boxes import Box
from cutline.pictures.posts import MOST_LINES, Layout, read_layout
from cutline.pictures.screens import may_be_screen
from cutline.pictures.stories import overlaid, status_bar
from cutline.values import Part, Region

DETECTION_SIDE = 1024
READING_SIDE = 2048

_CLOCK = re.compile(r"\b\d\d?:\d\d\b")
_SHORT_FIGURES = re.compile(r"(?<![\d.])\d\d?([./])\d\d?\1(?:\d{4}|\d\d)(?![\d/])")
_LOOKALIKES = str.maketrans("abceikmnoprtxyBHMTκτ", "авсеікмпоргтхувнмткт")
"""Small Cyrillic letters, as they are read when taken for Latin."""
_FIRST_YEAR = 2004


@dataclass(frozen=True)
class Post:
    words: str
    posted: date | None
    region: Region | None
    unread: bool


def read_post(picture: Picture) -> Post | None:
    """Return None for a picture that is no screenshot of a post. Run it with `ocr.in_turn`."""
    lines = ocr.find_lines(picture)
    if len(lines) < 2:
        return None
    small = np.asarray(picture.image())
    boxes = _boxes(lines, small)
    painted, bar = may_be_screen(small, boxes), status_bar((small.shape[1], small.shape[0]), boxes)
    if not (painted or bar):
        return None
    pixels = np.asarray(picture.image(READING_SIDE))
    read = partial(_read, pixels)
    if painted:
        layout = read_layout(pixels, _boxes(ocr.find_lines(picture, DETECTION_SIDE), pixels), read)
        if layout and (layout.paragraphs or layout.picture):
            return _post(layout, pixels.shape)
    size = pixels.shape[1], pixels.shape[0]
    if not any(_CLOCK.search(text) for text in read(status_bar(size, _boxes(lines, pixels)))):
        return None
    texts = read(overlaid(size, _boxes(ocr.find_lines(picture, DETECTION_SIDE), pixels))[:MOST_LINES])
    return Post(" ".join(filter(None, texts)), posted=None, region=None, unread=not all(texts))


def _post(layout: Layout, shape: Sequence[int]) -> Post:
    paragraphs = layout.paragraphs
    codes = languages(" ".join(paragraphs))
    # Some apps set the time like the post itself, and only a little apart.
    stamps = [text for text in paragraphs if len(paragraphs) > 1 and _is_stamp(text, codes)]
    days = (_day(text, codes) for text in (*stamps, *layout.labels))
    return Post(
        words="\n".join(text for text in paragraphs if text and text not in stamps),
        posted=next(filter(None, days), None),
        region=layout.picture and _region(layout.picture, shape),
        unread=layout.unread,
    )


def picture_in(screenshot: Picture | None, region: Region | None) -> tuple[Part, ...]:
    """Return the claim's parts, given where the post's picture lies. It blocks."""
    if screenshot is None or region is None:
        return ()
    return (Part(kind="screenshot", picture=cropped(screenshot, region), region=region),)


def _read(pixels: np.ndarray, boxes: Sequence[Box]) -> Sequence[str]:
    return ocr.recognise(
        [pixels[top:bottom, max(0, left) : right] for left, top, right, bottom in boxes]
    ).lines


def _is_stamp(text: str, codes: Sequence[str]) -> bool:
    return len(text.split()) <= 12 and bool(_CLOCK.search(text) and _day(text, codes))


def _day(line: str, codes: Sequence[str]) -> date | None:
    """Read a whole date. "2h" and "3 March" give none, since nobody knows when the screenshot was made."""
    line = re.sub(r"(?<!\w)[Зз](?=\d? \w)|(?<=\b\d)[Зз]\b", "3", line)  # Cyrillic has a letter of that shape.
    line = re.sub(
        r"(?<=[^\W\d])[.,]?(?=\d)|(?<=\d),(?=\d{4})|[·•]", " ", line
    )  # Reading loses narrow spaces.
    days: list[date] = []
    if figures := _SHORT_FIGURES.search(line):
        with suppress(BadInput):
            american = figures[1] == "/" and re.search(r"\d ?[AP]M\b", line)
            days = [parse_date(figures[0], order="mdy" if american else None)]
    else:
        readings = (line.translate(_LOOKALIKES), line)  # Or August's "aBr." would be Spanish for April.
        days = [day for text in readings for code in ("", *codes) for day in find_dates(text, code)]
    return next((day for day in days if day.year >= _FIRST_YEAR and (day - date.today()).days <= 1), None)


def _boxes(lines: np.ndarray, pixels: np.ndarray) -> list[Box]:
    corners = (lines * pixels.shape[1::-1]).round().astype(int)
    return [(*line.min(axis=0).tolist(), *line.max(axis=0).tolist()) for line in corners]


def _region(box: Box, shape: Sequence[int]) -> Region:
    left, top, right, bottom = (min(1, round(side / shape[1 - n % 2], 4)) for n, side in enumerate(box))
    return left, top, round(right - left, 4), round(bottom - top, 4)
