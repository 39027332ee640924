"""Cuts the small views of a picture that the candidate model is shown.

The model sees a view as one thing, so a photo inside something else needs a view of its own: the photo in a
border or a screenshot, and each part of a collage.
"""

from __future__ import annotations

import io
from asyncio import gather, to_thread
from typing import NamedTuple

from PIL.Image import Image

from cutline import Host, Picture

Region = tuple[float, float, float, float]
"""Left, top, width and height, as shares."""

_MIDDLE: Region = (0.3, 0.3, 0.4, 0.4)
"""In a photo of a screen or a newspaper, this much shows the picture and not what it is on."""
_SIDE = 112
"""A little more than the model sees, so that it has nothing large to decode or resize."""
_HALVED_FROM = 640 * 400
"""A copy with more pixels is searched for regions at half its size, in a third of the time."""


class Lookup(NamedTuple):
    """What a stored copy is found by."""

    hashes: list[int]
    views: list[Picture]


async def lookup_of(host: Host, image: Image) -> Lookup:
    small, file = await to_thread(_halved, image)
    hashes, regions = await _survey(host, file)
    # A lone view of the whole needs no more than the halved pixels.
    return Lookup(hashes, await to_thread(_cut, image if len(regions) > 1 else small, regions))


async def query_views(host: Host, picture: Picture) -> list[Picture]:
    _, regions = await _survey(host, picture)
    return await to_thread(lambda: _cut(picture.image(), [*regions, _MIDDLE]))


async def _survey(host: Host, picture: Picture) -> tuple[list[int], list[Region]]:
    prints, parts = await gather(host.matcher.fingerprints(picture), host.matcher.collage(picture))
    return [found.bits for found in prints], [*(found.region for found in prints), *parts]


def _halved(image: Image) -> tuple[Image, Picture]:
    small = image.reduce(2) if image.width * image.height > _HALVED_FROM else image
    return small, _as_file(small)


def _cut(image: Image, regions: list[Region]) -> list[Picture]:
    return [_view(image, region) for region in regions]


def _view(image: Image, region: Region) -> Picture:
    left, top = int(region[0] * image.width), int(region[1] * image.height)
    width, height = max(1, int(region[2] * image.width)), max(1, int(region[3] * image.height))
    box = left, top, min(left + width, image.width), min(top + height, image.height)
    return _as_file(image.reduce((max(1, width // _SIDE), max(1, height // _SIDE)), box))


def _as_file(image: Image) -> Picture:
    image.save(buffer := io.BytesIO(), "BMP")
    return Picture(buffer.getvalue())
