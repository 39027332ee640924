"""Cuts the small views of a picture that the candidate model is shown.

The model sees a view as one thing, so a photo inside something else needs a view of its own.
"""

from __future__ import annotations

import io
from asyncio import gather, to_thread
from typing import TYPE_CHECKING

from cutline import Host, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

Region = tuple[float, float, float, float]

MIDDLE: Region = (0.3, 0.3, 0.4, 0.4)
"""In a photo of a screen or a newspaper, this much shows the picture and not what it is on."""

_SIDE = 128
"""A little more than the model sees, so that it has nothing large to decode or resize."""


async def regions_of(host: Host, picture: Picture) -> tuple[list[int], list[Region]]:
    """Return its hashes, and the regions of the whole, a photo inside a border, and a collage's parts."""
    prints, parts = await gather(host.matcher.fingerprints(picture), host.matcher.collage(picture))
    return [found.bits for found in prints], [*(found.region for found in prints), *parts]


async def views(host: Host, picture: Picture, *more: Region) -> list[Picture]:
    _, regions = await regions_of(host, picture)
    return await to_thread(lambda: cut(picture.image(), [*regions, *more]))


def cut(image: Image, regions: list[Region]) -> list[Picture]:
    """Return each region as a small picture. It blocks."""
    return [_view(image, region) for region in regions]


def _view(image: Image, region: Region) -> Picture:
    left, top = int(region[0] * image.width), int(region[1] * image.height)
    width, height = max(1, int(region[2] * image.width)), max(1, int(region[3] * image.height))
    box = left, top, min(left + width, image.width), min(top + height, image.height)
    buffer = io.BytesIO()
    image.reduce((max(1, width // _SIDE), max(1, height // _SIDE)), box).save(buffer, "BMP")
    return Picture(buffer.getvalue())
